package dev.oarlock.server.calendar;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.text.ParseException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.quartz.CronExpression;

class RoutinesTest {
    private final Routines routines = new Routines();
    private final List<String> ran = new CopyOnWriteArrayList<>();

    @AfterEach
    void stop() {
        routines.close();
    }

    @Test
    void aRoutineThatFailsRunsAgain() {
        routines.every("flaky", Duration.ofMillis(20), () -> {
            if (ran.add("flaky") && ran.size() == 1) {
                throw new IllegalStateException("as the test intends");
            }
        });
        routines.start();
        await().until(() -> ran.size() > 1);
    }

    @Test
    void aNameHasOneRoutineUntilItIsCancelled() throws ParseException {
        routines.at("replaced", Instant.EPOCH, () -> ran.add("old"));
        routines.at("replaced", Instant.EPOCH, () -> ran.add("new"));
        routines.at("cancelled", Instant.EPOCH, () -> ran.add("cancelled"));
        routines.cancel("cancelled");
        routines.cron("each second", new CronExpression("* * * * * ?"), () -> ran.add("cron"));
        routines.start();
        await().until(() -> ran.containsAll(List.of("new", "cron")));
        assertThat(ran).doesNotContain("old", "cancelled");
    }

    @Test
    void aRoutineThatWasSetWhileTheClockWasAheadDoesNotWaitForThatTime() {
        try (Routines calendar = new Routines()) {
            CompletableFuture<Boolean> ran = new CompletableFuture<>();
            calendar.start();
            calendar.at("later", Instant.now().plusSeconds(3600), () -> ran.complete(true));

            calendar.followClockBack(Instant.now().minusSeconds(86_400));

            assertThat(ran).succeedsWithin(Duration.ofMinutes(1));
        }
    }
}
