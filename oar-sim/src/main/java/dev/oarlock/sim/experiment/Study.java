package dev.oarlock.sim.experiment;

import dev.oarlock.core.replay.Metrics;
import dev.oarlock.core.replay.Score;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;

/**
 * The results of several replays of the same jobs, ready to be reported.
 *
 * @param baseline {@code easy} with nothing changed, unless no score was wanted
 */
public record Study(
        ReplayInput input, List<ReplayResult> results, Optional<Metrics> baseline, Score weights, ReplayRunner runner) {
    public OptionalDouble score(ReplayResult result) {
        return baseline.map(easy -> OptionalDouble.of(weights.of(result.metrics(), easy)))
                .orElse(OptionalDouble.empty());
    }
}
