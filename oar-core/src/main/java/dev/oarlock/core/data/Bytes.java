package dev.oarlock.core.data;

import java.math.BigDecimal;
import java.math.RoundingMode;

/** Sizes of data, as people read them. As with memory, a G is 1024 M. */
public final class Bytes {
    public static final long MB = 1 << 20;

    private Bytes() {}

    /** Such as {@code 12K} or {@code 1.5G}. */
    public static String text(long bytes) {
        int steps = Math.max(1, Math.min(4, (63 - Long.numberOfLeadingZeros(bytes)) / 10));
        BigDecimal number =
                BigDecimal.valueOf(bytes).divide(BigDecimal.valueOf(1L << (10 * steps)), 1, RoundingMode.HALF_UP);
        return number.stripTrailingZeros().toPlainString() + "KMGT".charAt(steps - 1);
    }
}
