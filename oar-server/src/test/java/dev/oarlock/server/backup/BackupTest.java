package dev.oarlock.server.backup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oarlock.core.cluster.ClusterFile;
import dev.oarlock.core.job.JobState;
import dev.oarlock.server.config.BackupSettings;
import dev.oarlock.server.config.Settings;
import dev.oarlock.server.results.BackupManifest;
import dev.oarlock.server.rig.Backend;
import dev.oarlock.server.rig.Rig;
import dev.oarlock.server.store.Database;
import dev.oarlock.server.store.backup.BackupWriter;
import dev.oarlock.server.store.backup.Restore;
import dev.oarlock.server.store.backup.RestoreSafeguards;
import dev.oarlock.server.view.JobView;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class BackupTest {
    private static final String ODD = "it's \"odd\" \\ é 😀\n\t";

    @TempDir
    Path folder;

    @TempDir
    Path elsewhere;

    @ParameterizedTest(name = "{0} to {1}")
    @CsvSource({"H2, H2", "H2, MARIADB", "MARIADB, H2"})
    void everyTableComesBackAndWaitingJobsRun(Backend from, Backend to) throws IOException {
        String target = to.setting();
        Path file = folder.resolve("backup.zip");
        long waiting;
        try (Rig rig = new Rig(folder, from.setting(), ClusterFile.uniform(2, 4, 1))) {
            rig.submit("gpu=0.25", "sleep 7");
            rig.advance(10);
            waiting = rig.submit(Rig.job("host=2", "sleep 5").name(ODD).held(true));
            BackupManifest manifest = BackupWriter.write(rig.database(), file, rig.now());
            try (Database restored = Database.connect(
                    elsewhere, Settings.personal(elsewhere, target).database())) {
                Restore.copy(restored, file, rig.now());

                for (BackupManifest.Contents table : manifest.tables()) {
                    // The first has a new epoch, and the forecaster may since have written the second.
                    if (!List.of("leader", "prediction").contains(table.table())) {
                        assertThat(rows(restored, table.table()))
                                .as(table.table())
                                .containsExactlyInAnyOrderElementsOf(rows(rig.database(), table.table()));
                    }
                }
            }
        }
        try (Rig rig = new Rig(elsewhere, target, ClusterFile.uniform(2, 4, 1))) {
            assertThat(rig.stored(waiting).spec().name()).isEqualTo(ODD);
            rig.get(rig.service().control().resume(Rig.ANN, List.of(waiting)));
            rig.advance(10);
            assertThat(rig.state(waiting)).isEqualTo(JobState.TERMINATED);
            assertThat(rig.submit("core=1", "true")).isEqualTo(waiting + 1);
        }
    }

    @ParameterizedTest
    @EnumSource(Backend.class)
    void tablesAgreeWithEachOtherWhileJobsArrive(Backend backend) throws IOException {
        try (Rig rig = new Rig(folder, backend.setting(), ClusterFile.uniform(1, 1, 0))) {
            CompletableFuture<?> arrivals = CompletableFuture.runAsync(() -> {
                for (int job = 0; job < 60; job++) {
                    rig.submit(Rig.job("core=1", "true").held(true));
                }
            });
            do {
                Map<String, Long> rows =
                        BackupWriter.write(rig.database(), folder.resolve("b.zip"), 0).tables().stream()
                                .collect(Collectors.toMap(
                                        BackupManifest.Contents::table, BackupManifest.Contents::rows));
                assertThat(rows.get("job")).isEqualTo(rows.get("spec")).isEqualTo(rows.get("spec_request"));
            } while (!arrivals.isDone());
            arrivals.join();
        }
    }

    @Test
    void aBadBackupIsRefusedAndNothingIsWrittenOver() throws IOException {
        Path file = folder.resolve("backup.zip");
        try (Rig rig = Rig.of(folder, 1, 1, 0);
                Database target = Database.connect(elsewhere, "")) {
            rig.submit(Rig.job("core=1", "true").name("before"));
            String schema = BackupWriter.write(rig.database(), file, 0).schema();

            assertThatThrownBy(() -> Restore.copy(rig.database(), file, 0)).hasMessageContaining("has been in use");
            assertThatThrownBy(() -> Restore.copy(target, Files.writeString(folder.resolve("text"), "no"), 0))
                    .hasMessageContaining("no backup");
            Path later = edited(file, BackupManifest.ENTRY, "\"schema\" : \"" + schema, "\"schema\" : \"999");
            assertThatThrownBy(() -> Restore.copy(target, later, 0)).hasMessageContaining("later release");
            assertThatThrownBy(() -> Restore.copy(target, edited(file, "spec.jsonl", "before", "after"), 0))
                    .hasMessageContaining("the table spec does not read back");
            assertThatThrownBy(() -> target.takeOver()).hasMessageContaining("did not finish");

            Restore.copy(target, file, 1000);
            assertThat(target.takeOver()).isEqualTo(1001);
        }
    }

    @Test
    void oneIsTakenEachPeriodAndTheOldestGo() throws IOException {
        try (Rig rig = Rig.of(folder, 1, 1, 0)) {
            Backups backups = new Backups(
                    rig.database(), new BackupSettings(elsewhere, Duration.ofHours(1), 2), rig.controller());
            Path notOurs = Files.writeString(elsewhere.resolve("notes.txt"), "");
            Set<String> ever = new TreeSet<>();
            for (int look = 0; look < 7; look++) {
                backups.takeIfDue();
                ever.addAll(List.of(elsewhere.toFile().list((parent, name) -> name.endsWith(".zip"))));
                rig.clock.set(rig.now() + 1800);
            }

            assertThat(ever).hasSize(4);
            assertThat(elsewhere.toFile().list())
                    .containsExactlyInAnyOrder(
                            List.copyOf(ever).get(2),
                            List.copyOf(ever).get(3),
                            notOurs.getFileName().toString());
        }
    }

    @Test
    void theBackupsOfASiteThatStartedAfreshDoNotPushOutThoseOfTheOneBefore(@TempDir Path afresh, @TempDir Path kept)
            throws IOException {
        BackupSettings settings = new BackupSettings(kept, Duration.ofHours(1), 1);
        try (Rig before = Rig.of(folder, 1, 1, 0);
                Rig after = Rig.of(afresh, 1, 1, 0)) {
            before.submit("core=1", "true");
            Path good = before.get(new Backups(before.database(), settings, before.controller()).take(Rig.ADMIN))
                    .file();
            Backups doubtful = new Backups(after.database(), settings, after.controller());
            for (int day = 0; day < 3; day++) {
                after.clock.set(after.now() + 86_400);
                doubtful.takeIfDue();
            }

            assertThat(kept.toFile().list())
                    .hasSize(2)
                    .contains(good.getFileName().toString());
        }
    }

    @Test
    void aRestoreHoldsWhatWaitedOnMariaDbToo() throws IOException {
        String target = Backend.MARIADB.setting();
        Path file = folder.resolve("backup.zip");
        long soon;
        try (Rig rig = Rig.of(folder, 1, 1, 0)) {
            rig.submit("core=1,walltime=0:1", "sleep 9");
            rig.submit("core=1", "true");
            soon = rig.now() + 100;
            rig.submit(Rig.job("core=1,walltime=0:1", "true").reservedFor(soon));
            rig.submit(Rig.job("core=1,walltime=0:1", "true").reservedFor(soon + 1000));
            BackupWriter.write(rig.database(), file, rig.now());
        }
        try (Database database =
                Database.connect(elsewhere, Settings.personal(elsewhere, target).database())) {
            assertThat(Restore.recover(database, file, soon + 1).safeguards())
                    .isEqualTo(new RestoreSafeguards.Summary(2_000_001, 2, 1));
        }
        try (Rig rig = new Rig(elsewhere, target, ClusterFile.uniform(1, 1, 0))) {
            assertThat(rig.stored(1).requireEnding().message()).contains("no longer knows how");
            assertThat(Stream.of(2, 3, 4).map(id -> rig.state(id)))
                    .containsExactly(JobState.HOLD, JobState.ERROR, JobState.WAITING);
            assertThat(rig.nodes.started()).isEmpty();
            assertThat(rig.service().jobs().heldByRestore())
                    .extracting(JobView::id)
                    .containsExactly(2L);
            rig.nodes.cut("node1");
            rig.settle();
            assertThatThrownBy(() -> rig.service().jobs().heldByRestore()).hasMessageContaining("have not said");
        }
    }

    private Path edited(Path file, String entry, String from, String to) throws IOException {
        Path copy = Files.copy(file, folder.resolve("edited.zip"), StandardCopyOption.REPLACE_EXISTING);
        try (FileSystem zip = FileSystems.newFileSystem(copy)) {
            Files.writeString(
                    zip.getPath(entry), Files.readString(zip.getPath(entry)).replace(from, to));
        }
        return copy;
    }

    private static List<String> rows(Database database, String table) {
        return database.jdbi()
                .withHandle(handle -> handle.select("SELECT * FROM " + table)
                        .mapToMap()
                        .map(Object::toString)
                        .list());
    }
}
