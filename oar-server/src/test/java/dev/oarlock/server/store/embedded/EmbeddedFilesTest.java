package dev.oarlock.server.store.embedded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oarlock.core.cluster.Amounts;
import dev.oarlock.core.workload.Account;
import dev.oarlock.core.workload.Usage;
import dev.oarlock.server.rig.Rig;
import dev.oarlock.server.state.ChangedRows;
import dev.oarlock.server.state.State;
import dev.oarlock.server.store.Database;
import dev.oarlock.server.store.DatabaseHealth;
import dev.oarlock.server.store.Store;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Cuts the power under the embedded database, in simulation, and damages its files. */
class EmbeddedFilesTest {
    private static final int BLOCK = 4096;
    private static final int CUTS = 12;

    private final Random random = new Random(1);

    @TempDir
    Path live;

    @TempDir
    Path images;

    /** No server has taken the database over, so there are no checkpoints but the test's. */
    @Test
    void whateverPartOfH2sWritesReachesTheDiskNoCommitIsLost() throws IOException {
        int overwrites = 0;
        try (Database database = Database.open(live, "");
                Store store = new Store(database, 0)) {
            store.readAll();
            for (int cut = 0; cut < CUTS; cut++) {
                commit(store, 5);
                database.writeDurably(handle -> handle.execute("SET RETENTION_TIME 0"));
                byte[] synced = Files.readAllBytes(Database.embeddedFile(live));
                for (int write = 0; write < 4; write++) {
                    commit(store, 5);
                    database.read(handle -> handle.execute("CHECKPOINT SYNC"));
                }
                Path image = copy();
                overwrites += tear(Database.embeddedFile(image), synced);

                assertThat(recovered(image)).as("cut %d", cut).isEqualTo(store.state());
            }
        }
        assertThat(overwrites)
                .as("blocks of old data that a cut left half written over")
                .isGreaterThan(5 * CUTS);
    }

    @Test
    void aTornLastCommitIsDroppedAndOneThatIsMissingBeforeAnotherIsDamage() throws IOException {
        try (Database database = Database.open(live, "");
                Store store = new Store(database, 0)) {
            store.readAll();
            commit(store, 2);
            State beforeTheLast = store.state();
            commit(store, 1);
            long length = Files.size(live.resolve("oarlock.redo1"));
            Path torn = copy();
            zero(torn.resolve("oarlock.redo1"), length - 10, 10);
            Path holed = copy();
            zero(holed.resolve("oarlock.redo1"), length / 2, 10);

            assertThat(recovered(torn)).isEqualTo(beforeTheLast);
            assertThatThrownBy(() -> recovered(holed)).isInstanceOf(DamagedDatabase.class);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"emptied", "removed", "cut short", "zeroed", "put back"})
    void damageIsNoticedAndARestoreMovesItAside(String damage) throws IOException {
        Path file = Database.embeddedFile(live);
        Database.open(live, "").close();
        Path older = copy();
        try (Rig rig = Rig.of(live, 1, 1, 0)) {
            rig.submit("core=1", "true");
        }
        assertThat(Database.setAsideIfDamaged(live, 0)).isEmpty();

        byte[] sound = Files.readAllBytes(file);
        switch (damage) {
            case "emptied" -> Files.write(file, new byte[0]);
            case "removed" -> Files.delete(file);
            case "cut short" -> Files.write(file, Arrays.copyOf(sound, sound.length - BLOCK));
            case "zeroed" -> zero(file, sound.length - BLOCK, BLOCK);
            default -> Files.copy(Database.embeddedFile(older), file, StandardCopyOption.REPLACE_EXISTING);
        }

        assertThatThrownBy(() -> {
                    try (Database database = Database.open(live, "")) {
                        database.takeOver();
                    }
                })
                .hasMessageContaining("oar restore");
        assertThat(Database.setAsideIfDamaged(live, 0)).isPresent();
        assertThat(file).doesNotExist();
    }

    @Test
    void anOpenDatabaseNoticesAZeroedBlock() throws IOException {
        try (Database database = Database.open(live, "")) {
            new DatabaseHealth(database).check();
            Path file = Database.embeddedFile(live);
            zero(file, Files.size(file) - BLOCK, BLOCK);

            assertThatThrownBy(() -> new DatabaseHealth(database).check()).hasMessageContaining("oar restore");
        }
    }

    /** Each changes rows that others have written, which leaves H2 dead chunks to write over. */
    private void commit(Store store, int times) {
        for (int time = 0; time < times; time++) {
            ChangedRows rows = new ChangedRows();
            for (int user = 0; user < 300; user++) {
                rows.add(
                        new Account("user" + user, "default"),
                        Usage.NONE.plus(new Amounts(1 + random.nextInt(1000), 0, 0), 0, 10, 1000));
            }
            store.write(rows, store.state());
            store.commit();
            store.readChanges(rows);
        }
    }

    private static State recovered(Path directory) {
        try (Database database = Database.open(directory, "");
                Store store = new Store(database, 0)) {
            store.readAll();
            return store.state();
        }
    }

    private Path copy() throws IOException {
        Path image = Files.createTempDirectory(images, "image");
        for (File file : live.toFile().listFiles(File::isFile)) {
            Files.copy(file.toPath(), image.resolve(file.getName()));
        }
        return image;
    }

    /** Keeps some of the blocks that were overwritten since the sync, and a part of what was appended. Returns how many it lost. */
    private int tear(Path file, byte[] synced) throws IOException {
        byte[] written = Files.readAllBytes(file);
        byte[] image = Arrays.copyOf(written, random.nextInt(synced.length, written.length + 1));
        int lost = 0;
        for (int at = 0; at < synced.length; at += BLOCK) {
            if (!Arrays.equals(synced, at, at + BLOCK, image, at, at + BLOCK) && random.nextBoolean()) {
                System.arraycopy(synced, at, image, at, BLOCK);
                lost++;
            }
        }
        Files.write(file, image);
        return lost;
    }

    private static void zero(Path file, long position, int length) throws IOException {
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
            channel.write(ByteBuffer.allocate(length), position);
        }
    }
}
