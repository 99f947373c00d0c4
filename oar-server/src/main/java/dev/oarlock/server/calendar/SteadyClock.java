package dev.oarlock.server.calendar;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.FileReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.time.InstantSource;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The wall clock, except that a jump is believed only once it has lasted for five minutes. Ending reservations and expiring jobs cannot be undone, so a clock that is wrong for a moment must not do either.
 */
public final class SteadyClock implements InstantSource {
    private static final Logger LOG = LoggerFactory.getLogger(SteadyClock.class);
    private static final long JUMP_MILLIS = 60_000;
    private static final long DOUBT_MILLIS = 300_000;
    private static final long TRUSTED_STEP_MILLIS = 5000;

    private final InstantSource wall;
    private final LongSupplier uptimeMillis;
    private long bootedAt;
    private long lastCompared;
    private @Nullable Long doubtedSince;

    SteadyClock(InstantSource wall, LongSupplier uptimeMillis) {
        this.wall = wall;
        this.uptimeMillis = uptimeMillis;
        this.lastCompared = wall.millis();
        this.bootedAt = lastCompared - uptimeMillis.getAsLong();
    }

    /** Unlike the JVM's monotonic clock, the kernel's uptime goes on while a workstation sleeps. */
    public static SteadyClock system() {
        return new SteadyClock(InstantSource.system(), () -> {
            try (BufferedReader uptime = new BufferedReader(new FileReader("/proc/uptime", UTF_8))) {
                return Math.round(1000
                        * Double.parseDouble(String.valueOf(uptime.readLine()).split(" ", 2)[0]));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }

    @Override
    public Instant instant() {
        return Instant.ofEpochMilli(millis());
    }

    @Override
    public synchronized long millis() {
        long now = wall.millis();
        if (doubtedSince == null && Math.abs(now - lastCompared) < TRUSTED_STEP_MILLIS) {
            return now;
        }
        long uptime = uptimeMillis.getAsLong();
        long jump = now - uptime - bootedAt;
        if (Math.abs(jump) < JUMP_MILLIS || (doubtedSince != null && uptime - doubtedSince >= DOUBT_MILLIS)) {
            bootedAt = now - uptime;
            lastCompared = now;
            doubtedSince = null;
        } else if (doubtedSince == null) {
            LOG.warn(
                    "The clock has jumped by {} s. The server follows it in five minutes, unless it comes back",
                    jump / 1000);
            doubtedSince = uptime;
        }
        return bootedAt + uptime;
    }
}
