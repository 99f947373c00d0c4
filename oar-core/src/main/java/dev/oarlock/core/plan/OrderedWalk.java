package dev.oarlock.core.plan;

import dev.oarlock.core.policy.Backfilling;
import dev.oarlock.core.policy.Order;
import dev.oarlock.core.policy.Placement;
import dev.oarlock.core.workload.Job;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Backfilling: goes through a batch in a policy's order, starts what fits, and reserves for what does not. */
record OrderedWalk(QueuePass pass, PlanContext context, QueueBatch batch) {
    void schedule(Order order, Backfilling backfilling, Placement placement) {
        long head = serveInOrder(order, backfilling, placement);
        ForecastLog log = context.log();
        if (log != null) {
            deferTheRest(order, backfilling, head, log);
        }
    }

    /** Starts and reserves. Returns the job that nothing may overtake, or 0. */
    private long serveInOrder(Order order, Backfilling backfilling, Placement placement) {
        Lineup lineup = new Lineup(batch.candidates(), order, context);
        int depth = batch.bestEffort() ? 0 : backfilling.depth();
        for (Candidate candidate = lineup.poll(); candidate != null; candidate = lineup.poll()) {
            pass.requireOpen();
            Job job = Objects.requireNonNull(candidate.next);
            if (linesUpForQuota(candidate)) {
                lineup.skipWhile(this::linesUpForQuota);
                continue;
            }
            if (pass.start(candidate, job, placement)) {
                lineup.putBack(candidate);
                continue;
            }
            if (!pass.matters()) {
                break;
            }
            boolean owed = depth > 0;
            if (owed && !context.owe(candidate, job)) {
                continue;
            }
            if (owed) {
                pass.served(candidate, job);
                lineup.putBack(candidate);
            }
            if (!backfilling.overtaking()) {
                return job.id();
            }
            if (owed && --depth == 0) {
                lineup.retain(rest -> context.mayStart(rest) || limiting(rest) != null);
            }
        }
        return 0;
    }

    /** For a forecast: notes in which order the policy would plan the jobs that it set nothing aside for. */
    private void deferTheRest(Order order, Backfilling backfilling, long head, ForecastLog log) {
        if (order.keepsToShares() || order.shareWeight() > 0) {
            log.orderedByShares(batch.queue().name());
        }
        Lineup lineup = new Lineup(batch.candidates(), order, context);
        long ahead = head;
        for (Candidate candidate = lineup.poll(); candidate != null; candidate = lineup.poll()) {
            pass.requireOpen();
            Job job = Objects.requireNonNull(candidate.next);
            Reason limit = limiting(candidate);
            if (limit != null) {
                log.limited(candidate, job, limit, context.limits().keepsPlace(job));
                continue;
            }
            log.defer(candidate, job, ahead);
            pass.served(candidate, job);
            lineup.putBack(candidate);
            ahead = backfilling.overtaking() ? 0 : job.id();
        }
    }

    private @Nullable Reason limiting(Candidate candidate) {
        return context.search().limiting(Objects.requireNonNull(candidate.next), candidate.shapes());
    }

    /** Whether a quota or its array's cap holds the cohort's next job, which is then lined up for its quotas. */
    private boolean linesUpForQuota(Candidate candidate) {
        boolean limited = limiting(candidate) != null;
        if (limited) {
            context.limits().lineUp(Objects.requireNonNull(candidate.next), candidate.size());
        }
        return limited;
    }
}
