package dev.oarlock.server.forecast;

import dev.oarlock.core.plan.Planner;
import dev.oarlock.core.plan.explain.Explanation;
import dev.oarlock.core.plan.forecast.Prediction;
import dev.oarlock.core.plan.playout.LikelyStarts;
import dev.oarlock.core.workload.Job;
import dev.oarlock.core.workload.Snapshot;
import dev.oarlock.server.controller.CommittedState;
import dev.oarlock.server.controller.Controller;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Works out likely starts on the thread of whoever asks, and never unasked. It takes a tenth of one core at most. */
public final class StartEstimator {
    private static final long TURN_NANOS = TimeUnit.MILLISECONDS.toNanos(300);

    /** Running jobs outlast their predictions, even if no row changes. */
    private static final long STALE_SECONDS = 30;

    private final Controller controller;
    private final Planner planner;

    // Kept apart, so that an open page does not use up the time of those who ask about one job.
    private final TimeAllowance forOneJob = new TimeAllowance(System::nanoTime, TURN_NANOS, 10);
    private final TimeAllowance forTheQueue = new TimeAllowance(System::nanoTime, TURN_NANOS, 2);

    private volatile @Nullable TimedEstimate last;

    private record TimedEstimate(CommittedState from, long time, LikelyStarts starts) {}

    public StartEstimator(Controller controller, Planner planner) {
        this.controller = controller;
        this.planner = planner;
    }

    /** Adds the likely start to an explanation that was made from this snapshot. */
    public Explanation complete(Explanation explanation, Snapshot snapshot, long now) {
        Prediction prediction = explanation.prediction();
        if (!LikelyStarts.isUncertain(prediction)) {
            return explanation;
        }
        return explanation.with(forOneJob
                .spend(budget -> planner.likelyStarts(snapshot, now, Set.of(prediction.job()), budget))
                .orElseGet(this::ofTheQueue)
                .of(prediction, now));
    }

    /** Up to date if there is time for it. Otherwise they are the last that were made, which extrapolate newer jobs. */
    @SuppressWarnings("ReferenceEquality") // States are immutable, and comparing them would cost O(jobs).
    public LikelyStarts ofTheQueue() {
        CommittedState view = controller.committed();
        long now = controller.now();
        TimedEstimate made = last;
        if (made != null && made.from().state() == view.state() && Math.abs(now - made.time()) < STALE_SECONDS) {
            return made.starts();
        }
        Snapshot snapshot = view.snapshot();
        return forTheQueue
                .spend(budget -> {
                    LikelyStarts starts = planner.likelyStarts(snapshot, now, waiting(snapshot), budget);
                    last = new TimedEstimate(view, now, starts);
                    return starts;
                })
                .orElseGet(() ->
                        made != null ? made.starts() : planner.likelyStarts(snapshot, now, Set.of(), () -> false));
    }

    private static Set<Long> waiting(Snapshot snapshot) {
        return snapshot.backlog().jobs().stream()
                .filter(job -> !job.held())
                .map(Job::id)
                .collect(Collectors.toSet());
    }
}
