package dev.oarlock.core.plan.explain;

import dev.oarlock.core.filter.Filter;
import dev.oarlock.core.plan.context.PlanContext;
import dev.oarlock.core.plan.search.Bisection;
import dev.oarlock.core.plan.search.Booking;
import dev.oarlock.core.plan.search.Candidate;
import dev.oarlock.core.request.Group;
import dev.oarlock.core.request.Request;
import dev.oarlock.core.request.Walltime;
import dev.oarlock.core.shape.Shape;
import dev.oarlock.core.timeline.Profile;
import dev.oarlock.core.workload.Job;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.LongFunction;

/** Finds smaller or shorter requests with which a waiting job would start sooner, for its {@link Explanation}. */
final class Suggestions {
    private static final int MOST_DIMENSIONS = 8;
    private static final long MINUTE = 60;

    private final PlanContext context;
    private final Job job;
    private final long from;

    Suggestions(PlanContext context, Job job, long from) {
        this.context = context;
        this.job = job;
        this.from = from;
    }

    /** For each number of the request, the largest that starts as soon as the smallest would. */
    List<Explanation.Suggestion> find() {
        Booking asked = context.search().earliest(job, Candidate.shapesOf(job, context.shapes()), from);
        Request request = job.alternatives().get(asked == null ? 0 : asked.alternative());
        List<Explanation.Suggestion> found = new ArrayList<>();
        long minutes = request.walltime() / MINUTE;
        // A walltime that is cut to less than a tenth is no longer the same job.
        lowered(Math.max(1, minutes / 10), minutes, value -> request.withWalltime(value * MINUTE))
                .map(shorter -> suggestion("a walltime of " + Walltime.text(shorter.walltime()), shorter))
                .ifPresent(found::add);
        for (RequestDimension dimension :
                RequestDimension.all(request).stream().limit(MOST_DIMENSIONS).toList()) {
            long value = dimension.of(request);
            lowered(Math.max(1, value / 4), value - 1, lower -> dimension.set(request, lower))
                    .map(smaller -> suggestion(dimension.words(smaller), smaller))
                    .ifPresent(found::add);
        }
        List<Group> unfiltered = request.groups().stream()
                .map(group -> group.filteredBy(Filter.ALWAYS))
                .toList();
        if (!unfiltered.equals(request.groups())) {
            found.add(suggestion("no filter on the hosts", new Request(unfiltered, request.walltime())));
        }
        return found;
    }

    private Optional<Request> lowered(long least, long most, LongFunction<Request> variant) {
        long soonest = least > most ? Profile.FOREVER : start(variant.apply(least));
        return soonest == Profile.FOREVER
                ? Optional.empty()
                : Optional.of(
                        variant.apply(Bisection.largest(least, most, value -> start(variant.apply(value)) <= soonest)));
    }

    private Explanation.Suggestion suggestion(String change, Request request) {
        return new Explanation.Suggestion(change, request, start(request));
    }

    private long start(Request request) {
        Job changed = job.withAlternatives(List.of(request));
        List<Shape> shapes = Candidate.shapesOf(changed, context.shapes());
        Booking booking = from > context.now() ? null : context.search().anyNow(changed, shapes);
        if (booking == null || !context.search().isWithinLimits(booking)) {
            booking = context.search().earliest(changed, shapes, from);
        }
        return booking == null ? Profile.FOREVER : booking.start();
    }
}
