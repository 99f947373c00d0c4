package dev.oarlock.core.workload;

import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;

/**
 * A weight in fair share that takes the place of the usual one for a while.
 *
 * @param kind {@code user} or {@code project}
 * @param lastDay as {@code 2031-03-07}
 */
public record Boost(String kind, String name, int weight, String lastDay) {
    public boolean holdsAt(long time, ZoneId zone) {
        return !LocalDate.ofInstant(Instant.ofEpochSecond(time), zone).isAfter(LocalDate.parse(lastDay));
    }
}
