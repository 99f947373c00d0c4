package dev.oarlock.sim.learn;

import dev.oarlock.core.workload.Job;
import dev.oarlock.policies.learned.Judge;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.random.RandomGenerator;

/**
 * Scores a learned policy's choices during a training rollout, with noise for exploration, and records each decision.
 * Adding Gumbel noise to the scores and taking the highest is the same as drawing from their softmax, so the policy
 * that serves needs no other way of choosing.
 */
final class Actor implements Judge {
    /** The choices below these are all but never taken, and would only slow learning down. */
    private static final int CHOICES_KEPT = 8;

    private final Judge judge;
    private final Noise noise;
    private final RandomGenerator random;
    private final List<ScoredChoice> decisions = new ArrayList<>();
    private final List<Scored> scored = new ArrayList<>();
    private Question asked = Question.JOB;
    private boolean exploring;

    /** So often, a choice is drawn from the softmax at this temperature. Otherwise the best is taken. */
    record Noise(double chance, double temperature) {
        static final Noise SOFTMAX = new Noise(1, 1);
    }

    @SuppressWarnings("ArrayRecordComponent") // Each has an array of its own, so it equals only itself.
    private record Scored(float[] features, double score, double noisy) {}

    Actor(Judge judge, Noise noise, RandomGenerator random) {
        this.judge = judge;
        this.noise = noise;
        this.random = random;
    }

    List<ScoredChoice> decisions() {
        return decisions;
    }

    @Override
    public double score(Question question, float[] features) {
        if (scored.isEmpty()) {
            asked = question;
            exploring = random.nextDouble() < noise.chance;
        }
        double score = judge.score(question, features);
        double noisy = exploring ? score - noise.temperature * Math.log(random.nextExponential()) : score;
        scored.add(new Scored(features.clone(), score, noisy));
        return noisy;
    }

    @Override
    public double runTime(Job job, float[] features) {
        return judge.runTime(job, features);
    }

    @Override
    public void decided(long now) {
        if (scored.size() > 1) {
            Scored taken = Collections.max(scored, Comparator.comparingDouble(choice -> choice.noisy));
            if (scored.size() > CHOICES_KEPT) {
                scored.sort(Comparator.comparingDouble(choice -> -choice.score));
                scored.subList(CHOICES_KEPT, scored.size()).removeIf(choice -> !choice.equals(taken));
            }
            float[][] choices = new float[scored.size()][];
            double[] scores = new double[scored.size()];
            for (int at = 0; at < scores.length; at++) {
                choices[at] = scored.get(at).features;
                scores[at] = scored.get(at).score;
            }
            decisions.add(new ScoredChoice(asked, now, choices, scores, scored.indexOf(taken)));
        }
        scored.clear();
    }

    @Override
    public void abandoned() {
        scored.clear();
    }
}
