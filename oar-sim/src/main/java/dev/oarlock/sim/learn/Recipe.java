package dev.oarlock.sim.learn;

import dev.oarlock.policies.learned.Judge;
import dev.oarlock.policies.learned.Model;
import dev.oarlock.policies.learned.Network;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.List;

/**
 * The hyperparameters of a training. The same recipe and the same sources give the same model.
 *
 * @param imitation how many steps the networks first spend on copying the {@link Teacher}
 * @param rounds each is a few episodes from every source, and a few gradient steps
 */
@RecordBuilder
public record Recipe(
        Algorithm algorithm,
        Reward reward,
        List<Integer> hidden,
        Network.Activation activation,
        boolean encoder,
        Exploration exploration,
        int imitation,
        int rounds,
        double learningRate,
        long seed)
        implements RecipeBuilder.With {
    public static final int USUAL_IMITATION = 1200;

    public Recipe {
        hidden = new Network.Layout(1, encoder, hidden, activation).hidden();
    }

    /** Without a teacher there is further to go, and less to spoil. */
    public static double usualRate(int imitation) {
        return imitation > 0 ? 3e-4 : 1e-2;
    }

    Network.Layout layout(Judge.Question question) {
        return new Network.Layout(
                Model.features(question).size(), encoder && question == Judge.Question.JOB, hidden, activation);
    }
}
