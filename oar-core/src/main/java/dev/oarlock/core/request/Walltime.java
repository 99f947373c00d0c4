package dev.oarlock.core.request;

import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import java.math.BigDecimal;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Lengths of time, in seconds. As in OAR the first field is hours, so {@code 2:00} is two hours. */
public final class Walltime {
    /** Far beyond any job, and small enough that sums of walltimes and dates cannot overflow. */
    public static final long LONGEST = 100L * 365 * 24 * 3600;

    /** What a job gets that wants no limit: a year. */
    public static final long UNLIMITED = 365L * 24 * 3600;

    private static final Pattern CLOCK =
            Pattern.compile("(?:(\\d{1,12})-)?(\\d{1,12})(?::(\\d{1,12})(?::(\\d{1,12}))?)?");
    private static final String AMOUNT = "(\\d{1,12}(?:\\.\\d{1,6})?) *";
    private static final Pattern UNITS = Pattern.compile("(?:" + AMOUNT + "d(?:ays?)? *)?(?:" + AMOUNT
            + "h(?:ours?|rs?)? *)?(?:" + AMOUNT + "m(?:inutes?|ins?)? *)?(?:" + AMOUNT + "s(?:econds?|ecs?)?)?");
    private static final long[] FIELD_SECONDS = {86_400, 3600, 60, 1};

    private Walltime() {}

    /** A job's walltime: at least one second. */
    public static long parse(String typed) {
        long seconds = parseLength(typed);
        if (seconds == 0) {
            throw Refusal.malformed("the walltime must be at least one second, which is 0:0:1");
        }
        return seconds;
    }

    /** Any length of time in a walltime's spellings, zero included. */
    public static long parseLength(String typed) {
        String text = typed.strip().toLowerCase(Locale.ROOT);
        Matcher fields = CLOCK.matcher(text);
        if (text.isEmpty() || !(fields.matches() || fields.usePattern(UNITS).matches())) {
            throw Refusal.malformed(Excerpt.of(typed) + " is not a walltime; " + fix(text));
        }
        BigDecimal seconds = BigDecimal.ZERO;
        for (int field = 0; field < FIELD_SECONDS.length; field++) {
            String amount = fields.group(field + 1);
            if (amount != null) {
                seconds = seconds.add(new BigDecimal(amount).multiply(BigDecimal.valueOf(FIELD_SECONDS[field])));
            }
        }
        if (seconds.compareTo(BigDecimal.valueOf(LONGEST)) > 0) {
            throw Refusal.limit("the walltime " + Excerpt.of(typed) + " is over the limit of 100 years");
        }
        return Math.round(seconds.doubleValue());
    }

    /** OAR's spelling, with no padding: {@code 0:5:0}. */
    public static String text(long seconds) {
        return seconds / 3600 + ":" + seconds / 60 % 60 + ":" + seconds % 60;
    }

    /** With two digits each for minutes and seconds. */
    public static String clock(long seconds) {
        long minutes = seconds / 60 % 60;
        return seconds / 3600 + (minutes < 10 ? ":0" : ":") + minutes + (seconds % 60 < 10 ? ":0" : ":") + seconds % 60;
    }

    private static String fix(String text) {
        if (text.matches("\\d{1,9}(:\\d{1,9}){3}")) {
            return "it has at most three fields, so for days write " + text.replaceFirst(":", "-");
        }
        if (text.matches("\\d{1,9}\\.\\d{1,6}")) {
            return "for a fraction of an hour write " + text + "h";
        }
        return "write hours[:minutes[:seconds]], or use units as in 90m, 2h, 1d or 1-12:00:00";
    }
}
