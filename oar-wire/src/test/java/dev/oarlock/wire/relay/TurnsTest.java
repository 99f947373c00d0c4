package dev.oarlock.wire.relay;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;

class TurnsTest {
    @Test
    void aFloodLeavesThreadsForOthersAndIsServedInTheEnd() throws Exception {
        CompletableFuture<Boolean> release = new CompletableFuture<>();
        CountDownLatch flood = new CountDownLatch(100);
        try (Turns turns = new Turns(4)) {
            for (int task = 0; task < 100; task++) {
                turns.of("flooder").execute(() -> {
                    release.join();
                    flood.countDown();
                });
            }

            assertThat(CompletableFuture.supplyAsync(flood::getCount, turns.of("other"))
                            .get(30, SECONDS))
                    .isEqualTo(100);

            release.complete(true);
            assertThat(flood.await(30, SECONDS)).isTrue();
        }
    }

    @Test
    void eachUserHasLimitsOfTheirOwn() {
        try (Turns turns = new Turns(4)) {
            assertThat(turns.of("flooder").hold(Turns.MOST_COMMANDS, 0)).isTrue();
            assertThat(turns.of("flooder").hold(1, 0)).isFalse();
            assertThat(turns.of("other").hold(1, Turns.MOST_BYTES)).isTrue();
            assertThat(turns.of("other").hold(0, 1)).isFalse();
            assertThat(turns.of("flooder").hold(-1, 0)).isTrue();
        }
    }
}
