package dev.oarlock.server.results;

import java.util.List;
import java.util.stream.Collectors;

/** How many of an array's jobs stand how, each by its latest try. Those that failed are among those that ended, and include those deleted. */
public record ArrayCounts(long ended, long failed, long deleted, long running, long waiting, long held) {
    /** Such as "45 succeeded, 5 failed". */
    public String text() {
        List<String> parts = List.of(
                (ended - failed) + " succeeded",
                (failed - deleted) + " failed",
                deleted + " deleted",
                running + " running",
                waiting + " waiting",
                held + " on hold");
        return parts.stream().filter(part -> !part.startsWith("0 ")).collect(Collectors.joining(", "));
    }
}
