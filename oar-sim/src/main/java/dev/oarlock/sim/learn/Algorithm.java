package dev.oarlock.sim.learn;

import java.util.Locale;

/** The reinforcement learning algorithms. All of them make the same kind of model. */
public enum Algorithm {
    DQN,
    DOUBLE_DQN,
    PPO,
    A3C;

    Learner learner(Networks networks, Recipe recipe) {
        return switch (this) {
            case DQN, DOUBLE_DQN -> new DqnLearner(networks, recipe);
            case PPO -> new PpoLearner(networks, recipe);
            case A3C -> new A3cLearner(networks, recipe);
        };
    }

    public String text() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
