package dev.oarlock.sim.learn;

import java.util.Locale;

/** The ways to train. All of them make the same kind of model. */
public enum Algorithm {
    DQN,
    DOUBLE_DQN,
    PPO,
    A3C;

    Learner learner(Networks networks, Recipe recipe) {
        return switch (this) {
            case DQN, DOUBLE_DQN -> new Dqn(networks, recipe);
            case PPO -> new Ppo(networks, recipe);
            case A3C -> new A3c(networks, recipe);
        };
    }

    public String text() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
