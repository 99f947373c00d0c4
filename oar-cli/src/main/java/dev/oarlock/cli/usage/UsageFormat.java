package dev.oarlock.cli.usage;

import java.math.BigDecimal;
import java.math.RoundingMode;
import org.jspecify.annotations.Nullable;

/** Measured amounts, to no more digits than they are good for. */
final class UsageFormat {
    private UsageFormat() {}

    static BigDecimal rounded(double value, int decimals) {
        BigDecimal number = BigDecimal.valueOf(value)
                .setScale(decimals, RoundingMode.HALF_UP)
                .stripTrailingZeros();
        return number.setScale(Math.max(0, number.scale()), RoundingMode.UNNECESSARY);
    }

    static @Nullable BigDecimal roundedOrNull(@Nullable Double value, int decimals) {
        return value == null ? null : rounded(value, decimals);
    }

    static String memory(long megabytes) {
        return megabytes < 1024 ? megabytes + "M" : rounded(megabytes / 1024.0, 1) + "G";
    }

    /** Such as {@code 1.5 of 4 (38%)}. */
    static String part(double used, double whole) {
        return rounded(used, 2) + " of " + rounded(whole, 3) + percent(used, whole);
    }

    /** A whole of 0 is one that is not known. */
    static String memoryPart(long usedMb, long wholeMb) {
        return memory(usedMb)
                + (wholeMb == 0 ? "" : " of " + memory(wholeMb))
                + percent((double) usedMb, (double) wholeMb);
    }

    private static String percent(double used, double whole) {
        return whole == 0 ? "" : " (" + Math.round(100 * used / whole) + "%)";
    }
}
