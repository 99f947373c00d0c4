package dev.oarlock.server.service;

import static dev.oarlock.server.rig.Rig.ANN;
import static dev.oarlock.server.rig.Rig.BOB;
import static dev.oarlock.server.rig.Rig.job;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.oarlock.core.cluster.ClusterFile;
import dev.oarlock.core.job.JobState;
import dev.oarlock.core.request.Request;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.request.JobArray;
import dev.oarlock.server.request.JobRequest;
import dev.oarlock.server.request.JobRequestBuilder;
import dev.oarlock.server.rig.Backend;
import dev.oarlock.server.rig.Rig;
import dev.oarlock.server.state.ArrayTask;
import dev.oarlock.server.state.Ending;
import dev.oarlock.server.state.JobRecord;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LargeArraysTest {
    private static final int SIZE = 4 * ArrayTask.INSTALMENT + 7;

    @TempDir
    Path folder;

    @Test
    void noCommitTakesOnMoreThanAnInstalment() throws IOException {
        try (Rig rig = Rig.of(folder, 1, 1, 0)) {
            long parent = rig.submit("core=1", "sleep 10; exit 1");
            List<Integer> commits = new CopyOnWriteArrayList<>();
            rig.onCommit(commit -> commits.add(commit.rows().jobs().size()));

            long deleted = rig.submit(job("core=1", "true").array(Rig.array(SIZE)));
            long doomed =
                    rig.submit(job("core=1", "true").array(Rig.array(SIZE)).dependencies(Rig.afterOk(parent)));
            List<Long> ids = LongStream.range(deleted, deleted + SIZE).boxed().toList();
            assertThat(rig.get(rig.service().control().delete(ANN, ids)))
                    .extracting(JobControl.Result::job)
                    .isEqualTo(ids);
            rig.advance(10);
            await().until(() -> rig.state().arrayTasks().isEmpty());

            assertThat(commits).allMatch(jobs -> jobs <= 2 * ArrayTask.INSTALMENT);
            assertThat(rig.history().array(deleted))
                    .hasSize(SIZE)
                    .allMatch(job -> job.requireEnding().cause() == Ending.Cause.DELETED);
            assertThat(rig.history().array(doomed))
                    .hasSize(SIZE)
                    .allMatch(job -> job.requireEnding().cause() == Ending.Cause.DEPENDENCY);
            assertThat(rig.nodes.started()).hasSize(1);
        }
    }

    @Test
    void anAmendedArrayStillSharesOneSpec() throws IOException {
        try (Rig rig = Rig.of(folder, 1, 1, 0)) {
            rig.submit(job("core=1", "true").array(Rig.array(SIZE)).held(true));

            rig.get(rig.service()
                    .amendments()
                    .amend(
                            ANN,
                            LongStream.rangeClosed(1, SIZE).boxed().toList(),
                            new Amendments.JobEdit(
                                    List.of(Request.stored("walltime=0:1:0")),
                                    Optional.empty(),
                                    Optional.empty(),
                                    null),
                            notice -> {}));

            assertThat(rig.history().array(1).stream().map(JobRecord::spec).distinct())
                    .singleElement()
                    .matches(spec -> spec.demand().shortestWalltime() == 60);
        }
    }

    @Test
    void anInstalmentThatTheDatabaseRefusesEndsItsArrayWhole() throws IOException {
        try (Rig rig = Rig.of(folder, 1, 1, 0)) {
            rig.database()
                    .read(handle -> handle.execute("ALTER TABLE job ADD CONSTRAINT picky CHECK (parameters <> '600')"));
            List<String> lines =
                    IntStream.range(0, SIZE).mapToObj(Integer::toString).toList();

            rig.submit(
                    job("core=1", "true").array(new JobArray(SIZE, lines, null)).held(true));

            await().until(() -> rig.state().arrayTasks().isEmpty());
            assertThat(rig.history().array(1))
                    .hasSize(SIZE)
                    .allMatch(job -> job.requireEnding().cause() == Ending.Cause.UNREADABLE);
        }
    }

    @ParameterizedTest(name = "{0}, lines of {1}")
    @CsvSource({"H2, 1", "H2, 6000", "MARIADB, 6000"})
    void aServerThatStopsHalfWayLeavesTheWholeArrayToTheNext(Backend backend, int length) throws IOException {
        List<String> lines = IntStream.range(0, SIZE)
                .mapToObj(place -> place + "x".repeat(length))
                .toList();
        JobRequest array = job("core=1", "true")
                .array(new JobArray(SIZE, lines, null))
                .held(true)
                .key("k")
                .build();
        try (Rig rig = new Rig(folder, backend.setting(), ClusterFile.uniform(1, 1, 0))) {
            rig.controller().onCommit(commit -> {
                if (!commit.after().state().arrayTasks().isEmpty()) {
                    rig.database().takeOver();
                }
            });
            CompletableFuture<Submitted> cutShort = rig.service().submissions().submit(ANN, array, notice -> {});
            assertThatThrownBy(cutShort::join).hasCauseInstanceOf(Refusal.class);
            assertThat(rig.history().array(1)).hasSizeBetween(1, SIZE / 2);

            rig.restart(0);

            assertThat(rig.history().array(1))
                    .allMatch(job -> job.state() == JobState.HOLD)
                    .extracting(job -> job.member().parameters())
                    .isEqualTo(lines);
            assertThat(rig.submit(array.with())).isEqualTo(1);
            assertThat(rig.submit(BOB, job("core=1", "true"))).isEqualTo(SIZE + 1);
        }
    }

    @Test
    void jobsThatAreStillToBeStoredCountAgainstTheLimit() throws IOException {
        try (Rig rig = new Rig(folder, "max_jobs_per_user = " + (2 * SIZE - 1), ClusterFile.uniform(1, 1, 0))) {
            JobRequest array =
                    job("core=1", "true").array(Rig.array(SIZE)).held(true).build();
            CompletableFuture<Submitted> first = rig.service().submissions().submit(ANN, array, notice -> {});
            CompletableFuture<Submitted> second = rig.service().submissions().submit(ANN, array, notice -> {});

            assertThatThrownBy(() -> rig.get(second)).hasMessageContaining("max_jobs_per_user");
            assertThat(rig.get(first).count()).isEqualTo(SIZE);
        }
    }

    @Test
    void eachUsersPayloadsAreBoundedUntilTheirJobsEnd() throws IOException {
        try (Rig rig = new Rig(folder, "max_stored_mib_per_user = 1", ClusterFile.uniform(1, 1, 0))) {
            JobRequestBuilder large = job("core=1", "true").held(true).variables(Map.of("A", "x".repeat(120_000)));
            for (int count = 0; count < 8; count++) {
                rig.submit(large);
            }

            assertThatThrownBy(() -> rig.submit(large)).hasMessageContaining("max_stored_mib_per_user");
            assertThat(rig.submit(BOB, large)).isEqualTo(9);
            rig.delete(1);
            assertThat(rig.submit(large)).isEqualTo(10);
        }
    }
}
