package dev.oarlock.core.plan.cycle;

import dev.oarlock.core.plan.limits.JobGates;
import dev.oarlock.core.plan.search.Candidate;
import dev.oarlock.core.shape.Shapes;
import dev.oarlock.core.workload.Cohort;
import dev.oarlock.core.workload.Job;
import dev.oarlock.core.workload.Queue;
import dev.oarlock.core.workload.Snapshot;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * The cohorts of one queue that its policy is shown in one pass. Best-effort jobs, and the jobs of each container,
 * have a batch of their own, since they neither wait behind the others nor hold them up.
 */
record QueueBatch(Queue queue, boolean bestEffort, long container, List<Candidate> candidates) {
    /** The cohorts that may be considered now, with the best-effort batches last and otherwise by the queues' order. */
    static List<QueueBatch> of(Snapshot snapshot, long now, Shapes shapes) {
        List<QueueBatch> batches = new ArrayList<>(1);
        Map<List<Object>, QueueBatch> known = new HashMap<>();
        QueueBatch batch = null;
        for (Cohort cohort : snapshot.backlog().cohorts()) {
            Candidate candidate = new Candidate(cohort, shapes);
            Job job = cohort.first();
            if (JobGates.closed(snapshot, now, job, candidate.shapes()) != null) {
                continue;
            }
            if (batch == null || !batch.isFor(job)) {
                if (batch != null) {
                    known.put(batch.key(), batch);
                }
                Queue queue = Objects.requireNonNull(snapshot.site().queue(job.queue()));
                QueueBatch fresh =
                        new QueueBatch(queue, job.bestEffort(), job.sharing().inner(), new ArrayList<>());
                batch = known.isEmpty() ? fresh : known.getOrDefault(fresh.key(), fresh);
                if (batch.candidates.isEmpty()) {
                    batches.add(batch);
                }
            }
            batch.candidates.add(candidate);
        }
        if (batches.size() > 1) {
            batches.sort(Comparator.comparing(QueueBatch::bestEffort)
                    .thenComparingInt(one -> snapshot.site().queues().indexOf(one.queue))
                    .thenComparingLong(QueueBatch::container));
        }
        return batches;
    }

    private boolean isFor(Job job) {
        return bestEffort == job.bestEffort()
                && container == job.sharing().inner()
                && queue.name().equals(job.queue());
    }

    private List<Object> key() {
        return List.of(queue.name(), bestEffort, container);
    }
}
