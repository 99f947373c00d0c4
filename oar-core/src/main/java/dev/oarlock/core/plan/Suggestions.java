package dev.oarlock.core.plan;

import dev.oarlock.core.filter.Filter;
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

/** Tries changes to a job's request against the plan as that job finds it. */
final class Suggestions {
    private static final int MOST_KNOBS = 8;
    private static final long MINUTE = 60;

    private final Round round;
    private final Job job;
    private final long from;

    Suggestions(Round round, Job job, long from) {
        this.round = round;
        this.job = job;
        this.from = from;
    }

    /** For each number of the request, the largest that starts as soon as the smallest would. */
    List<Explanation.Suggestion> find() {
        Booking asked = round.search().earliest(job, Candidate.shapesOf(job, round.shapes()), from);
        Request request = job.alternatives().get(asked == null ? 0 : asked.alternative());
        List<Explanation.Suggestion> found = new ArrayList<>();
        long minutes = request.walltime() / MINUTE;
        // A walltime that is cut to less than a tenth is no longer the same job.
        lowered(Math.max(1, minutes / 10), minutes, value -> request.withWalltime(value * MINUTE))
                .map(shorter -> suggestion("a walltime of " + Walltime.text(shorter.walltime()), shorter))
                .ifPresent(found::add);
        for (Knob knob : Knob.all(request).stream().limit(MOST_KNOBS).toList()) {
            long value = knob.of(request);
            lowered(Math.max(1, value / 4), value - 1, lower -> knob.set(request, lower))
                    .map(smaller -> suggestion(knob.words(smaller), smaller))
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
        Job changed = job.toBuilder().alternatives(List.of(request)).build();
        List<Shape> shapes = Candidate.shapesOf(changed, round.shapes());
        Booking booking = from > round.now() ? null : round.search().anyNow(changed, shapes);
        if (booking == null || !round.search().isWithinLimits(booking)) {
            booking = round.search().earliest(changed, shapes, from);
        }
        return booking == null ? Profile.FOREVER : booking.start();
    }
}
