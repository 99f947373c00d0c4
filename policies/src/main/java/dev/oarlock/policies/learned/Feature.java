package dev.oarlock.policies.learned;

import java.util.List;
import java.util.function.ToDoubleFunction;

/** One input of a network, about as large as 1. A model file lists the names, so a changed meaning needs a new name. */
record Feature<T>(String name, ToDoubleFunction<T> value) {
    /** Keeps a cluster unlike any in training from driving a network far out of its range. */
    private static final double WIDEST = 8;

    static <T> void read(List<Feature<T>> features, T from, float[] into) {
        for (int at = 0; at < features.size(); at++) {
            double value = features.get(at).value.applyAsDouble(from);
            into[at] = (float) (value > WIDEST ? WIDEST : value < -WIDEST ? -WIDEST : value);
        }
    }

    static double flag(boolean set) {
        return set ? 1 : 0;
    }
}
