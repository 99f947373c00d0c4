package dev.oarlock.core.plan.playout;

import dev.oarlock.core.plan.cycle.PolicyDriver;
import dev.oarlock.core.plan.forecast.Prediction;
import dev.oarlock.core.plan.result.Cycle;
import dev.oarlock.core.plan.result.Reason;
import dev.oarlock.core.workload.Job;
import dev.oarlock.core.workload.Snapshot;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.function.BooleanSupplier;

/**
 * Estimates when waiting jobs will really start, from their starts in several simulated futures ({@link Playout}s).
 * Immutable.
 */
public final class LikelyStarts {
    /** A prime, so that any stride visits every slice of a distribution. */
    static final int PLAYS = 11;

    /** An extrapolated wait is spread from this many times shorter to this many times longer. */
    private static final double SPREAD_UNPLAYED = 5;

    /** Less, since what was played already rules out the shortest waits. */
    private static final double SPREAD_CUT_SHORT = 2.5;

    /**
     * The plays miss surprises, such as a burst of long jobs, and the more so the further walltimes are from run times.
     * So the end of the range moves this part of the way to the planned start, on a logarithmic scale.
     */
    private static final double CAUTION = 0.25;

    /** Waits that jobs which end early do little to shorten. */
    private static final Set<Reason.Kind> BY_THE_CLOCK =
            Set.of(Reason.Kind.POSTPONED, Reason.Kind.MAINTENANCE, Reason.Kind.RESERVATION, Reason.Kind.WAKING);

    private final Snapshot snapshot;
    private final Set<Long> wanted;
    private final List<PlayedStarts> outcomes;
    private final double usedPart;

    /** The starts in one play, and the time that it had reached. */
    private record PlayedStarts(Map<Long, Long> starts, long reached) {}

    private LikelyStarts(Snapshot snapshot, Set<Long> wanted, List<PlayedStarts> outcomes, double usedPart) {
        this.snapshot = snapshot;
        this.wanted = wanted;
        this.outcomes = outcomes;
        this.usedPart = usedPart;
    }

    public static LikelyStarts play(
            PolicyDriver driver, Snapshot snapshot, long now, Set<Long> wanted, BooleanSupplier budget) {
        RunTimeSampler runTimes = new RunTimeSampler(snapshot.hints());
        List<Playout> plays = new ArrayList<>();
        if (budget.getAsBoolean()) {
            FutureArrivals arrivals = new FutureArrivals(snapshot, now);
            while (plays.size() < PLAYS && budget.getAsBoolean()) {
                plays.add(new Playout(driver, snapshot, now, wanted, runTimes, arrivals.new Cursor(plays.size())));
            }
        }
        // The play that is furthest behind goes next, so that all have seen as far when the budget runs out.
        PriorityQueue<Playout> going = new PriorityQueue<>(Comparator.comparingLong(Playout::next));
        going.addAll(plays);
        while (!going.isEmpty() && budget.getAsBoolean()) {
            Playout play = going.remove();
            play.step();
            if (!play.isOver()) {
                going.add(play);
            }
        }
        List<PlayedStarts> outcomes = plays.stream()
                .map(play -> new PlayedStarts(play.starts(), play.next() == Cycle.NEVER ? now : play.next()))
                .toList();
        return new LikelyStarts(snapshot, wanted, outcomes, runTimes.usedPart());
    }

    /** Whether a job's start is open to chance: it has a planned one, which is neither now nor a reservation's. */
    public static boolean isUncertain(Prediction prediction) {
        Reason.Kind kind = prediction.reason().kind();
        return prediction.start().isPresent() && kind != Reason.Kind.STARTING && kind != Reason.Kind.RESERVED;
    }

    /**
     * The median of the job's starts, in a range from the first to a little past the last.
     * Empty unless its start {@link #isUncertain}.
     *
     * Where a play did not get as far as the job, its planned wait is cut to the part of their walltimes that jobs use.
     *
     * @param now may be later than the plays began
     */
    public Optional<LikelyStart> of(Prediction prediction, long now) {
        if (!isUncertain(prediction)) {
            return Optional.empty();
        }
        Job job = snapshot.backlog().job(prediction.job());
        long from = job == null ? now : Math.max(now, job.notBefore());
        long planned = Math.max(0, prediction.start().orElseThrow() - from);
        List<PlayedStarts> played = wanted.contains(prediction.job()) ? outcomes : List.of();
        boolean byTheClock = BY_THE_CLOCK.contains(prediction.reason().kind());
        double spread = played.isEmpty() ? SPREAD_UNPLAYED : SPREAD_CUT_SHORT;
        long[] waits = new long[PLAYS];
        long longestPlayed = 0;
        for (int play = 0; play < PLAYS; play++) {
            double badLuck = (double) play / (PLAYS - 1);
            double part = byTheClock ? 1 : Math.min(1, usedPart * Math.pow(spread, 2 * badLuck - 1));
            waits[play] = Math.round(planned * part);
            if (play < played.size()) {
                Long start = played.get(play).starts.get(prediction.job());
                // A job that still waited when its play was cut short may well wait as long again.
                long seen =
                        start != null ? start - from : Math.round((played.get(play).reached - from) * (1 + badLuck));
                waits[play] = Math.max(seen, start != null ? 0 : waits[play]);
                longestPlayed = Math.max(longestPlayed, seen);
            }
        }
        Arrays.sort(waits);
        long cautious = Math.round(Math.pow((double) longestPlayed, 1 - CAUTION) * Math.pow((double) planned, CAUTION));
        return Optional.of(
                new LikelyStart(from + waits[0], from + waits[PLAYS / 2], from + Math.max(waits[PLAYS - 1], cautious)));
    }
}
