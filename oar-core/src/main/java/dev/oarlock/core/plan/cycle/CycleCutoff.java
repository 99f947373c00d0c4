package dev.oarlock.core.plan.cycle;

import dev.oarlock.core.plan.context.PlanContext;
import dev.oarlock.core.plan.search.Candidate;
import java.util.List;

/**
 * Tells when a cycle may stop. It keeps one cohort that might still start now, and looks for another only when that one
 * fails, so each cohort is ruled out once.
 */
final class CycleCutoff {
    private final PlanContext context;
    private final List<QueueBatch> batches;
    private int batch;
    private int candidate;
    private int checkedAt = -1;

    CycleCutoff(PlanContext context, List<QueueBatch> batches) {
        this.context = context;
        this.batches = batches;
    }

    /** False once no job of this batch or a later one fits now, so that a cycle can stop early. A forecast never does. */
    boolean remains(int current) {
        if (!context.mode().stopsEarly()) {
            return true;
        }
        if (batch < current) {
            moveTo(current, 0);
        }
        // Best-effort jobs take no notice of what is set aside for later.
        while (batch < batches.size()
                && batches.get(batch).bestEffort() == batches.get(current).bestEffort()) {
            List<Candidate> candidates = batches.get(batch).candidates();
            if (candidate == candidates.size()) {
                moveTo(batch + 1, 0);
            } else if (isAlive(candidates.get(candidate))) {
                return true;
            } else {
                moveTo(batch, candidate + 1);
            }
        }
        return false;
    }

    private boolean isAlive(Candidate witness) {
        boolean alive =
                witness.next != null && !witness.stuck && (checkedAt == context.changes() || context.mayStart(witness));
        checkedAt = context.changes();
        return alive;
    }

    private void moveTo(int newBatch, int newCandidate) {
        batch = newBatch;
        candidate = newCandidate;
        checkedAt = -1;
    }
}
