package dev.oarlock.server.accounting;

import java.time.Instant;
import java.time.LocalDate;
import java.time.YearMonth;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;

/** A day or a month, from its first second up to the first of the next. */
record Window(boolean wholeMonth, long start, long end, String name) {
    /** The days and the months that a stretch of time touches. An instant touches one of each. */
    static List<Window> over(long start, long end, ZoneId zone) {
        List<Window> windows = new ArrayList<>();
        LocalDate first = LocalDate.ofInstant(Instant.ofEpochSecond(start), zone);
        LocalDate last = LocalDate.ofInstant(Instant.ofEpochSecond(Math.max(start, end - 1)), zone);
        for (LocalDate day = first; !day.isAfter(last); day = day.plusDays(1)) {
            windows.add(new Window(false, startOf(day, zone), startOf(day.plusDays(1), zone), day.toString()));
        }
        for (LocalDate day = first.withDayOfMonth(1); !day.isAfter(last); day = day.plusMonths(1)) {
            windows.add(new Window(
                    true,
                    startOf(day, zone),
                    startOf(day.plusMonths(1), zone),
                    YearMonth.from(day).toString()));
        }
        return windows;
    }

    private static long startOf(LocalDate day, ZoneId zone) {
        return day.atStartOfDay(zone).toEpochSecond();
    }

    long secondsOf(long from, long to) {
        return Math.max(0, Math.min(to, end) - Math.max(from, start));
    }
}
