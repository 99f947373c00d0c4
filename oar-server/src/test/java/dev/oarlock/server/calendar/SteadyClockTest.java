package dev.oarlock.server.calendar;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SteadyClockTest {
    private static final long DAY = 86_400_000;
    private static final long START = 1_800_000_000_000L;

    private long uptime = 5000;
    private long error;
    private final SteadyClock clock = new SteadyClock(() -> Instant.ofEpochMilli(START + uptime + error), () -> uptime);

    @ParameterizedTest
    @ValueSource(longs = {DAY, -DAY})
    void aJumpThatComesBackIsNeverSeen(long jump) {
        error = jump;
        assertThat(after(10_000)).isEqualTo(START + uptime);
        error = 0;
        assertThat(after(400_000)).isEqualTo(START + uptime);
        error = jump;
        assertThat(after(1000)).as("a second jump is doubted afresh").isEqualTo(START + uptime);
    }

    @Test
    void aJumpThatLastsIsFollowed() {
        error = DAY;
        after(1000);
        assertThat(after(299_000)).isEqualTo(START + uptime);
        assertThat(after(1000)).isEqualTo(START + uptime + DAY);
    }

    @Test
    void aSmallCorrectionAndALongSleepAreFollowedAtOnce() {
        error = 30_000;
        assertThat(after(DAY)).isEqualTo(START + uptime + error);
    }

    private long after(long millis) {
        uptime += millis;
        return clock.millis();
    }
}
