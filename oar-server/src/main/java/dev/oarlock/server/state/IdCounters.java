package dev.oarlock.server.state;

import java.util.Collections;
import java.util.List;

/**
 * The last id that was given out, for each kind of row. They are committed with the rows, so none is used twice.
 *
 * @param last in the order of {@link Kind}
 */
public record IdCounters(List<Long> last) {
    public static final IdCounters ZERO = new IdCounters(Collections.nCopies(Kind.values().length, 0L));

    public enum Kind {
        JOB,
        SPEC,
        RUN,
        /** Events, audit rows and promotions, so that their ids also give their order. */
        EVENT,
        NODE,
        POOL,
        CPU,
        RESOURCE,
        /** Quotas, maintenance windows and the other rows of {@link Rules}. */
        RULE
    }

    @SuppressWarnings("EnumOrdinal") // The place is never stored.
    public long last(Kind kind) {
        return last.get(kind.ordinal());
    }

    @SuppressWarnings("EnumOrdinal")
    public IdCounters plus(Kind kind, long count) {
        Long[] changed = last.toArray(new Long[0]);
        changed[kind.ordinal()] += count;
        return new IdCounters(List.of(changed));
    }
}
