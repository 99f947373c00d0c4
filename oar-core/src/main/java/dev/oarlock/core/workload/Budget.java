package dev.oarlock.core.workload;

import io.soabase.recordbuilder.core.RecordBuilder;
import java.math.BigDecimal;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.temporal.IsoFields;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The GPU-hours that some jobs may use in each period. A job pays into every budget that covers it, except one that
 * another overrides.
 *
 * @param user a selector of a {@link Scope}, like the project
 * @param per null for one period, from the first day to the last
 * @param firstDay as {@code 2031-03-07}, like the last
 * @param demotes whether jobs run as best effort once it is used up. If not, they wait
 */
@RecordBuilder
public record Budget(
        long id,
        String user,
        String project,
        double gpuHours,
        @Nullable Renewal per,
        @Nullable String firstDay,
        @Nullable String lastDay,
        boolean demotes)
        implements BudgetBuilder.With {
    /** Weeks begin on Monday, and the others with the calendar's. */
    public enum Renewal {
        WEEK,
        MONTH,
        QUARTER,
        YEAR
    }

    /** From its first second up to the first of the next. */
    public record Period(long start, long end) {
        public long secondsOf(long from, long to) {
            return Math.max(0, Math.min(to, end) - Math.max(from, start));
        }
    }

    public Scope scope() {
        return new Scope(user, project, Scope.ALL);
    }

    /** Empty at a time when it is not in force. */
    public Optional<Period> periodAt(long time, ZoneId zone) {
        LocalDate day = LocalDate.ofInstant(Instant.ofEpochSecond(time), zone);
        LocalDate first = per == null
                ? LocalDate.parse(Objects.requireNonNull(firstDay))
                : switch (per) {
                    case WEEK -> day.with(DayOfWeek.MONDAY);
                    case MONTH -> day.withDayOfMonth(1);
                    case QUARTER -> day.with(IsoFields.DAY_OF_QUARTER, 1);
                    case YEAR -> day.withDayOfYear(1);
                };
        LocalDate next = per == null
                ? LocalDate.parse(Objects.requireNonNull(lastDay)).plusDays(1)
                : switch (per) {
                    case WEEK -> first.plusWeeks(1);
                    case MONTH -> first.plusMonths(1);
                    case QUARTER -> first.plusMonths(3);
                    case YEAR -> first.plusYears(1);
                };
        return day.isBefore(first) || !day.isBefore(next)
                ? Optional.empty()
                : Optional.of(new Period(
                        first.atStartOfDay(zone).toEpochSecond(),
                        next.atStartOfDay(zone).toEpochSecond()));
    }

    /** Such as "500 GPU-hours a month". */
    public String text() {
        return BigDecimal.valueOf(gpuHours).stripTrailingZeros().toPlainString()
                + (gpuHours == 1 ? " GPU-hour " : " GPU-hours ")
                + (per == null
                        ? "from " + firstDay + " to " + lastDay
                        : "a " + per.name().toLowerCase(Locale.ROOT));
    }
}
