package dev.oarlock.server.forecast;

import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.LongSupplier;

/** Rations optional work to a twentieth of the time that passes, however often it is asked for. Thread-safe. */
final class TimeAllowance {
    private static final int PASSED_PER_WORKED = 20;

    private final LongSupplier nanos;
    private final long turn;
    private final long most;
    private long saved;
    private long asOf;

    /**
     * @param turn the nanoseconds that one piece of work may take
     * @param turnsSaved how many such can be saved up, and then be taken in a row
     */
    TimeAllowance(LongSupplier nanos, long turn, int turnsSaved) {
        this.nanos = nanos;
        this.turn = turn;
        most = turn * turnsSaved;
        saved = most;
        asOf = nanos.getAsLong();
    }

    /** Empty if a whole turn has not been saved up. The work is given a test of whether its turn still lasts. */
    <T> Optional<T> spend(Function<BooleanSupplier, T> work) {
        if (!takeTurn()) {
            return Optional.empty();
        }
        long began = nanos.getAsLong();
        try {
            return Optional.of(work.apply(() -> nanos.getAsLong() - began < turn));
        } finally {
            add(turn - (nanos.getAsLong() - began));
        }
    }

    private synchronized boolean takeTurn() {
        add(0);
        boolean enough = saved >= turn;
        saved -= enough ? turn : 0;
        return enough;
    }

    private synchronized void add(long unused) {
        long now = nanos.getAsLong();
        saved = Math.min(most, saved + unused + (now - asOf) / PASSED_PER_WORKED);
        asOf = now;
    }
}
