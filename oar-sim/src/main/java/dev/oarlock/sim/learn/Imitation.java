package dev.oarlock.sim.learn;

import dev.oarlock.core.replay.Replay;
import dev.oarlock.policies.learned.Judge;
import dev.oarlock.policies.learned.LearnedPolicy;
import dev.oarlock.policies.learned.Model;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleConsumer;
import java.util.random.RandomGenerator;

/** Teaches the networks the {@link Teacher}'s scores, so that learning starts from a good policy and not from chance. */
final class Imitation {
    private static final int BATCH = 256;
    private static final int EPISODES = 12;
    private static final double FIRST_RATE = 1e-2;
    private static final double LAST_RATE = 3e-4;

    /** So many inputs are spliced from two that were seen, which carries the copy over to clusters that were not. */
    private static final double SPLICED = 0.25;

    private Imitation() {}

    static void teach(
            Networks networks,
            Recipe recipe,
            List<TrainingSource> sources,
            RandomGenerator random,
            DoubleConsumer progress) {
        Actor actor =
                new Actor(Model.predicting(networks.runTimes().network(), Teacher.JUDGE), Actor.Noise.SOFTMAX, random);
        for (int at = 0; at < Math.max(EPISODES, sources.size()); at++) {
            sources.get(at % sources.size())
                    .draw()
                    .apply(random)
                    .replay(new LearnedPolicy("teacher", recipe.encoder(), () -> actor), Replay.Observer.NONE);
        }
        Map<Judge.Question, List<float[]>> seen = new EnumMap<>(Judge.Question.class);
        for (ScoredChoice decision : actor.decisions()) {
            Collections.addAll(
                    seen.computeIfAbsent(decision.question(), question -> new ArrayList<>()), decision.choices());
        }
        for (int step = 0; step < recipe.imitation(); step++) {
            double done = (double) step / recipe.imitation();
            double rate = FIRST_RATE + (LAST_RATE - FIRST_RATE) * done;
            for (Judge.Question question : Judge.Question.values()) {
                int inputs = recipe.layout(question).inputs();
                List<float[]> rows = seen.getOrDefault(question, List.of());
                TrainableNetwork.Slopes batch = new TrainableNetwork.Slopes();
                for (int at = 0; at < BATCH; at++) {
                    float[] row = rows.isEmpty() ? madeUp(inputs, random) : drawn(rows, random);
                    batch.add(row, Teacher.JUDGE.score(question, row), 0);
                }
                networks.of(question).step(batch, rate);
            }
            progress.accept(done);
        }
        networks.all().forEach(TrainableNetwork::forgetMoments);
    }

    private static float[] drawn(List<float[]> rows, RandomGenerator random) {
        float[] row = rows.get(random.nextInt(rows.size()));
        if (random.nextDouble() >= SPLICED) {
            return row;
        }
        float[] spliced = rows.get(random.nextInt(rows.size())).clone();
        for (int at = 0; at < row.length; at++) {
            spliced[at] = random.nextBoolean() ? row[at] : spliced[at];
        }
        return spliced;
    }

    /** A log on one pool never asks for a node, but its model may be run on a cluster that does. */
    private static float[] madeUp(int inputs, RandomGenerator random) {
        float[] row = new float[inputs];
        for (int at = 0; at < inputs; at++) {
            row[at] = (float) random.nextGaussian();
        }
        return row;
    }
}
