package dev.oarlock.core.plan.cycle;

import dev.oarlock.core.plan.context.ForecastLog;
import dev.oarlock.core.plan.context.PlanContext;
import dev.oarlock.core.plan.result.Reason;
import dev.oarlock.core.plan.search.Candidate;
import dev.oarlock.core.policy.Backfilling;
import dev.oarlock.core.policy.Order;
import dev.oarlock.core.policy.Placement;
import dev.oarlock.core.workload.Job;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Backfilling: goes through a batch in a policy's order, starts what fits, and reserves for what does not. */
record OrderedWalk(QueuePass pass, PlanContext context, QueueBatch batch) {
    void schedule(Order order, Backfilling backfilling, Placement placement) {
        Job head = serveInOrder(order, backfilling, placement);
        if (context.mode() instanceof ForecastLog log) {
            deferTheRest(order, backfilling, head, log);
        }
    }

    /** Starts and reserves. Returns the job that nothing may overtake, if there is one. */
    private @Nullable Job serveInOrder(Order order, Backfilling backfilling, Placement placement) {
        CohortLineup lineup = new CohortLineup(batch.candidates(), order, context);
        int depth = batch.bestEffort() ? 0 : backfilling.depth();
        for (Candidate candidate = lineup.poll(); candidate != null; candidate = lineup.poll()) {
            pass.requireOpen();
            Job job = Objects.requireNonNull(candidate.next);
            if (pass.linesUpForQuota(candidate, job)) {
                lineup.skipWhile(rest -> pass.linesUpForQuota(rest, Objects.requireNonNull(rest.next)));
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
                return job;
            }
            if (owed && --depth == 0) {
                lineup.retain(rest -> context.mayStart(rest) || limiting(rest) != null);
            }
        }
        return null;
    }

    /** For a forecast: notes in which order the policy would plan the jobs that it set nothing aside for. */
    private void deferTheRest(Order order, Backfilling backfilling, @Nullable Job head, ForecastLog log) {
        if (order.keepsToShares() || order.shareWeight() > 0) {
            log.orderedByShares(batch.queue().name());
        }
        CohortLineup lineup = new CohortLineup(batch.candidates(), order, context);
        Job ahead = head;
        for (Candidate candidate = lineup.poll(); candidate != null; candidate = lineup.poll()) {
            pass.requireOpen();
            Job job = Objects.requireNonNull(candidate.next);
            Reason limit = limiting(candidate);
            if (limit != null) {
                log.limited(candidate, job, limit, context.limits().line().keepsPlace(job));
                continue;
            }
            log.defer(candidate, job, ahead);
            pass.served(candidate, job);
            lineup.putBack(candidate);
            ahead = backfilling.overtaking() ? null : job;
        }
    }

    private @Nullable Reason limiting(Candidate candidate) {
        return context.search().limiting(Objects.requireNonNull(candidate.next), candidate.shapes());
    }
}
