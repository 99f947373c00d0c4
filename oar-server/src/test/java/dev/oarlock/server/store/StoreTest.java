package dev.oarlock.server.store;

import static dev.oarlock.server.rig.Rig.ANN;
import static dev.oarlock.server.rig.Rig.BOB;
import static dev.oarlock.server.rig.Rig.job;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.oarlock.core.cluster.ClusterFile;
import dev.oarlock.core.filter.Filter;
import dev.oarlock.core.filter.Vocabulary;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.workload.Maintenance;
import dev.oarlock.core.workload.Quota;
import dev.oarlock.server.decision.Inventory;
import dev.oarlock.server.request.JobArray;
import dev.oarlock.server.request.JobProgram;
import dev.oarlock.server.request.JobRequestBuilder;
import dev.oarlock.server.rig.Backend;
import dev.oarlock.server.rig.FakeClock;
import dev.oarlock.server.rig.Rig;
import dev.oarlock.server.service.Submitted;
import dev.oarlock.server.state.Drain;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.state.MaintenanceRow;
import dev.oarlock.server.state.NodeRow;
import dev.oarlock.server.state.NodeStatus;
import dev.oarlock.server.state.QueueRow;
import dev.oarlock.server.state.Rules;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(Backend.class)
class StoreTest {
    private static final String AWKWARD = "a/b'; DROP TABLE job; -- \\ \"é\" 模型 \uD83D\uDE80 %_? :name ${x}\n";

    private final Backend backend;
    private Rig rig;

    @TempDir
    Path folder;

    StoreTest(Backend backend) {
        this.backend = backend;
    }

    @BeforeEach
    void start() {
        rig = new Rig(folder, backend.setting(), ClusterFile.uniform(2, 4, 2));
    }

    @AfterEach
    void stop() throws IOException {
        // There is none if the test was skipped.
        if (rig != null) {
            rig.close();
        }
    }

    @Test
    void whatIsReadBackIsWhatWasDecided() {
        List<JobRecord> decided = new CopyOnWriteArrayList<>();
        rig.controller().onCommit(commit -> decided.addAll(commit.rows().jobs()));
        JobProgram program = JobProgram.of("sleep 50 #" + AWKWARD, "/" + AWKWARD)
                .stdout(AWKWARD)
                .variables(Map.of("X", AWKWARD))
                .checkpointSeconds(5L)
                .checkpointSignal(10)
                .notification("mail:a@b")
                .build();
        long parent = rig.submit(job("host=2/gpu=1/core=1,walltime=0:5", program)
                .name(AWKWARD)
                .project(AWKWARD)
                .filter(Filter.parse("host != 'it''s'"))
                .types(List.of("idempotent", "timesharing=user,*"))
                .commandLine(AWKWARD)
                .key("k"));
        rig.submit(job("core=1", "true").afterOk(List.of(parent)).array(new JobArray(2, List.of("a b", AWKWARD), 1)));
        rig.submit(job("host=1,walltime=0:1", "").reservedFor(rig.now() + 1000));

        for (long seconds : List.of(0L, 60L, 2000L)) {
            rig.advance(seconds);
            Map<Long, JobRecord> latest = new TreeMap<>();
            decided.forEach(job -> latest.put(job.id(), job));
            assertThat(rig.history().jobs(latest.keySet()))
                    .containsExactlyElementsOf(latest.values())
                    .hasSize(4);
        }
        assertThat(rig.state().jobs().all()).isEmpty();
    }

    @Test
    void nodesAndRulesAreReadBackAsTheyWereWritten() {
        Rules rules = rig.state()
                .rules()
                .withQueues(List.of(new QueueRow("default", 3, "easy", "best", false, 60L)))
                .withQuotas(List.of(new Quota(1, "/", "*", "default", 0, Quota.NONE, 4, 100)))
                .withMaintenance(List.of(
                        new MaintenanceRow(new Maintenance(2, Set.of(1, 2), 10, 20), AWKWARD),
                        new MaintenanceRow(new Maintenance(3, Set.of(), 30, 40), "")))
                .withProperties(Map.of("rack", Vocabulary.Type.TEXT))
                .withAliases(Map.of("big", "memnode > 1"));
        NodeRow before = rig.state().nodes().node(1);
        NodeRow node = before.withProperties(Map.of("rack", AWKWARD))
                .withStatus(new NodeStatus(
                        NodeStatus.Mode.ABSENT,
                        null,
                        true,
                        new Drain(AWKWARD, "hot"),
                        new NodeStatus.Launches(2, "no", null),
                        Set.of(new UUID(1, 2))));

        rig.change(tx -> {
            tx.put(rules);
            tx.put(node);
            Inventory.setTokens(tx, "matlab", 3);
        });

        assertThat(rig.state().rules()).isEqualTo(rules);
        assertThat(rig.state().nodes().node(1)).isEqualTo(node);
        assertThat(rig.service().cluster().vocabulary().tokenPools()).containsExactly("matlab");
    }

    @Test
    void theJobsViewHasOarsColumns() {
        long id = rig.submit(job("core=2", "sleep 7; exit 3").name("fit"));
        rig.advance(10);

        Map<String, Object> row = rig.database()
                .jdbi()
                .withHandle(
                        handle -> handle.select("SELECT * FROM jobs").mapToMap().one());

        assertThat(row)
                .containsEntry("job_id", id)
                .containsEntry("job_name", "fit")
                .containsEntry("job_user", "ann")
                .containsEntry("state", "Terminated")
                .containsEntry("exit_code", 768)
                .containsEntry("stop_time", FakeClock.START + 7)
                .containsEntry("stdout_file", "OAR.fit.1.stdout");
    }

    @Test
    void aRetryFindsTheFirstSubmissionEvenAfterARestart() {
        JobRequestBuilder job =
                job("core=1", "true").array(Rig.array(3)).commandLine("").key("key");
        List<CompletableFuture<Submitted>> racing = Stream.generate(
                        () -> rig.service().submissions().submit(ANN, job.build(), notice -> {}))
                .limit(20)
                .toList();
        assertThat(racing.stream().map(rig::get).distinct()).containsExactly(new Submitted(1, 3, true));

        rig.restart(1);

        assertThat(rig.submit(ANN, job)).isEqualTo(1);
        assertThat(rig.submit(BOB, job)).as("a key is one user's").isEqualTo(4);
    }

    @Test
    void aFailedTransactionIsRefusedWholeAndTheServerCarriesOn() {
        long running = rig.submit("core=1", "sleep 10");
        rig.database().jdbi().useHandle(handle -> handle.execute("ALTER TABLE spec_type RENAME TO away"));
        CompletableFuture<Submitted> doomed = rig.service()
                .submissions()
                .submit(ANN, job("core=1", "true").types(List.of("idempotent")).build(), notice -> {});
        assertThatThrownBy(doomed::join).hasMessageContaining("cannot write to its database");
        rig.database().jdbi().useHandle(handle -> handle.execute("ALTER TABLE away RENAME TO spec_type"));
        await().ignoreExceptions()
                .until(() -> rig.controller().decide(tx -> true).join());

        rig.advance(10);

        assertThat(rig.stored(running).succeeded()).isTrue();
        assertThat(rig.submit("core=1", "true")).isEqualTo(running + 1);
    }

    @Test
    void aServerThatWasReplacedCommitsNothingAndStops() {
        Store.takeOver(rig.database());

        CompletableFuture<Submitted> late =
                rig.service().submissions().submit(ANN, job("core=1", "true").build(), notice -> {});

        assertThatThrownBy(late::join).hasCauseInstanceOf(Refusal.class);
        assertThat(rig.controller().stopped().join()).isFalse();
        assertThat(rig.history().job(1)).isEmpty();
        assertThat(rig.nodes.started()).isEmpty();
    }
}
