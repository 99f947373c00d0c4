package dev.oarlock.server.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.oarlock.server.rig.MariaDb;
import dev.oarlock.server.state.ChangedRows;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jdbi.v3.core.JdbiException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LeaseTest {
    private final String url = MariaDb.newDatabase();

    @TempDir
    Path folder;

    @Test
    void aStandbyWaitsForTheLeaderToLeave() throws Exception {
        try (Database second = Database.connect(folder, url)) {
            CompletableFuture<Lease> standby;
            try (Database first = Database.connect(folder, url);
                    Lease unused = Lease.acquire(first)) {
                standby = standBy(second);
                await().until(() -> beats(first) >= 2);
                assertThat(standby).isNotDone();
            }
            standby.get(1, TimeUnit.MINUTES).close();
        }
    }

    @Test
    void aLeaderThatFreezesInsideATransactionIsReplacedAndCommitsNothing() throws Exception {
        try (Database first = Database.connect(folder, url);
                Database second = Database.connect(folder, url)) {
            Lease.acquire(first).close();
            long epoch = first.takeOver();
            Store frozen = new Store(first, epoch);
            frozen.readAll();
            frozen.write(new ChangedRows(), frozen.state());

            try (Lease unused = standBy(second).get(1, TimeUnit.MINUTES)) {
                assertThatThrownBy(frozen::commit).isInstanceOf(JdbiException.class);
                await().ignoreExceptions().until(() -> beats(first) > 0);
                try (Store again = new Store(first, epoch)) {
                    again.readAll();
                    assertThatThrownBy(() -> again.write(new ChangedRows(), again.state()))
                            .isInstanceOf(Store.Deposed.class);
                }
            }
        }
    }

    @Test
    void aLeaderLearnsThatItHasBeenReplaced() throws Exception {
        try (Database database = Database.connect(folder, url);
                Lease lease = Lease.acquire(database)) {
            database.jdbi().useHandle(handle -> handle.execute("UPDATE lease SET holder = 'another'"));

            assertThat(lease.lost()).succeedsWithin(Duration.ofMinutes(1));
        }
    }

    private static CompletableFuture<Lease> standBy(Database database) {
        return CompletableFuture.supplyAsync(() -> {
            try {
                return Lease.acquire(database);
            } catch (InterruptedException e) {
                throw new IllegalStateException(e);
            }
        });
    }

    private static long beats(Database database) {
        return database.jdbi()
                .withHandle(handle -> handle.select("SELECT beats FROM lease")
                        .mapTo(Long.class)
                        .one());
    }
}
