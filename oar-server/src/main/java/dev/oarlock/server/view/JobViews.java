package dev.oarlock.server.view;

import dev.oarlock.core.job.JobState;
import dev.oarlock.core.plan.LikelyStarts;
import dev.oarlock.core.plan.Prediction;
import dev.oarlock.server.api.Api;
import dev.oarlock.server.state.JobRecord;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Views of jobs, all against one forecast. */
public final class JobViews {
    private static final Comparator<JobView> TURN = Comparator.<JobView, Boolean>comparing(
                    view -> view.job().run() == null)
            .thenComparingLong(view -> Objects.requireNonNullElse(view.scheduledStart(), Long.MAX_VALUE));

    private final Api api;
    private final Map<Long, Prediction> predictions;
    private @Nullable LikelyStarts likelyStarts;

    public JobViews(Api api) {
        this.api = api;
        this.predictions = api.jobs().forecast().predictions();
    }

    public JobView of(JobRecord job) {
        return new JobView(job, api.state().nodes(), predictions.get(job.id()), api.utilisation());
    }

    /** With the job's likely start. Those are only worked out once a job needs one. */
    public JobSummary summary(JobView view) {
        Prediction prediction = predictions.get(view.job().id());
        if (prediction == null || view.job().state() != JobState.WAITING || !LikelyStarts.isUncertain(prediction)) {
            return JobSummary.of(view, Optional.empty());
        }
        if (likelyStarts == null) {
            likelyStarts = api.jobs().likelyStarts();
        }
        return JobSummary.of(view, likelyStarts.of(prediction, api.now()));
    }

    /** Unfinished jobs in the order in which they started, and then in which they are expected to. */
    public List<JobView> inTurn(Predicate<JobRecord> wanted) {
        return api.jobs().unfinished().stream()
                .filter(wanted)
                .map(this::of)
                .sorted(TURN)
                .toList();
    }
}
