package dev.oarlock.sim.learn;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.oarlock.core.policy.Policy;
import dev.oarlock.core.text.Table;
import dev.oarlock.policies.learned.Judge;
import dev.oarlock.policies.learned.LearnedPolicy;
import dev.oarlock.policies.learned.Model;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import org.apache.commons.io.IOUtils;

/**
 * The hand-tuned policy that a training imitates before it learns. A linear score on the same features, which the
 * networks copy first and then have to beat. By itself it has no trained predictor, and goes by each user's last runs.
 * Its weights are in teacher.csv, in three sets. On several nodes a wide job ranks higher than on one pool, since it
 * needs a whole node to drain. And the less walltimes say, the more it pays to pack nodes, since nobody can tell when
 * one will be empty.
 */
final class Teacher {
    /** The scale at which the scores' softmax explores a little, and still plays well. */
    private static final double SHARPNESS = 3;

    private static final int SEVERAL_NODES = Model.features(Judge.Question.JOB).indexOf("several-nodes");
    private static final Weights JOBS = new Weights(Judge.Question.JOB);
    private static final Weights NODES = new Weights(Judge.Question.NODE);

    static final Judge JUDGE = Teacher::score;
    static final Policy POLICY = new LearnedPolicy("linear", false, () -> JUDGE);

    private Teacher() {}

    private static final class Weights {
        final int doubt;
        final double[] onePool;
        final double[] exactWalltimes;
        final double[] vagueWalltimes;

        Weights(Judge.Question question) {
            doubt = Model.features(question).indexOf("walltime-doubt");
            onePool = weights(question, "one_pool");
            exactWalltimes = weights(question, "exact_walltimes");
            vagueWalltimes = weights(question, "vague_walltimes");
        }
    }

    private static double score(Judge.Question question, float[] features) {
        Weights weights = question == Judge.Question.JOB ? JOBS : NODES;
        if (question == Judge.Question.JOB && features[SEVERAL_NODES] <= 0) {
            return sum(weights.onePool, features);
        }
        double doubt = Math.max(0, Math.min(1, features[weights.doubt]));
        return (1 - doubt) * sum(weights.exactWalltimes, features) + doubt * sum(weights.vagueWalltimes, features);
    }

    private static double sum(double[] weights, float[] features) {
        double sum = 0;
        for (int at = 0; at < weights.length; at++) {
            sum += weights[at] * features[at];
        }
        return SHARPNESS * sum;
    }

    private static double[] weights(Judge.Question question, String column) {
        List<String> features = Model.features(question);
        double[] weights = new double[features.size()];
        try {
            String text = IOUtils.toString(Teacher.class.getResource("teacher.csv"), UTF_8);
            for (Table.Row row :
                    Table.parse("teacher.csv", text, List.of(column)).rows()) {
                if (row.text("question").equalsIgnoreCase(question.name())) {
                    weights[features.indexOf(row.text("feature"))] = Double.parseDouble(row.text(column));
                }
            }
        } catch (IOException unreadable) {
            throw new UncheckedIOException(unreadable);
        }
        return weights;
    }
}
