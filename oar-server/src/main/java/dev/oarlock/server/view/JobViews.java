package dev.oarlock.server.view;

import dev.oarlock.core.agent.RunSpec;
import dev.oarlock.core.plan.forecast.Forecast;
import dev.oarlock.core.plan.forecast.Prediction;
import dev.oarlock.core.plan.playout.LikelyStart;
import dev.oarlock.core.plan.playout.LikelyStarts;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.state.JobSpec;
import dev.oarlock.server.state.Nodes;
import dev.oarlock.server.state.Run;
import dev.oarlock.server.usage.Utilisation;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Makes the views of one listing. They share one forecast, which is fetched when the first of them needs it. */
public final class JobViews {
    /** Where views get what a job's own record does not say. Each answer is the latest. */
    public record Sources(
            Supplier<Nodes> nodes,
            Supplier<Forecast> forecast,
            Supplier<LikelyStarts> likelyStarts,
            Utilisation utilisation,
            Function<JobSpec, String> commandLines,
            LongSupplier clock) {}

    private final Sources sources;
    private @Nullable Forecast forecast;
    private @Nullable LikelyStarts likelyStarts;
    private @Nullable Run lastRun;
    private List<RunSpec.HostShare> lastHosts = List.of();

    public JobViews(Sources sources) {
        this.sources = sources;
    }

    public JobView of(JobRecord job) {
        return new JobView(job, this);
    }

    Nodes nodes() {
        return sources.nodes().get();
    }

    Utilisation utilisation() {
        return sources.utilisation();
    }

    String commandLine(JobSpec spec) {
        return sources.commandLines().apply(spec);
    }

    @Nullable
    Prediction prediction(long job) {
        if (forecast == null) {
            forecast = sources.forecast().get();
        }
        return forecast.predictions().get(job);
    }

    Optional<LikelyStart> likelyStart(Prediction prediction) {
        if (likelyStarts == null) {
            likelyStarts = sources.likelyStarts().get();
        }
        return likelyStarts.of(prediction, sources.clock().getAsLong());
    }

    /** A listing asks several times for one job and then moves on, so only the last answer is kept. */
    List<RunSpec.HostShare> hostsOf(Run run) {
        if (!run.equals(lastRun)) {
            lastHosts = nodes().hostsOf(run);
            lastRun = run;
        }
        return lastHosts;
    }
}
