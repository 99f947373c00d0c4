package dev.oarlock.wire.relay;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;

class FairExecutorTest {
    @Test
    void aFloodLeavesThreadsForOthersAndIsServedInTheEnd() throws Exception {
        CompletableFuture<Boolean> release = new CompletableFuture<>();
        CountDownLatch flood = new CountDownLatch(100);
        try (FairExecutor executor = new FairExecutor(4)) {
            for (int task = 0; task < 100; task++) {
                executor.of("flooder").execute(() -> {
                    release.join();
                    flood.countDown();
                });
            }

            assertThat(CompletableFuture.supplyAsync(flood::getCount, executor.of("other"))
                            .get(30, SECONDS))
                    .isEqualTo(100);

            release.complete(true);
            assertThat(flood.await(30, SECONDS)).isTrue();
        }
    }

    @Test
    void eachUserHasLimitsOfTheirOwn() {
        try (FairExecutor executor = new FairExecutor(4)) {
            assertThat(executor.of("flooder").hold(FairExecutor.MOST_COMMANDS, 0))
                    .isTrue();
            assertThat(executor.of("flooder").hold(1, 0)).isFalse();
            assertThat(executor.of("other").hold(1, FairExecutor.MOST_BYTES)).isTrue();
            assertThat(executor.of("other").hold(0, 1)).isFalse();
            assertThat(executor.of("flooder").hold(-1, 0)).isTrue();
        }
    }
}
