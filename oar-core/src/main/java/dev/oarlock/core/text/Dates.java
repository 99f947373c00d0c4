package dev.oarlock.core.text;

import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Dates as people type and read them, in their own time zone. Inside, a time is seconds since the epoch. */
public final class Dates {
    private static final String TIME = "(?<hour>\\d{1,2}):(?<minute>\\d{1,2})(?::(?<second>\\d{1,2})(?:\\.\\d+)?)?"
            + " *(?<offset>Z|UTC|[+-]\\d\\d(?::?\\d\\d)?)?";
    private static final Pattern TIME_ALONE = Pattern.compile(TIME);
    private static final Pattern DATE =
            Pattern.compile("(?<year>\\d{4})[-/](?<month>\\d{1,2})[-/](?<day>\\d{1,2})(?:(?:[T_]|\\s+)" + TIME + ")?");
    private static final Pattern AGO = Pattern.compile("(?i)(\\d{1,6}) *([mhd])");
    private static final DateTimeFormatter SHOWN = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT);

    private Dates() {}

    /** A start, and perhaps an end that lies after it. */
    public record Span(long start, OptionalLong end) {}

    /**
     * Reads {@code YYYY-MM-DD[ hh:mm[:ss]]} with any padding, a time alone (today), or {@code now}. An offset such as
     * {@code Z} or {@code +01:00} overrides the zone. A time that the clocks pass twice is the first of the two, and one
     * that they skip is refused.
     */
    public static long parse(String typed, ZoneId zone, long now) {
        String text = typed.strip().toUpperCase(Locale.ROOT);
        if (text.equals("NOW")) {
            return now;
        }
        if (text.equals("TODAY") || text.equals("YESTERDAY")) {
            return LocalDate.ofInstant(Instant.ofEpochSecond(now), zone)
                    .minusDays(text.equals("TODAY") ? 0 : 1)
                    .atStartOfDay(zone)
                    .toEpochSecond();
        }
        try {
            Matcher date = DATE.matcher(text);
            if (date.matches()) {
                LocalDate day = LocalDate.of(field(date, "year"), field(date, "month"), field(date, "day"));
                return date.group("hour") == null ? day.atStartOfDay(zone).toEpochSecond() : at(day, date, zone);
            }
            Matcher time = TIME_ALONE.matcher(text);
            if (time.matches()) {
                return at(LocalDate.ofInstant(Instant.ofEpochSecond(now), zone), time, zone);
            }
        } catch (DateTimeException outOfRange) {
            throw Refusal.malformed("there is no such date as " + Excerpt.of(typed) + "; write YYYY-MM-DD hh:mm:ss");
        }
        throw Refusal.malformed(Excerpt.of(typed) + " is not a date; write YYYY-MM-DD hh:mm:ss, with the year first");
    }

    /** The same, or so long ago as {@code 90m}, {@code 12h} or {@code 7d} says. */
    public static long parsePast(String typed, ZoneId zone, long now) {
        Matcher ago = AGO.matcher(typed.strip());
        return ago.matches()
                ? now
                        - Duration.parse(
                                        ago.group(2).equalsIgnoreCase("d")
                                                ? "P" + ago.group(1) + "D"
                                                : "PT" + ago.group(1) + ago.group(2))
                                .toSeconds()
                : parse(typed, zone, now);
    }

    /** Reads {@code START} or {@code START,END}. An end that is a time alone is on the day of the start. */
    public static Span parseSpan(String typed, ZoneId zone, long now) {
        int comma = typed.indexOf(',');
        if (comma < 0) {
            return new Span(parse(typed, zone, now), OptionalLong.empty());
        }
        long start = parse(typed.substring(0, comma), zone, now);
        String last = typed.substring(comma + 1).strip();
        long end = parse(last, zone, TIME_ALONE.matcher(last).matches() ? start : now);
        if (end <= start) {
            throw Refusal.malformed(
                    "the end, " + text(end, zone) + ", must come after the start, " + text(start, zone));
        }
        return new Span(start, OptionalLong.of(end));
    }

    /** OAR's spelling: {@code 2031-03-07 09:05:00}. */
    public static String text(long time, ZoneId zone) {
        return SHOWN.format(Instant.ofEpochSecond(time).atZone(zone));
    }

    private static long at(LocalDate day, Matcher time, ZoneId zone) {
        LocalDateTime local =
                day.atTime(LocalTime.of(field(time, "hour"), field(time, "minute"), field(time, "second")));
        String offset = time.group("offset");
        if (offset != null) {
            return local.toEpochSecond(offset.equals("UTC") ? ZoneOffset.UTC : ZoneOffset.of(offset));
        }
        if (zone.getRules().getValidOffsets(local).isEmpty()) {
            throw Refusal.malformed(SHOWN.format(local) + " does not exist in " + zone + ", where the clocks jump to "
                    + SHOWN.format(zone.getRules().getTransition(local).getDateTimeAfter()));
        }
        return local.atZone(zone).toEpochSecond();
    }

    private static int field(Matcher matched, String name) {
        String digits = matched.group(name);
        return digits == null ? 0 : Integer.parseInt(digits);
    }
}
