package dev.oarlock.server.calendar;

import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import java.text.ParseException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TimeZone;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.quartz.CronExpression;

/**
 * The times that a cron expression gives in a time zone. Quartz by itself drops a time that the clocks skip, and an
 * hour of those that they repeat. So it is asked only about the wall clock, and its answers are placed as cron places
 * them: a fixed time comes once on every day that it names, and what comes every hour carries on through the change.
 */
public final class Cron {
    public static final long NEVER = Long.MAX_VALUE;

    private static final int LONGEST = 1000;
    private static final Map<String, String> NICKNAMES = Map.of(
            "@HOURLY", "0 * * * *",
            "@DAILY", "0 0 * * *",
            "@MIDNIGHT", "0 0 * * *",
            "@WEEKLY", "0 0 * * 0",
            "@MONTHLY", "0 0 1 * *",
            "@YEARLY", "0 0 1 1 *",
            "@ANNUALLY", "0 0 1 1 *");
    private static final List<String> DAYS = List.of("SUN MON TUE WED THU FRI SAT".split(" "));
    private static final List<String> MONTHS = List.of("JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC".split(" "));
    private static final Pattern WEEKDAY = Pattern.compile("(?<![/#\\d])\\d+");

    /** Two if it names both days of the month and days of the week, either of which will do. */
    private final List<CronExpression> expressions;

    private final boolean everyHour;
    private final ZoneId zone;

    private Cron(List<CronExpression> expressions, boolean everyHour, ZoneId zone) {
        this.expressions = expressions;
        this.everyHour = everyHour;
        this.zone = zone;
    }

    /** Reads crontab's five fields or a nickname such as {@code @daily}, or Quartz's six or seven fields. */
    public static Cron parse(String typed, ZoneId zone) {
        String text = typed.strip().toUpperCase(Locale.ROOT);
        List<String> fields = List.of(NICKNAMES.getOrDefault(text, text).split("\\s+"));
        if (fields.size() < 5 || fields.size() > 7 || text.length() > LONGEST) {
            throw unreadable(typed, "it must have five fields");
        }
        if (text.matches(".*/0+\\b.*")) {
            throw unreadable(typed, "a step cannot be 0");
        }
        boolean crontab = fields.size() == 5;
        // Quartz ignores a step after names, but not after numbers.
        fields = new ArrayList<>(fields);
        fields.set(crontab ? 3 : 4, numbered(fields.get(crontab ? 3 : 4), MONTHS, 1));
        fields.set(crontab ? 4 : 5, numbered(fields.get(crontab ? 4 : 5), DAYS, crontab ? 0 : 1));
        if (!crontab && !fields.get(0).matches("\\d{1,2}")) {
            throw unreadable(typed, "a sixth field makes the first one the second, which must be one number");
        }
        List<CronExpression> expressions = new ArrayList<>();
        try {
            for (String quartz : crontab ? translated(fields, typed) : List.of(String.join(" ", fields))) {
                CronExpression expression = new CronExpression(quartz);
                expression.setTimeZone(TimeZone.getTimeZone(ZoneOffset.UTC));
                expressions.add(expression);
            }
        } catch (ParseException wrong) {
            throw unreadable(typed, String.valueOf(wrong.getMessage()).replaceAll("\\.$", ""));
        }
        return new Cron(expressions, fields.get(crontab ? 1 : 2).startsWith("*"), zone);
    }

    private static String numbered(String field, List<String> names, int first) {
        return Pattern.compile("\\b(" + String.join("|", names) + ")\\b")
                .matcher(field)
                .replaceAll(name -> Integer.toString(first + names.indexOf(name.group())));
    }

    private static List<String> translated(List<String> fields, String typed) {
        String time = "0 " + fields.get(0) + " " + fields.get(1) + " ";
        String days = fields.get(2);
        String months = " " + fields.get(3) + " ";
        // Crontab's Sunday is 0 or 7, and Quartz's is 1.
        String weekdays = WEEKDAY.matcher(fields.get(4).replace("0-7", "0-6")).replaceAll(day -> {
            if (!day.group().matches("0?[0-7]")) {
                throw unreadable(typed, "a day of the week is 0 to 7, or MON to SUN");
            }
            return Integer.toString(Integer.parseInt(day.group()) % 7 + 1);
        });
        String byDate = time + days + months + "?";
        String byWeekday = time + "?" + months + weekdays;
        return weekdays.matches("[*?]")
                ? List.of(byDate)
                : days.matches("[*?]") ? List.of(byWeekday) : List.of(byDate, byWeekday);
    }

    private static Refusal unreadable(String typed, String cause) {
        return Refusal.malformed(Excerpt.of(typed) + " is not a cron expression: " + cause
                + "; write MINUTE HOUR DAY MONTH WEEKDAY, as in '30 2 * * MON-FRI'");
    }

    /** The first time after this one, or {@link #NEVER}. */
    public long next(long after) {
        return everyHour ? nextByElapsedTime(after + 1) : nextByWallClock(after);
    }

    private long nextByElapsedTime(long from) {
        long offset = offset(from);
        long wall = nextOnWall(from + offset - 1);
        if (wall == NEVER) {
            return NEVER;
        }
        ZoneOffsetTransition change = zone.getRules().nextTransition(Instant.ofEpochSecond(from));
        return change == null || wall - offset < change.toEpochSecond()
                ? wall - offset
                : nextByElapsedTime(change.toEpochSecond());
    }

    private long nextByWallClock(long after) {
        for (long wall = nextOnWall(after + offset(after)); wall != NEVER; wall = nextOnWall(wall)) {
            LocalDateTime local = LocalDateTime.ofEpochSecond(wall, 0, ZoneOffset.UTC);
            ZoneOffsetTransition change = zone.getRules().getTransition(local);
            long time = change != null && change.isGap()
                    ? change.toEpochSecond()
                    : local.atZone(zone).toEpochSecond();
            if (time > after) {
                return time;
            }
        }
        return NEVER;
    }

    @SuppressWarnings("JavaUtilDate") // Quartz has no other.
    private long nextOnWall(long wall) {
        return expressions.stream()
                .flatMap(expression -> Stream.ofNullable(expression.getNextValidTimeAfter(new Date(wall * 1000))))
                .mapToLong(date -> date.getTime() / 1000)
                .min()
                .orElse(NEVER);
    }

    private long offset(long time) {
        return zone.getRules().getOffset(Instant.ofEpochSecond(time)).getTotalSeconds();
    }
}
