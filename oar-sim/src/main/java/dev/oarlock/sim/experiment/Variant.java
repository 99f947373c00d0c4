package dev.oarlock.sim.experiment;

import dev.oarlock.core.replay.Setup;
import dev.oarlock.core.replay.Submission;
import java.util.List;

/**
 * One replay to make.
 *
 * @param change the what-if in words, or empty
 */
public record Variant(PolicyChoice choice, String change, Setup setup, List<Submission> jobs) {
    public static Variant of(PolicyChoice choice, Setup setup, List<Submission> jobs) {
        Setup chosen = choice.applyTo(setup);
        return new Variant(
                PolicyChoice.of(chosen).equals(PolicyChoice.CURRENT) ? choice : PolicyChoice.of(chosen),
                "",
                chosen,
                jobs);
    }

    public String label() {
        return change.isEmpty() ? choice.text() : choice.text() + ", " + change;
    }
}
