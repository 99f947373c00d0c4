package dev.oarlock.server.store.accounting;

import java.util.Locale;

/** The columns of {@code usage_total} that jobs add to. */
enum UsageColumn {
    JOBS,
    WAIT_SECONDS,
    LONGEST_WAIT_SECONDS,
    CORE_SECONDS,
    GPU_MILLISECONDS,
    NESTED_GPU_MILLISECONDS,
    MEMORY_MB_SECONDS,
    ASKED_CORE_SECONDS,
    ASKED_GPU_MILLISECONDS,
    CPU_SECONDS,
    GPU_MEASURED_SECONDS,
    GPU_BUSY_SECONDS,
    GPU_IDLE_SECONDS,
    GPU_JOULES;

    String column() {
        return name().toLowerCase(Locale.ROOT);
    }

    Number combine(Number one, Number other) {
        if (this == LONGEST_WAIT_SECONDS) {
            return Math.max(one.longValue(), other.longValue());
        }
        if (one instanceof Long first && other instanceof Long second) {
            return first + second;
        }
        return one.doubleValue() + other.doubleValue();
    }

    /** The same as {@link #combine}, for a row that is already stored. */
    String assignment() {
        String column = column();
        return this == LONGEST_WAIT_SECONDS
                ? column + " = GREATEST(" + column + ", VALUES(" + column + "))"
                : column + " = " + column + " + VALUES(" + column + ")";
    }
}
