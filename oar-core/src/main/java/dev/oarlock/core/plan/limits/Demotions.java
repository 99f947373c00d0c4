package dev.oarlock.core.plan.limits;

import dev.oarlock.core.cluster.Cluster;
import dev.oarlock.core.job.JobTypes;
import dev.oarlock.core.request.Request;
import dev.oarlock.core.shape.HostFilters;
import dev.oarlock.core.shape.Shape;
import dev.oarlock.core.workload.Balances;
import dev.oarlock.core.workload.Budget;
import dev.oarlock.core.workload.Claim;
import dev.oarlock.core.workload.Cohort;
import dev.oarlock.core.workload.Job;
import dev.oarlock.core.workload.Snapshot;
import dev.oarlock.core.workload.Workload;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Plans a waiting job as best effort if its budget does not cover it, and says so. That lasts for one plan, since running jobs
 * give back what they do not use. Only a job that starts so stays so.
 */
public final class Demotions {
    /** Bounds the cost of a long array. If these all start, another cycle follows. */
    private static final int MOST_OF_A_COHORT = 256;

    private Demotions() {}

    public static boolean canHappen(Snapshot snapshot) {
        List<Budget> budgets = snapshot.site().entitlements().budgets();
        return !budgets.isEmpty() && budgets.stream().anyMatch(Budget::demotes);
    }

    public static Snapshot applied(Snapshot snapshot, long now, Function<Job, List<Shape>> shapes) {
        if (!canHappen(snapshot)) {
            return snapshot;
        }
        Balances balances = new Balances(snapshot, now);
        Workload workload = new Workload(snapshot);
        for (Cohort cohort : snapshot.backlog().cohorts()) {
            Job job = cohort.first();
            if (!balances.of(job).isEmpty() && isDue(job, shapes.apply(job), snapshot.cluster(), balances, now)) {
                List<Request> onLentHosts = job.alternatives().stream()
                        .map(request -> request.where(HostFilters.LENT))
                        .toList();
                for (int count = 0; job != null && count < MOST_OF_A_COHORT; count++, job = cohort.after(job)) {
                    workload.put(job.withBestEffort(true).withClaimant(false).withAlternatives(onLentHosts));
                }
            }
        }
        return workload.snapshot();
    }

    /** A job that its project's own nodes can hold keeps its right to them. */
    private static boolean isDue(Job job, List<Shape> shapes, Cluster cluster, Balances balances, long now) {
        return shapes.stream().anyMatch(Shape::isPossible)
                && IntStream.range(0, shapes.size())
                        .filter(at -> shapes.get(at).isPossible())
                        .allMatch(at -> {
                            Shape shape = shapes.get(at);
                            Balances.Balance empty = balances.lacking(
                                    job,
                                    Claim.anywhere(shape.size()),
                                    now,
                                    job.alternatives().get(at).walltime());
                            return empty != null
                                    && empty.budget().demotes()
                                    && OwnNodes.shape(cluster, job, shape) == null;
                        });
    }

    /** Jobs that were submitted as best effort have a queue of their own. */
    public static Job asSubmitted(Job job, Snapshot snapshot) {
        return job.bestEffort() && canHappen(snapshot) && !job.queue().equals(JobTypes.BESTEFFORT)
                ? job.withBestEffort(false)
                : job;
    }
}
