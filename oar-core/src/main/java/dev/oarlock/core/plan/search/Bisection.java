package dev.oarlock.core.plan.search;

import java.util.function.LongPredicate;

/** Binary search over whole numbers. */
public final class Bisection {
    private Bisection() {}

    /** The largest number of a range for which something holds, given that it holds for the first. */
    public static long largest(long least, long most, LongPredicate holds) {
        if (most <= least || holds.test(most)) {
            return Math.max(least, most);
        }
        long low = least;
        for (long high = most; high - low > 1; ) {
            long middle = low + (high - low) / 2;
            if (holds.test(middle)) {
                low = middle;
            } else {
                high = middle;
            }
        }
        return low;
    }
}
