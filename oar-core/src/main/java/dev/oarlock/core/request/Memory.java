package dev.oarlock.core.request;

import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Amounts of memory. A GB is 1024 MB however it is spelled, and a bare number is MB. */
public final class Memory {
    private static final Pattern AMOUNT =
            Pattern.compile("(\\d{1,12}(?:\\.\\d{1,9})?|\\.\\d{1,9}) *(?:([kmgt])(?:i?b|i|o)?)?");
    private static final int STEP = 1024;
    private static final long MOST_MB = Integer.MAX_VALUE;

    private Memory() {}

    /** Whole megabytes, rounded up, and at least one. */
    public static long parseMb(String typed) {
        Matcher amount = AMOUNT.matcher(typed.strip().toLowerCase(Locale.ROOT));
        if (!amount.matches()) {
            throw Refusal.malformed(Excerpt.of(typed) + " is not an amount of memory; write it as 512M, 64G or 1.5T");
        }
        int steps = amount.group(2) == null ? 1 : "kmgt".indexOf(amount.group(2));
        BigDecimal megabytes = new BigDecimal(amount.group(1))
                .multiply(BigDecimal.valueOf(STEP).pow(steps))
                .divide(BigDecimal.valueOf(STEP), 0, RoundingMode.CEILING);
        if (megabytes.signum() == 0 || megabytes.compareTo(BigDecimal.valueOf(MOST_MB)) > 0) {
            throw Refusal.malformed("the memory " + Excerpt.of(typed) + " is out of range; give from 1M to 2047T");
        }
        return megabytes.longValue();
    }

    public static String text(long megabytes) {
        return megabytes % STEP == 0 ? megabytes / STEP + "G" : megabytes + "M";
    }
}
