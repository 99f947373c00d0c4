package dev.oarlock.server.forecast;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Optional;
import org.junit.jupiter.api.Test;

class AllowanceTest {
    private long clock;
    private final TimeAllowance allowance = new TimeAllowance(() -> clock, 1000, 2);

    /** How long the work went on, in steps of a length. */
    private Optional<Long> workUntilStopped(long step) {
        return allowance.spend(lasts -> {
            long began = clock;
            while (lasts.getAsBoolean()) {
                clock += step;
            }
            return clock - began;
        });
    }

    @Test
    void savedTurnsRunOutAndComeBackWithTime() {
        assertThat(workUntilStopped(100)).contains(1000L);
        assertThat(workUntilStopped(100)).contains(1000L);
        assertThat(workUntilStopped(100)).isEmpty();
        clock += 20_000;
        assertThat(workUntilStopped(100)).contains(1000L);
    }

    @Test
    void workThatOverrunsItsTurnIsPaidForLater() {
        long worked = 0;
        while (clock < 10_000_000) {
            worked += workUntilStopped(5000).orElse(0L);
            clock += 100;
        }
        assertThat(worked).isBetween(450_000L, 550_000L);
    }
}
