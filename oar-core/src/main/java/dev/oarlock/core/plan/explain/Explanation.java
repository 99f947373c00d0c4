package dev.oarlock.core.plan.explain;

import dev.oarlock.core.cluster.Pool;
import dev.oarlock.core.plan.forecast.Prediction;
import dev.oarlock.core.plan.playout.LikelyStart;
import dev.oarlock.core.request.Request;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;

/**
 * Why one job waits, and what would help.
 *
 * @param hosts the names of the hosts that it is expected to run on
 * @param inTheWay the waiting jobs or reservations that it would delay by starting now, the earliest first
 * @param likelyStart empty until it is added, since it has a budget of its own: see {@code Planner.likelyStarts}
 */
public record Explanation(
        Prediction prediction,
        List<String> hosts,
        List<Shortage> shortages,
        List<Suggestion> suggestions,
        List<Long> inTheWay,
        Optional<ShareDelay> shareDelay,
        Optional<LikelyStart> likelyStart) {

    /**
     * Something of which too little is free on the hosts that suit the job.
     *
     * @param resource in words, such as {@code GPUs}
     * @param needed in the pools' own unit, like {@code free}
     * @param holders the running jobs that have it, those that end first at the head
     */
    public record Shortage(Pool.Kind kind, String resource, long needed, long free, List<Holder> holders) {}

    public record Holder(long job, String user, long amount, long end) {}

    /**
     * A change to the request with which the job would start sooner.
     *
     * @param change in words
     */
    public record Suggestion(String change, Request request, long start) {}

    public Explanation with(Optional<LikelyStart> likely) {
        return new Explanation(prediction, hosts, shortages, suggestions, inTheWay, shareDelay, likely);
    }

    /** In plain words, on several lines, with dates in the reader's zone. */
    public String text(ZoneId zone, long now) {
        return ExplanationText.of(this, zone, now);
    }
}
