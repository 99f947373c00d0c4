package dev.oarlock.server.store;

import static dev.oarlock.server.rig.Rig.ANN;
import static dev.oarlock.server.rig.Rig.BOB;
import static dev.oarlock.server.rig.Rig.job;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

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
import dev.oarlock.server.state.Ending;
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
                .checkpointSeconds(5L)
                .checkpointSignal(10)
                .notification("mail:a@b")
                .build();
        long parent = rig.submit(job("host=2/gpu=1/core=1,walltime=0:5", program)
                .name(AWKWARD)
                .project(AWKWARD)
                .filter(Filter.parse("host != 'it''s'"))
                .types(List.of("idempotent", "timesharing=user,*"))
                .variables(Map.of("X", AWKWARD))
                .commandLine(AWKWARD)
                .key("k"));
        rig.submit(job("core=1", "true")
                .dependencies(Rig.afterOk(parent))
                .array(new JobArray(2, List.of("a b", AWKWARD), 1)));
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
        assertThat(rig.nodes.started().get(0).spec().command().variables()).isEqualTo(Map.of("X", AWKWARD));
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
    void aRowThatCannotBeWrittenCostsOnlyItsJob() {
        long running = rig.submit("core=1", "sleep 10");
        sql("ALTER TABLE spec ADD CONSTRAINT picky CHECK (name <> 'odd')");
        int nodeEvents = rig.history().siteEvents(0).size();
        CompletableFuture<Void> gate = new CompletableFuture<>();
        rig.controller().change(tx -> gate.join());
        List<CompletableFuture<Submitted>> batch = Stream.of("before", "odd", "after")
                .map(name -> rig.service()
                        .submissions()
                        .submit(ANN, job("core=1", "true").name(name).build(), notice -> {}))
                .toList();

        gate.complete(null);

        assertThatThrownBy(() -> rig.get(batch.get(1)))
                .isInstanceOf(Refusal.class)
                .hasMessageContaining("would not store");
        assertThat(rig.get(batch.get(0)).firstJob()).isEqualTo(running + 1);
        assertThat(rig.get(batch.get(2)).firstJob()).isEqualTo(running + 2);
        rig.advance(10);
        assertThat(rig.history().jobs(List.of(running, running + 1, running + 2)))
                .hasSize(3)
                .allMatch(JobRecord::succeeded);
        assertThat(rig.history().siteEvents(0)).as("no node was dropped").hasSize(nodeEvents);
    }

    @Test
    void aRowThatCannotBeReadCostsOnlyItsJob() {
        long blocker = rig.submit("host=2", "sleep 10");
        long badSpec = rig.submit("core=1", "true");
        long badVariables = rig.submit("core=1", "true");
        long child = rig.submit(job("core=1", "true").dependencies(Rig.afterOk(badSpec)));
        long sound = rig.submit("core=1", "true");
        sql("UPDATE spec_request SET request = '{{' WHERE spec_id = "
                + rig.stored(badSpec).spec().id());
        sql("UPDATE spec_private SET variables = '{' WHERE spec_id = "
                + rig.stored(badVariables).spec().id());

        rig.restart(0);
        rig.advance(20);

        assertThat(rig.history().jobs(List.of(blocker, sound))).allMatch(JobRecord::succeeded);
        assertThat(rig.history().jobs(List.of(badSpec, badVariables, child)))
                .extracting(job -> job.requireEnding().cause())
                .containsExactly(Ending.Cause.UNREADABLE, Ending.Cause.UNREADABLE, Ending.Cause.DEPENDENCY);
    }

    @Test
    void theOtherWritersOfAReplacedServerCommitNothing() {
        sql("UPDATE leader SET epoch = epoch + 1");

        assertThatThrownBy(() ->
                        rig.database().write(handle -> handle.execute("UPDATE accounting_mark SET purged_before = 7")))
                .isInstanceOf(Store.Deposed.class);
        assertThat(rig.service().accounting().purgedBefore()).isZero();
    }

    private void sql(String statement) {
        rig.database().jdbi().useHandle(handle -> handle.execute(statement));
    }

    @Test
    void aServerThatWasReplacedCommitsNothingAndStops() {
        rig.database().takeOver();

        CompletableFuture<Submitted> late =
                rig.service().submissions().submit(ANN, job("core=1", "true").build(), notice -> {});

        assertThatThrownBy(late::join).hasCauseInstanceOf(Refusal.class);
        assertThat(rig.controller().stopped().join()).isFalse();
        assertThat(rig.history().job(1)).isEmpty();
        assertThat(rig.nodes.started()).isEmpty();
    }
}
