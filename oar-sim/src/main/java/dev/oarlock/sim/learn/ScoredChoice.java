package dev.oarlock.sim.learn;

import dev.oarlock.policies.learned.Judge;
import java.util.Arrays;

/**
 * One choice that was made in a rollout. Only legal choices are ever scored, so these are the masked actions.
 *
 * @param choices the features of the best few, and of the one taken
 * @param scores what the acting network gave each, without the noise of exploring
 */
@SuppressWarnings("ArrayRecordComponent") // There are millions, and none is changed once made.
record ScoredChoice(Judge.Question question, long time, float[][] choices, double[] scores, int taken) {
    /** What a network makes of the choices. */
    double[] scoredBy(Judge judge) {
        double[] anew = new double[choices.length];
        Arrays.setAll(anew, at -> judge.score(question, choices[at]));
        return anew;
    }

    static int best(double[] scores) {
        int best = 0;
        for (int at = 1; at < scores.length; at++) {
            best = scores[at] > scores[best] ? at : best;
        }
        return best;
    }

    static double[] softmax(double[] scores) {
        double most = scores[best(scores)];
        double[] chances = new double[scores.length];
        double sum = 0;
        for (int at = 0; at < scores.length; at++) {
            chances[at] = Math.exp(scores[at] - most);
            sum += chances[at];
        }
        for (int at = 0; at < scores.length; at++) {
            chances[at] /= sum;
        }
        return chances;
    }
}
