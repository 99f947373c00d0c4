package dev.oarlock.sim.learn;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.oarlock.core.policy.Policy;
import dev.oarlock.core.text.Table;
import dev.oarlock.policies.learned.Judge;
import dev.oarlock.policies.learned.LearnedPolicy;
import dev.oarlock.policies.learned.Model;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Objects;

/**
 * A linear score on the same features, which the networks copy first and then have to beat. Its weights are in
 * teacher.csv: one set for a cluster that is a single pool, and one for several nodes, where a wide job must be ranked
 * higher since it needs a whole node to drain.
 */
final class Teacher {
    /** The scale at which the scores' softmax explores a little, and still plays well. */
    private static final double SHARPNESS = 3;

    private static final int SEVERAL_NODES = Model.features(Judge.Question.JOB).indexOf("several-nodes");
    private static final double[] JOBS_ON_ONE_POOL = weights(Judge.Question.JOB, "one_pool");
    private static final double[] JOBS = weights(Judge.Question.JOB, "several_nodes");
    private static final double[] NODES = weights(Judge.Question.NODE, "several_nodes");

    static final Judge JUDGE = Teacher::score;
    static final Policy POLICY = new LearnedPolicy("linear", false, () -> JUDGE);

    private Teacher() {}

    private static double score(Judge.Question question, float[] features) {
        double[] weights =
                question == Judge.Question.NODE ? NODES : features[SEVERAL_NODES] > 0 ? JOBS : JOBS_ON_ONE_POOL;
        double score = 0;
        for (int at = 0; at < weights.length; at++) {
            score += weights[at] * features[at];
        }
        return SHARPNESS * score;
    }

    private static double[] weights(Judge.Question question, String column) {
        List<String> features = Model.features(question);
        double[] weights = new double[features.size()];
        try (InputStream in = Objects.requireNonNull(Teacher.class.getResourceAsStream("teacher.csv"))) {
            for (Table.Row row : Table.parse("teacher.csv", new String(in.readAllBytes(), UTF_8), List.of(column))
                    .rows()) {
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
