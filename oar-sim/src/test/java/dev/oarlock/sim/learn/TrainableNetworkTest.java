package dev.oarlock.sim.learn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.oarlock.policies.learned.Judge;
import dev.oarlock.policies.learned.ModelFile;
import dev.oarlock.policies.learned.Network;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TrainableNetworkTest {
    @ParameterizedTest
    @CsvSource({"RELU, false", "TANH, false", "RELU, true", "TANH, true"})
    void theServedNetworkScoresAsDeeplearning4jDoes(Network.Activation activation, boolean encoder) {
        Recipe recipe = new Recipe(
                Algorithm.PPO,
                Reward.parse("balanced"),
                List.of(12, 5),
                activation,
                encoder,
                Exploration.USUAL,
                0,
                0,
                0.01,
                3);
        Networks networks = Networks.of(recipe);
        Random random = new Random(1);
        List<float[]> rows = new ArrayList<>();
        TrainableNetwork.Slopes slopes = new TrainableNetwork.Slopes();
        for (int at = 0; at < 50; at++) {
            float[] row = new float[recipe.layout(Judge.Question.JOB).inputs()];
            for (int feature = 0; feature < row.length; feature++) {
                row[feature] = (float) random.nextGaussian();
            }
            rows.add(row);
            slopes.add(row, random.nextGaussian(), 0);
        }
        // Biases start at 0, where a misplaced one would not show.
        for (int step = 0; step < 5; step++) {
            networks.jobs().step(slopes, 0.02);
        }

        Judge served = ModelFile.read("m", ModelFile.write(networks.model())).judge();
        float[] trained = networks.jobs().scores(rows);
        for (int at = 0; at < rows.size(); at++) {
            assertThat(served.score(Judge.Question.JOB, rows.get(at))).isCloseTo(trained[at], within(1e-5));
        }
    }
}
