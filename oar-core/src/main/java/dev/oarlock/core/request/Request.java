package dev.oarlock.core.request;

import dev.oarlock.core.filter.Filter;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * One alternative of a job: groups that are all allocated and never share a resource. As typed it may lack groups or a
 * walltime; once admitted it has both.
 *
 * @param walltime in seconds, or {@link #NO_WALLTIME}
 */
public record Request(List<Group> groups, long walltime) {
    public static final long NO_WALLTIME = 0;

    public Request {
        groups = List.copyOf(groups);
    }

    /** Reads one {@code -l} value, within the limits on typed text. Names stay as they were typed, in lower case. */
    public static Request parse(String typed, Consumer<String> notices) {
        return RequestParser.typed(typed, notices);
    }

    /** Reads back {@link #text}. */
    public static Request stored(String text) {
        return RequestParser.stored(text);
    }

    public boolean hasWalltime() {
        return walltime != NO_WALLTIME;
    }

    public Request withWalltime(long seconds) {
        return new Request(groups, seconds);
    }

    /** The canonical text, which {@link #stored} turns back into an equal request. */
    public String text() {
        String resources = groups.stream().map(Group::text).collect(Collectors.joining("+"));
        return hasWalltime()
                ? resources + (groups.isEmpty() ? "" : ",") + "walltime=" + Walltime.text(walltime)
                : resources;
    }

    /** The same request on fewer hosts. */
    public Request where(Filter condition) {
        return new Request(groups.stream().map(group -> group.where(condition)).toList(), walltime);
    }
}
