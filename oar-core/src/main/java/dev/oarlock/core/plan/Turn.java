package dev.oarlock.core.plan;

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
 * The cohorts that a policy is shown at once. A queue has a turn of its own for its best-effort jobs and for each
 * container, since those neither wait behind the others nor hold them up.
 */
record Turn(Queue queue, boolean bestEffort, long container, List<Candidate> candidates) {
    /** The cohorts that may be considered now, with the best-effort turns last and otherwise by the queues' order. */
    static List<Turn> of(Snapshot snapshot, long now, Shapes shapes) {
        List<Turn> turns = new ArrayList<>(1);
        Map<List<Object>, Turn> known = new HashMap<>();
        Turn turn = null;
        for (Cohort cohort : snapshot.backlog().cohorts()) {
            Candidate candidate = new Candidate(cohort, shapes);
            Job job = cohort.first();
            if (Gates.closed(snapshot, now, job, candidate.shapes()) != null) {
                continue;
            }
            if (turn == null || !turn.isFor(job)) {
                if (turn != null) {
                    known.put(turn.key(), turn);
                }
                Queue queue = Objects.requireNonNull(snapshot.site().queue(job.queue()));
                Turn fresh = new Turn(queue, job.bestEffort(), job.sharing().inner(), new ArrayList<>());
                turn = known.isEmpty() ? fresh : known.getOrDefault(fresh.key(), fresh);
                if (turn.candidates.isEmpty()) {
                    turns.add(turn);
                }
            }
            turn.candidates.add(candidate);
        }
        if (turns.size() > 1) {
            turns.sort(Comparator.comparing(Turn::bestEffort)
                    .thenComparingInt(one -> snapshot.site().queues().indexOf(one.queue))
                    .thenComparingLong(Turn::container));
        }
        return turns;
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
