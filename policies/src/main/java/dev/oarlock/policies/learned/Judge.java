package dev.oarlock.policies.learned;

import dev.oarlock.core.workload.Job;

/**
 * The scoring function of a {@link LearnedPolicy}, for one pass. It scores each legal choice of a decision, and the
 * highest is taken. A trained model is a judge, and so is a learner that explores and takes notes.
 */
@FunctionalInterface
public interface Judge {
    enum Question {
        /** Which job starts next or, if it does not fit, gets the reservation. */
        JOB,
        /** Which node that job gets. */
        NODE
    }

    /** The features are valid only during the call. */
    double score(Question question, float[] features);

    /**
     * How long a job is expected to run, as the logarithm of that time's ratio to its walltime. Without a trained
     * predictor it is what its owner's last runs suggest.
     */
    default double runTime(Job job, float[] features) {
        return RunFeatures.typical(features);
    }

    /** The choices that were scored since the last call were those of one decision, and the best was taken. */
    default void decided(long now) {}

    /** The scores since the last call only ranked a long queue, and were no single decision. */
    default void abandoned() {}
}
