package dev.oarlock.sim.experiment;

import dev.oarlock.core.replay.DataModel;
import dev.oarlock.core.replay.Setup;
import dev.oarlock.core.replay.TraceJob;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.List;
import java.util.Optional;

/**
 * All that one replay needs: its policy, and the cluster and the jobs after any what-if change.
 *
 * @param change the what-if in words, or empty
 */
@RecordBuilder
public record ReplayVariant(
        PolicyChoice choice, String change, Setup setup, List<TraceJob> jobs, Optional<DataModel> data)
        implements ReplayVariantBuilder.With {
    public static ReplayVariant of(PolicyChoice choice, Setup setup, List<TraceJob> jobs) {
        Setup chosen = choice.applyTo(setup);
        return new ReplayVariant(
                PolicyChoice.of(chosen).equals(PolicyChoice.CURRENT) ? choice : PolicyChoice.of(chosen),
                "",
                chosen,
                jobs,
                Optional.empty());
    }

    public String label() {
        return change.isEmpty() ? choice.text() : choice.text() + ", " + change;
    }
}
