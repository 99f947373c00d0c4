package dev.oarlock.server.controller;

import dev.oarlock.core.plan.Planner;
import dev.oarlock.core.plan.result.Cycle;
import dev.oarlock.core.plan.result.Start;
import dev.oarlock.core.workload.Snapshot;
import dev.oarlock.server.decision.CycleApplier;
import dev.oarlock.server.state.JobRecord;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a scheduling cycle when something that it reads has changed, or the last one asked for it. */
final class CycleRunner {
    private static final Logger LOG = LoggerFactory.getLogger(CycleRunner.class);
    private static final long RETRY_SECONDS = 5;

    /** A broken policy fails in every cycle, which is no reason to fill the table. */
    private static final long SECONDS_BETWEEN_EVENTS = 60;

    /** With fewer, a dear cycle is a hiccup of the machine's, and no reason to hold back the next. */
    private static final int MANY_COHORTS = 500;

    private static final long DEAR_NANOS = TimeUnit.MILLISECONDS.toNanos(10);
    private static final int REST_PER_WORK = 3;

    private final Map<String, Long> lastFallbackEvent = new HashMap<>();
    private long next = Cycle.NEVER;
    private boolean due;
    private long restUntil = System.nanoTime();
    private volatile boolean halted;

    long next() {
        return halted ? Cycle.NEVER : next;
    }

    void halt() {
        halted = true;
    }

    void runIfDue(ControllerSession session, long now) {
        session.sync();
        due |= session.takePlanChanged() || now >= next;
        if (nanosUntilDue() == 0) {
            due = false;
            // A container or a placeholder that starts makes room for other jobs, and so does a job that fails to.
            while (run(session, now)) {
                session.sync();
            }
        }
    }

    /** After a dear cycle the next one waits, so that it serves many events, and those are answered meanwhile. */
    long nanosUntilDue() {
        return due && !halted ? Math.max(0, restUntil - System.nanoTime()) : Long.MAX_VALUE;
    }

    private Cycle plan(Planner planner, Snapshot snapshot, long now) {
        long began = System.nanoTime();
        Cycle cycle = planner.cycle(snapshot, now);
        long took = System.nanoTime() - began;
        if (took > DEAR_NANOS && snapshot.backlog().cohorts().size() >= MANY_COHORTS) {
            restUntil = began + took + Math.min(REST_PER_WORK * took, TimeUnit.SECONDS.toNanos(1));
        }
        return cycle;
    }

    private boolean run(ControllerSession session, long now) {
        Snapshot snapshot = session.snapshot();
        Cycle cycle;
        try {
            cycle = plan(session.planner(), snapshot, now);
        } catch (RuntimeException | StackOverflowError e) {
            session.fault("A cycle failed, and will be tried again", e, now);
            next = now + RETRY_SECONDS;
            return false;
        }
        next = cycle.nextInstant();
        cycle.fallbacks().forEach(fallback -> report(session, fallback, now));
        CycleApplier.of(cycle).forEach(part -> PendingDecision.of(part).decide(session, now));
        boolean roomMade = false;
        for (Start start : cycle.starts()) {
            Optional<JobRecord> job = session.state().jobs().get(start.job().id());
            boolean holds = job.filter(live -> live.state().holdsResources()).isPresent();
            roomMade |= job.isEmpty() || (holds && start.job().sharing().offers());
            // A start that was dropped for a fault of ours would fail again at once, so it is tried again later.
            next = job.isPresent() && !holds ? Math.min(next, now + RETRY_SECONDS) : next;
        }
        return roomMade;
    }

    private void report(ControllerSession session, Cycle.Fallback fallback, long now) {
        String key = fallback.queue() + " " + fallback.policy();
        Long last = lastFallbackEvent.get(key);
        if (last == null || now - last >= SECONDS_BETWEEN_EVENTS) {
            lastFallbackEvent.put(key, now);
            String text = "The queue " + fallback.queue() + " was planned with easy, because its policy "
                    + fallback.policy() + " failed: " + fallback.cause();
            LOG.warn("{}", text);
            PendingDecision.of(tx -> tx.siteEvent("POLICY_FALLBACK", text)).decide(session, now);
        }
    }
}
