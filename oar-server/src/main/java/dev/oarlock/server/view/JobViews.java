package dev.oarlock.server.view;

import dev.oarlock.core.job.JobState;
import dev.oarlock.core.plan.forecast.Prediction;
import dev.oarlock.core.plan.playout.LikelyStarts;
import dev.oarlock.server.service.SchedulerService;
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

    private final SchedulerService service;
    private final Map<Long, Prediction> predictions;
    private @Nullable LikelyStarts likelyStarts;

    public JobViews(SchedulerService service) {
        this.service = service;
        this.predictions = service.jobs().forecast().predictions();
    }

    public JobView of(JobRecord job) {
        return new JobView(job, service.state().nodes(), predictions.get(job.id()), service.utilisation());
    }

    /** With the job's likely start. Those are only worked out once a job needs one. */
    public JobSummary summary(JobView view) {
        Prediction prediction = predictions.get(view.job().id());
        if (prediction == null || view.job().state() != JobState.WAITING || !LikelyStarts.isUncertain(prediction)) {
            return JobSummary.of(view, Optional.empty());
        }
        if (likelyStarts == null) {
            likelyStarts = service.jobs().likelyStarts();
        }
        return JobSummary.of(view, likelyStarts.of(prediction, service.now()));
    }

    /** Unfinished jobs in the order in which they started, and then in which they are expected to. */
    public List<JobView> inTurn(Predicate<JobRecord> wanted) {
        return service.jobs().unfinished().stream()
                .filter(wanted)
                .map(this::of)
                .sorted(TURN)
                .toList();
    }
}
