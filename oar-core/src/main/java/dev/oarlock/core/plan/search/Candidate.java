package dev.oarlock.core.plan.search;

import dev.oarlock.core.cluster.Amounts;
import dev.oarlock.core.request.Request;
import dev.oarlock.core.shape.Shape;
import dev.oarlock.core.shape.Shapes;
import dev.oarlock.core.workload.Cohort;
import dev.oarlock.core.workload.Job;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One cohort of waiting jobs, with how far the present plan has got in serving it. */
public final class Candidate {
    private final Cohort cohort;
    private final List<Shape> shapes;
    /** The first of its jobs that has not been served. */
    public @Nullable Job next;
    /** How many of its jobs have been started or planned. */
    public int served;

    /** None of its jobs can start now. */
    public boolean stuck;
    /** The start of the last of its jobs that was planned. */
    public long lastStart;

    private record Bound(Shapes by, List<Shape> shapes) {}

    @SuppressWarnings("ReferenceEquality") // Shapes hold only for the cluster that they were bound to.
    public Candidate(Cohort cohort, Shapes binder) {
        this.cohort = cohort;
        next = cohort.first();
        if (cohort.note() instanceof Bound bound && bound.by == binder) {
            shapes = bound.shapes;
        } else {
            shapes = shapesOf(cohort.first(), binder);
            cohort.note(new Bound(binder, shapes));
        }
    }

    public static List<Shape> shapesOf(Job job, Shapes binder) {
        if (job.alternatives().size() == 1) {
            return List.of(shapeOf(job, job.alternatives().get(0), binder));
        }
        return job.alternatives().stream()
                .map(request -> shapeOf(job, request, binder))
                .toList();
    }

    /** Without the nodes that other projects own, unless the job only borrows them, or runs inside another. */
    public static Shape shapeOf(Job job, Request request, Shapes binder) {
        Shape shape = binder.of(request.groups());
        return job.bestEffort() || job.sharing().needsContainer() ? shape : shape.openTo(job.project());
    }

    public Cohort cohort() {
        return cohort;
    }

    public int unserved() {
        return cohort.size() - served;
    }

    /** Stands for all of its jobs. */
    public Job sample() {
        return cohort.first();
    }

    /** One for each alternative. */
    public List<Shape> shapes() {
        return shapes;
    }

    public Amounts size() {
        Amounts least = null;
        for (Shape shape : shapes) {
            if (shape.isPossible()) {
                least = least == null ? shape.size() : least.min(shape.size());
            }
        }
        return least == null ? Amounts.NONE : least;
    }
}
