package dev.oarlock.server.rig;

import java.time.Instant;
import java.time.InstantSource;
import java.util.concurrent.atomic.AtomicLong;

/** A clock that moves only when told. */
public final class FakeClock implements InstantSource {
    /** 2031-03-01 00:00:00 UTC. */
    public static final long START = 1_930_089_600L;

    private final AtomicLong seconds = new AtomicLong(START);

    @Override
    public Instant instant() {
        return Instant.ofEpochSecond(seconds.get());
    }

    public long now() {
        return seconds.get();
    }

    public void set(long time) {
        seconds.set(time);
    }
}
