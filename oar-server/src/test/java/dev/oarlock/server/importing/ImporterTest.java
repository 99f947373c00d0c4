package dev.oarlock.server.importing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oarlock.core.cluster.ClusterFile;
import dev.oarlock.core.job.JobState;
import dev.oarlock.server.rig.Ask;
import dev.oarlock.server.rig.Backend;
import dev.oarlock.server.rig.MariaDb;
import dev.oarlock.server.rig.Rig;
import dev.oarlock.server.state.Ending;
import dev.oarlock.server.state.State;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.List;
import org.jdbi.v3.core.Jdbi;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ImporterTest {
    private static final Importer.Options ALL = new Importer.Options(false, false, 0, ZoneOffset.UTC);
    private static final String USED =
            "SELECT accounting_user, consumption_type, SUM(consumption) FROM accounting GROUP BY accounting_user, consumption_type ORDER BY 1, 2";

    @TempDir
    Path folder;

    private String source;
    private Rig rig;

    private void start(String settings) throws IOException {
        source = MariaDb.newDatabase();
        rig = new Rig(folder, settings, List.of());
        try (InputStream script = getClass().getResourceAsStream("oar.sql")) {
            inOar(new String(script.readAllBytes(), UTF_8));
        }
    }

    @AfterEach
    void stop() throws IOException {
        if (rig != null) {
            rig.close();
        }
    }

    private void inOar(String script) {
        Jdbi.create(source).useHandle(handle -> {
            handle.execute("SET @t = " + rig.now());
            handle.createScript(script).executeAsSeparateStatements();
        });
    }

    private String run(Importer.Options options) {
        ImportReport report = new Importer(rig.service(), rig.controller(), rig.database())
                .run(Rig.ADMIN, OarAddress.ofUrl(source), options, notice -> {}, () -> true);
        rig.settle();
        return String.join("\n", report.lines(options.dryRun()));
    }

    private List<String> rows(String sql) {
        return Ask.rows(rig.service(), sql);
    }

    private void agentsJoin() {
        ClusterFile.parse("nodes", "name,cpus,cores,memory_mb,gpus\nnode1,2,4,4096,2\nnode2,1,4,4096,0\n")
                .forEach(node -> {
                    rig.nodes.install(node);
                    rig.nodes.heal(node.name());
                });
        rig.settle();
    }

    @ParameterizedTest
    @EnumSource
    void aSiteMovesInStepsAndNothingIsLostOrCountedTwice(Backend backend) throws IOException {
        start(backend.setting());
        State before = rig.state();
        String rehearsal = run(new Importer.Options(true, false, 0, ZoneOffset.UTC));
        assertThat(rig.state()).isEqualTo(before);

        String report = run(ALL);
        for (String text : List.of(rehearsal, report)) {
            assertThat(text)
                    .contains(
                            "3 nodes",
                            "7 resources",
                            "2 properties",
                            "1 token pools",
                            "3 finished jobs",
                            "property cache: it differs within a host",
                            "ids of node2 socket 0",
                            "Perl admission rule 1: # Students get two hours",
                            "request of finished job 12",
                            "job 13: it is running in OAR",
                            "job 14: it waits for job 13",
                            "job 17: ",
                            "agrees with its jobs: 21800")
                    .doesNotContain("Retired");
        }
        checkHistory();
        assertThat(rig.stored(15).command()).isEqualTo("sleep 60 # café");
        assertThat(rig.stored(16).command()).isEqualTo("sleep 60 # thé");
        assertThat(rows("SELECT request FROM job_alternatives WHERE job_id = 16")
                        .get(0))
                .contains("rack", "cpu=ALL/core=1+", "matlab=2");

        agentsJoin();
        inOar("UPDATE jobs SET state = 'Terminated', stop_time = @t, exit_code = 0 WHERE job_id = 13");
        assertThat(run(ALL))
                .contains(
                        "0 nodes",
                        "1 finished jobs",
                        "has 21800 core-seconds used, and the jobs that it counts have 22400");
        assertThat(rig.stored(18).booking()).isNotNull();
        rig.get(rig.service().control().resume(Rig.BOB, List.of(15L)));
        rig.advance(600);
        assertThat(List.of(rig.state(14), rig.state(15), rig.state(16))).containsOnly(JobState.TERMINATED);
        assertThat(rig.hostsOf(15)).containsExactly("node2");
        assertThat(rig.submit("core=1", "true")).isEqualTo(19);

        rig.advance(600);
        rig.service().accounting().purge(Rig.ADMIN, rig.now() - 3600);
        List<String> totals = rows(USED);
        assertThat(run(ALL))
                .contains("0 finished jobs", "0 waiting jobs", "job 10, 11, 12: jobs of that age have been purged");
        assertThat(rows(USED)).isEqualTo(totals);
    }

    private void checkHistory() {
        assertThat(rows(USED)).containsExactly("ann ASKED 32400", "ann USED 21600", "bob ASKED 21600", "bob USED 200");
        assertThat(rows("SELECT SUM(gpu_hours) FROM gpu_hours_by_month")).containsExactly("3");
        assertThat(
                        rows(
                                "SELECT job_id, state, exit_code, array_id, array_index FROM jobs WHERE job_id <= 16 ORDER BY 1"))
                .containsExactly(
                        "10 Terminated 768 10 1",
                        "11 Error null 11 1",
                        "12 Error null 11 2",
                        "15 Hold null 15 1",
                        "16 Waiting null 16 1");
        assertThat(rows("SELECT r.resource_id, cpu, mem, rack, gpu_model FROM assigned_resources a JOIN resources r"
                        + " ON r.resource_id = a.resource_id WHERE moldable_job_id = 10 ORDER BY 1"))
                .containsExactly("101 7 64 r1 V100", "102 7 64 r1 V100", "103 8 64 r1 V100");
        assertThat(rows("SELECT value, date_start FROM resource_logs WHERE resource_id = 106 ORDER BY 2"))
                .containsExactly("Alive 1000", "Dead 2000");
        assertThat(rows("SELECT * FROM queues WHERE priority IN (1, 3) ORDER BY 1"))
                .containsExactly("default 3 dqn Active", "long 1 conservative Active");
        assertThat(rig.stored(11).ending().cause()).isEqualTo(Ending.Cause.WALLTIME);
        assertThat(rig.stored(10).types().texts()).containsExactly("a_type_of_old");
    }

    @Test
    void whileOarStillRunsNoJobRunsTwiceAndNoIdIsUsedTwice() throws IOException {
        start("");
        assertThat(run(new Importer.Options(false, true, 0, ZoneOffset.UTC)))
                .contains("0 waiting jobs", "--history-only");
        run(ALL);
        long own = rig.submit(Rig.job("core=1", "true").held(true));
        inOar("""
                UPDATE jobs SET state = 'Error' WHERE job_id = 15;
                UPDATE jobs SET state = 'Running' WHERE job_id = 16;
                INSERT INTO jobs (job_id, job_user, state) VALUES (19, 'bob', 'Error');""");

        assertThat(run(new Importer.Options(false, false, 1000, ZoneOffset.UTC)))
                .contains("job 16: OAR has started it", "job 19: this cluster has given the id");
        assertThat(List.of(rig.state(15), rig.state(16), rig.state(own)))
                .containsExactly(JobState.ERROR, JobState.HOLD, JobState.HOLD);
        assertThat(rig.submit(Rig.job("core=1", "true").held(true))).isEqualTo(1000);

        inOar("DROP TABLE queues");
        assertThatThrownBy(() -> run(ALL)).hasMessageContainingAll("queues", "database of OAR 2.5");
        source = source.replace("user=root", "user=nobody&password=hunter2");
        assertThatThrownBy(() -> run(ALL)).hasMessageContaining("cannot read").hasMessageNotContaining("hunter2");
    }

    @Test
    void theAddressComesFromOarsOwnSettingsHoweverTheyAreSaved() {
        String settings = "\uFEFF" + """
                DB_TYPE="Pg"
                #DB_PORT="1"
                DB_HOSTNAME=old
                 DB_HOSTNAME = 'db' # moved
                DB_BASE_NAME=oar
                DB_BASE_LOGIN=oar
                DB_BASE_LOGIN_RO="oar_ro"
                DB_BASE_PASSWD_RO="a#b&c"
                """.replace("\n", "\r\n");
        assertThat(OarAddress.ofConfiguration("oar.conf", settings))
                .isEqualTo(new OarAddress("jdbc:postgresql://db/oar?sslmode=prefer", "oar_ro", "a#b&c"));
        assertThatThrownBy(() -> OarAddress.ofConfiguration("oar.conf", "database = x"))
                .hasMessageContaining("DB_TYPE");
        assertThatThrownBy(() -> OarAddress.ofUrl("jdbc:h2:oar")).hasMessageContaining("jdbc:mariadb://");
        assertThatThrownBy(() -> OarAddress.ofUrl("jdbc:mysql://db/oar?timeout=1"))
                .hasMessageContaining("timeout");
    }
}
