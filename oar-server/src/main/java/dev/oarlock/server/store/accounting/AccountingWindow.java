package dev.oarlock.server.store.accounting;

import java.time.Instant;
import java.time.LocalDate;
import java.time.YearMonth;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;

/** A day or a month, from its first second up to the first of the next. */
record AccountingWindow(boolean wholeMonth, long start, long end, String name) {
    /** The days and the months that a stretch of time touches. An instant touches one of each. */
    static List<AccountingWindow> over(long start, long end, ZoneId zone) {
        List<AccountingWindow> windows = new ArrayList<>();
        LocalDate first = LocalDate.ofInstant(Instant.ofEpochSecond(start), zone);
        LocalDate last = LocalDate.ofInstant(Instant.ofEpochSecond(Math.max(start, end - 1)), zone);
        for (LocalDate day = first; !day.isAfter(last); day = day.plusDays(1)) {
            windows.add(
                    new AccountingWindow(false, startOf(day, zone), startOf(day.plusDays(1), zone), day.toString()));
        }
        for (LocalDate day = first.withDayOfMonth(1); !day.isAfter(last); day = day.plusMonths(1)) {
            windows.add(new AccountingWindow(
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
