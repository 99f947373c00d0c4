package dev.oarlock.core.shape;

import dev.oarlock.core.cluster.Host;
import java.util.function.Supplier;

/** Scores the hosts on which a request fits, so that the best are taken. */
public interface Preference {
    /** For when it only matters whether a shape fits. */
    Preference ANY = unscored(0);

    /** The hosts in their order. */
    Preference FIRST = unscored(1);

    /** Finds every host as good as another. */
    private static Preference unscored(int sample) {
        return new Preference() {
            @Override
            public double score(Host host, long[] free, Supplier<long[]> taken) {
                return 0;
            }

            @Override
            public int sample() {
                return sample;
            }
        };
    }

    /** The least wins. */
    double score(Host host, long[] free, Supplier<long[]> taken);

    /** How many fitting hosts are compared. At 0, no care is taken even to use few hosts or well-connected GPUs. */
    int sample();

    /** The index of the host that is looked at first. */
    default int firstHost() {
        return 0;
    }
}
