package dev.oarlock.core.plan;

import dev.oarlock.core.workload.Job;
import dev.oarlock.core.workload.Running;
import dev.oarlock.core.workload.Snapshot;
import dev.oarlock.core.workload.Workload;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One possible future of a snapshot, played through the real cycle, so that it follows any policy, quota and promise. */
final class Playout {
    private record End(long time, long job) {}

    private final Planner planner;
    private final Workload workload;
    private final RunTimes runTimes;
    private final int play;
    private final Set<Long> wanted;
    private final Arrivals.Cursor arrivals;
    private final PriorityQueue<End> ends =
            new PriorityQueue<>(Comparator.comparingLong(End::time).thenComparingLong(End::job));
    private final Map<Long, Long> starts = new HashMap<>();
    private @Nullable Job arriving;
    private long next;

    Playout(
            Planner planner,
            Snapshot snapshot,
            long now,
            Set<Long> wanted,
            RunTimes runTimes,
            Arrivals arrivals,
            int play) {
        this.planner = planner;
        this.workload = new Workload(snapshot);
        this.runTimes = runTimes;
        this.play = play;
        this.wanted = wanted;
        this.arrivals = arrivals.new Cursor(play);
        arriving = this.arrivals.next();
        next = now;
        snapshot.holdings().jobs().forEach(running -> drawEnd(running, now));
    }

    /** The first instant that has not been played, or {@link Cycle#NEVER}. */
    long next() {
        return next;
    }

    boolean isOver() {
        return next == Cycle.NEVER || starts.size() == wanted.size();
    }

    /** Of the wanted jobs that have started, by id. */
    Map<Long, Long> starts() {
        return starts;
    }

    /** Plays the next instant, which costs one cycle. */
    void step() {
        long now = next;
        while (!ends.isEmpty() && ends.element().time <= now) {
            end(ends.remove().job, now);
        }
        while (arriving != null && arriving.submitTime() <= now) {
            workload.put(arriving);
            arriving = arrivals.next();
        }
        Cycle cycle = planner.cycle(workload.snapshot(), now);
        cycle.applyTo(workload, now);
        for (Start start : cycle.starts()) {
            drawEnd(start.running(now), now);
            if (wanted.contains(start.job().id())) {
                starts.put(start.job().id(), now);
            }
        }
        cycle.preemptions().forEach(preemption -> ends.add(new End(now, preemption.victim())));
        next = Math.min(cycle.nextInstant(), ends.isEmpty() ? Cycle.NEVER : ends.element().time);
        next = Math.max(now + 1, arriving == null ? next : Math.min(next, arriving.submitTime()));
    }

    private void drawEnd(Running running, long now) {
        long end = running.finishing() || running.end() <= now
                ? now + 1
                : running.start()
                        + runTimes.draw(running.job(), running.end() - running.start(), now - running.start(), play);
        ends.add(new End(end, running.id()));
    }

    /** A job that was preempted has ended already. */
    private void end(long job, long now) {
        Running running = workload.snapshot().holdings().job(job);
        if (running != null) {
            workload.end(running, now);
            workload.ran(running.job(), running.start(), now);
        }
    }
}
