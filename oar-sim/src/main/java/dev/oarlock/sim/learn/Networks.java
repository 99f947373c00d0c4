package dev.oarlock.sim.learn;

import dev.oarlock.policies.learned.Judge;
import dev.oarlock.policies.learned.Model;
import dev.oarlock.policies.learned.Network;
import java.util.List;

/**
 * The four networks in training: those that score jobs and nodes, the run-time predictor, and the critic, which no
 * model file holds.
 */
record Networks(TrainableNetwork jobs, TrainableNetwork nodes, TrainableNetwork runTimes, TrainableNetwork critic) {
    private static final Network.Layout CRITIC =
            new Network.Layout(Trajectory.STATE_FEATURES, false, List.of(16), Network.Activation.RELU);

    private static final Network.Layout PREDICTOR =
            new Network.Layout(Model.RUN_FEATURES.size(), false, List.of(24), Network.Activation.RELU);

    static final double CRITIC_RATE = 2e-3;

    static Networks of(Recipe recipe) {
        return new Networks(
                new TrainableNetwork(recipe.layout(Judge.Question.JOB), recipe.seed()),
                new TrainableNetwork(recipe.layout(Judge.Question.NODE), recipe.seed() + 1),
                new TrainableNetwork(PREDICTOR, recipe.seed() + 3),
                new TrainableNetwork(CRITIC, recipe.seed() + 2));
    }

    TrainableNetwork of(Judge.Question question) {
        return question == Judge.Question.JOB ? jobs : nodes;
    }

    List<TrainableNetwork> all() {
        return List.of(jobs, nodes, runTimes, critic);
    }

    Model model() {
        return new Model("", "", jobs.network(), nodes.network(), runTimes.network());
    }
}
