package dev.oarlock.cli.slurm;

import dev.oarlock.core.request.Walltime;
import dev.oarlock.core.text.Absence;
import dev.oarlock.core.text.Dates;
import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Lengths of time and dates, as Slurm reads and prints them. */
public final class SlurmTimes {
    private static final long MINUTE = 60;
    private static final long HOUR = 3600;
    private static final long DAY = 86_400;
    private static final Pattern LIMIT = Pattern.compile("(?:(\\d{1,9})-)?(\\d{1,9}(?::\\d{1,9}){0,2})");
    private static final Pattern FROM_NOW = Pattern.compile(
            "now([+-]\\d{1,9}) *(?:(s(?:ec(?:ond)?)?|m(?:in(?:ute)?)?|h(?:our)?|d(?:ay)?|w(?:eek)?)s?)?");
    private static final Pattern AMERICAN = Pattern.compile("(\\d\\d?)/(\\d\\d?)(?:/(?:20)?(\\d\\d))?(?:-(.*))?");
    private static final Map<Character, Long> UNITS = Map.of('s', 1L, 'm', MINUTE, 'h', HOUR, 'd', DAY, 'w', 7 * DAY);
    private static final DateTimeFormatter STAMP = DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss", Locale.ROOT);

    private SlurmTimes() {}

    /** In seconds, rounded up to a minute. Empty for no limit. */
    public static OptionalLong limit(String typed) {
        String text = typed.strip();
        if (text.matches("(?i)unlimited|infinite|-1")) {
            return OptionalLong.empty();
        }
        Matcher parts = LIMIT.matcher(text);
        if (!parts.matches()) {
            throw Refusal.malformed(
                    Excerpt.of(typed) + " is not a time limit; write minutes, HOURS:MM:SS or DAYS-HH:MM:SS");
        }
        String[] fields = parts.group(2).split(":", -1);
        long unit = parts.group(1) != null || fields.length == 3 ? HOUR : MINUTE;
        long seconds = parts.group(1) == null ? 0 : DAY * Long.parseLong(parts.group(1));
        for (String field : fields) {
            seconds += unit * Long.parseLong(field);
            unit /= 60;
        }
        if (seconds > Walltime.LONGEST) {
            throw Refusal.limit("a time limit is 100 years at most; give 0 for the longest that is allowed");
        }
        return seconds == 0 ? OptionalLong.empty() : OptionalLong.of((seconds + MINUTE - 1) / MINUTE * MINUTE);
    }

    /** A time of day alone is today's. */
    public static long date(String typed, ZoneId zone, long now) {
        String text = typed.strip().toLowerCase(Locale.ROOT);
        LocalDate today = LocalDate.ofInstant(Instant.ofEpochSecond(now), zone);
        Matcher relative = FROM_NOW.matcher(text);
        if (relative.matches()) {
            long seconds = Long.parseLong(relative.group(1))
                    * (relative.group(2) == null
                            ? 1
                            : Objects.requireNonNull(UNITS.get(relative.group(2).charAt(0))));
            return now + Math.max(-now, Math.min(Walltime.LONGEST, seconds));
        }
        Matcher american = AMERICAN.matcher(text);
        if (american.matches()) {
            text = (american.group(3) == null ? Integer.toString(today.getYear()) : "20" + american.group(3)) + "-"
                    + american.group(1) + "-" + american.group(2) + " " + Absence.orEmpty(american.group(4));
        }
        return Dates.parse(
                switch (text) {
                    case "midnight" -> "0:00";
                    case "noon" -> "12:00";
                    case "tomorrow" -> today.plusDays(1).toString();
                    default -> text;
                },
                zone,
                now);
    }

    /** The same, but a time of day that has passed is tomorrow's. */
    public static long futureDate(String typed, ZoneId zone, long now) {
        long time = date(typed, zone, now);
        return time < now && typed.strip().matches("(?i)[\\d:]+|midnight|noon")
                ? Instant.ofEpochSecond(time).atZone(zone).plusDays(1).toEpochSecond()
                : time;
    }

    /** As squeue has it: {@code 0:01}, {@code 1:30:00} or {@code 1-02:00:00}. */
    public static String brief(long seconds) {
        return seconds >= DAY ? clock(seconds) : clock(seconds).replaceFirst("^(00:)?0?", "");
    }

    /** As sacct and scontrol have it: {@code 01:30:00}. */
    public static String clock(long seconds) {
        return (seconds >= DAY ? seconds / DAY + "-" : "")
                + DateTimeFormatter.ISO_LOCAL_TIME.format(LocalTime.ofSecondOfDay(seconds % DAY));
    }

    public static String stamp(@Nullable Long time, ZoneId zone, String ifUnknown) {
        return time == null
                ? ifUnknown
                : STAMP.format(Instant.ofEpochSecond(time).atZone(zone));
    }
}
