package dev.oarlock.server.controller;

import dev.oarlock.core.plan.Cycle;
import dev.oarlock.core.plan.Start;
import dev.oarlock.core.workload.Snapshot;
import dev.oarlock.server.decision.Scheduling;
import dev.oarlock.server.state.Job;
import java.util.HashMap;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a scheduling cycle when something that it reads has changed, or the last one asked for it. */
final class Cycles {
    private static final Logger LOG = LoggerFactory.getLogger(Cycles.class);
    private static final long RETRY_SECONDS = 5;

    /** A broken policy fails in every cycle, which is no reason to fill the table. */
    private static final long SECONDS_BETWEEN_EVENTS = 60;

    private final Map<String, Long> lastFallbackEvent = new HashMap<>();
    private long next = Cycle.NEVER;
    private volatile boolean halted;

    long next() {
        return halted ? Cycle.NEVER : next;
    }

    void halt() {
        halted = true;
    }

    void runIfDue(Session session, long now) {
        session.sync();
        if ((session.takePlanChanged() || now >= next) && !halted) {
            // A container or a placeholder that starts makes room for other jobs.
            while (run(session, now)) {
                session.sync();
            }
        }
    }

    private boolean run(Session session, long now) {
        Snapshot snapshot = session.snapshot();
        Cycle cycle;
        try {
            cycle = session.planner().cycle(snapshot, now);
        } catch (RuntimeException | StackOverflowError e) {
            session.fault("A cycle failed, and will be tried again", e, now);
            next = now + RETRY_SECONDS;
            return false;
        }
        next = cycle.nextInstant();
        cycle.fallbacks().forEach(fallback -> report(session, fallback, now));
        Scheduling.of(cycle).forEach(part -> Pending.of(part).decide(session, now));
        return cycle.starts().stream()
                .map(Start::job)
                .filter(job -> job.sharing().offers())
                .anyMatch(job ->
                        session.state().jobs().get(job.id()).map(Job::run).isPresent());
    }

    private void report(Session session, Cycle.Fallback fallback, long now) {
        String key = fallback.queue() + " " + fallback.policy();
        Long last = lastFallbackEvent.get(key);
        if (last == null || now - last >= SECONDS_BETWEEN_EVENTS) {
            lastFallbackEvent.put(key, now);
            String text = "The queue " + fallback.queue() + " was planned with easy, because its policy "
                    + fallback.policy() + " failed: " + fallback.cause();
            LOG.warn("{}", text);
            Pending.of(tx -> tx.siteEvent("POLICY_FALLBACK", text)).decide(session, now);
        }
    }
}
