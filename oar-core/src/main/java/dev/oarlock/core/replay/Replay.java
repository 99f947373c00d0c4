package dev.oarlock.core.replay;

import dev.oarlock.core.cluster.Cluster;
import dev.oarlock.core.plan.Planner;
import dev.oarlock.core.plan.cycle.PolicyRunner;
import dev.oarlock.core.plan.promise.Acceptance;
import dev.oarlock.core.plan.result.Cycle;
import dev.oarlock.core.plan.result.Start;
import dev.oarlock.core.policy.Policies;
import dev.oarlock.core.workload.Job;
import dev.oarlock.core.workload.Queue;
import dev.oarlock.core.workload.Running;
import dev.oarlock.core.workload.Snapshot;
import dev.oarlock.core.workload.Workload;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Runs a workload through the planner, under a clock that jumps from one instant to the next. At each instant the jobs
 * that end are released, those that arrive are queued, and there is one cycle. It stands where the controller stands in
 * the server, and feeds the same {@link Workload}.
 */
public final class Replay {
    /** Told of everything that happens, in order. */
    public interface Observer {
        Observer NONE = new Observer() {};

        /** Nothing changed during {@code [from, to)}. */
        default void elapsed(long from, long to) {}

        /** A job begins to wait: at its submit time, or at the later start that it asked for. */
        default void ready(TraceJob job) {}

        default void started(TraceJob job, Running running) {}

        default void ended(TraceJob job, Running running, long now) {}
    }

    /** By time, and then by rank. */
    private record Due(long time, int rank) implements Comparable<Due> {
        @Override
        public int compareTo(Due other) {
            return time != other.time ? Long.compare(time, other.time) : Integer.compare(rank, other.rank);
        }
    }

    private final Workload workload;
    private final Planner planner;
    private final Observer observer;
    private final List<TraceJob> jobs;
    private final long[] ids;
    private final Set<String> queues;
    private final Cluster cluster;

    private final Schedule schedule;
    private final PriorityQueue<Due> ends = new PriorityQueue<>();
    private final PriorityQueue<Due> postponed = new PriorityQueue<>();
    private @Nullable ModelledNodes nodes;
    private int submitted;
    private int unstarted;
    private long now;
    private long nextCycle = Cycle.NEVER;

    /** The jobs must be in the order of their submit times, with rising ids. */
    public Replay(Setup setup, Policies policies, long seed, List<TraceJob> jobs, Observer observer) {
        this.workload = setup.workload(seed);
        this.planner = new Planner(policies, PolicyRunner.DIRECT);
        this.observer = observer;
        this.jobs = jobs;
        this.ids = new long[jobs.size()];
        for (int rank = 0; rank < ids.length; rank++) {
            ids[rank] = jobs.get(rank).job().id();
            if (rank > 0
                    && (ids[rank] <= ids[rank - 1]
                            || jobs.get(rank).submitTime() < jobs.get(rank - 1).submitTime())) {
                throw new IllegalArgumentException("job " + jobs.get(rank).name() + " is out of order");
            }
        }
        this.queues = setup.queues().stream().map(Queue::name).collect(Collectors.toSet());
        this.cluster = workload.snapshot().cluster();

        this.schedule = new Schedule(cluster, jobs);
        this.now = jobs.isEmpty() ? 0 : jobs.get(0).submitTime();
    }

    /** Before the first step. Jobs then hold their resources while their inputs are copied. */
    public Replay copying(DataModel model) {
        nodes = new ModelledNodes(model, workload);
        return this;
    }

    public Cluster cluster() {
        return cluster;
    }

    public long now() {
        return now;
    }

    /** How many jobs have started, for a progress bar. */
    public int started() {
        return submitted - unstarted;
    }

    public Snapshot snapshot() {
        return workload.snapshot();
    }

    /** Goes on until nothing more can happen. */
    public Schedule run() {
        boolean more = true;
        while (more) {
            more = step();
        }
        schedule.close(now);
        schedule.copied(nodes == null ? 0 : nodes.copiedBytes());
        return schedule;
    }

    /** Plays the next instant, and says whether there was one. */
    public boolean step() {
        long next = Math.min(nextCycle, Math.min(firstOf(ends), firstOf(postponed)));
        next = submitted < ids.length ? Math.min(next, jobs.get(submitted).submitTime()) : next;
        if (next == Cycle.NEVER) {
            return false;
        }
        observer.elapsed(now, next);
        if (nodes != null) {
            nodes.elapsed(now, next);
        }
        now = next;
        while (firstOf(ends) == now) {
            end(ends.remove().rank);
        }
        while (submitted < ids.length && jobs.get(submitted).submitTime() == now) {
            submit(submitted++);
        }
        while (firstOf(postponed) == now) {
            observer.ready(jobs.get(postponed.remove().rank));
        }
        nextCycle = Cycle.NEVER;
        boolean again = unstarted > 0;
        while (again) {
            again = apply(planner.cycle(workload.snapshot(), now));
        }
        if (nodes != null) {
            nodes.plan(planner, now);
        }
        return true;
    }

    private static long firstOf(PriorityQueue<Due> events) {
        Due first = events.peek();
        return first == null ? Cycle.NEVER : first.time;
    }

    private void submit(int rank) {
        TraceJob submission = jobs.get(rank);
        Job job = submission.job();
        if (!queues.contains(job.queue())) {
            job = job.withQueue(Setup.DEFAULT_QUEUE);
        }
        unstarted++;
        if (submission.readyTime() > now) {
            postponed.add(new Due(submission.readyTime(), rank));
        } else {
            observer.ready(submission);
        }
        // A reservation that can no longer be promised still runs, as a job that may not start sooner.
        if (submission.reserved()
                && planner.reserve(workload.snapshot(), now, job, submission.readyTime())
                        instanceof Acceptance.Accepted accepted) {
            workload.put(accepted.reservation());
        } else {
            workload.put(job);
        }
    }

    /** Whether resources were set free, which calls for another cycle at once: a preempted job stops without delay. */
    private boolean apply(Cycle cycle) {
        cycle.applyTo(workload, now);
        cycle.fallbacks().forEach(schedule::fellBack);
        for (Start start : cycle.starts()) {
            start(start);
        }
        boolean freed = false;
        for (Cycle.Preemption preemption : cycle.preemptions()) {
            int victim = rankOf(preemption.victim());
            if (ends.removeIf(due -> due.rank == victim)) {
                schedule.preempted();
                end(victim);
                freed = true;
            }
        }
        nextCycle = unstarted == 0 ? Cycle.NEVER : Math.max(cycle.nextInstant(), now + 1);
        return freed;
    }

    private void start(Start start) {
        int rank = rankOf(start.job().id());
        TraceJob submission = jobs.get(rank);
        Running running = start.running(now);
        unstarted--;
        long copying = nodes == null ? 0 : nodes.started(running);
        schedule.waitedForInputs(copying);
        // Walltimes in a log leave no room for a queue of copies, and a job that was cut short would look like a gain.
        ends.add(new Due(now + copying + Math.min(submission.run(), start.walltime()), rank));
        schedule.started(rank, now, start.allocation());
        observer.started(submission, running);
    }

    private void end(int rank) {
        Running running = Objects.requireNonNull(workload.snapshot().holdings().job(ids[rank]));
        workload.end(running, now);
        workload.ran(running.job(), running.start(), now);
        if (nodes != null) {
            nodes.ended(running);
        }
        schedule.ended(rank, now);
        observer.ended(jobs.get(rank), running, now);
    }

    private int rankOf(long id) {
        return Arrays.binarySearch(ids, id);
    }
}
