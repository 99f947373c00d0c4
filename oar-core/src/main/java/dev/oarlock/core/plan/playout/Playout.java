package dev.oarlock.core.plan.playout;

import dev.oarlock.core.plan.cycle.PolicyDriver;
import dev.oarlock.core.plan.result.Cycle;
import dev.oarlock.core.plan.result.Start;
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

/**
 * Simulates one possible future of a snapshot through the real cycle, so that it follows any policy, quota and
 * reservation.
 */
final class Playout {
    private record End(long time, long job) {}

    private final PolicyDriver driver;
    private final Workload workload;
    private final RunTimeSampler runTimes;

    private final Set<Long> wanted;
    private final FutureArrivals.Cursor arrivals;
    private final PriorityQueue<End> ends =
            new PriorityQueue<>(Comparator.comparingLong(End::time).thenComparingLong(End::job));
    private final Map<Long, Long> starts = new HashMap<>();
    private @Nullable Job arriving;
    private long next;

    Playout(
            PolicyDriver driver,
            Snapshot snapshot,
            long now,
            Set<Long> wanted,
            RunTimeSampler runTimes,
            FutureArrivals.Cursor arrivals) {
        this.driver = driver;
        this.workload = new Workload(snapshot);
        this.runTimes = runTimes;

        this.wanted = wanted;
        this.arrivals = arrivals;
        arriving = arrivals.next();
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
        Cycle cycle = driver.cycle(workload.snapshot(), now);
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
                        + runTimes.draw(
                                running.job(), running.end() - running.start(), now - running.start(), arrivals.play);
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
