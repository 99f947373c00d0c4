package dev.oarlock.server.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oarlock.core.agent.UsageReport;
import dev.oarlock.core.cluster.ClusterFile;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.rig.Ask;
import dev.oarlock.server.rig.Backend;
import dev.oarlock.server.rig.FakeClock;
import dev.oarlock.server.rig.Rig;
import dev.oarlock.server.state.NodeStatus;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.jdbi.v3.core.Jdbi;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** One small history, read as a site reads it, on both databases. */
@ParameterizedClass
@EnumSource(Backend.class)
class ViewsTest {
    private static final long START = FakeClock.START;
    private static final String NODES = """
            name,cpus,cores,memory_mb,gpus,gpu_model,rack
            node1,2,4,4096,2,A100,r1
            node2,2,4,4096,0,,r2
            """;

    private static Rig rig;

    @Parameter
    Backend backend;

    @BeforeParameterizedClassInvocation
    static void runJobs(Backend backend, @TempDir Path folder) {
        rig = new Rig(
                folder.resolve(backend.name()),
                backend.setting() + "max_query_seconds = 2\n",
                ClusterFile.parse("nodes.csv", NODES));
        long first = rig.submit(Rig.job("gpu=2,walltime=4", "sleep 7200")
                .variables(Map.of("KEY", "hunter2"))
                .name("train")
                .project("vision"));
        rig.submit(Rig.BOB, Rig.job("gpu=1,walltime=1", "sleep 9999").dependencies(Rig.after(first)));
        rig.submit(Rig.BOB, Rig.job("core=1,walltime=1", "sleep 1800; exit 3").types(List.of("besteffort")));
        rig.advance(7000);
        UUID run = rig.stored(first).requireRun().uuid();
        UsageReport.GpuUse gpu = new UsageReport.GpuUse(14_400, 3600, 7200, 10L, 5.4e6);
        var use = new UsageReport.RunUse(run, 7200, 3600, 0.5, 10, gpu, UsageReport.Idle.NONE);
        rig.scheduler().utilisation().add(new UsageReport("node1", rig.now() * 1000, null, List.of(use)));
        Awaitility.await().until(() -> rig.scheduler().utilisation().totals(run).isPresent());
        rig.advance(7400);
        rig.declare("node2", NodeStatus.Mode.ABSENT);
        rig.submit("core=1,walltime=1", "sleep 60");
    }

    @AfterParameterizedClassInvocation
    static void stop() throws IOException {
        if (rig != null) {
            rig.close();
            rig = null;
        }
    }

    private static List<String> rows(String sql) {
        return Ask.rows(rig.service(), sql);
    }

    @Test
    void oarsTablesHaveTheirColumns() {
        Map.of(
                        "jobs",
                        "job_id array_id array_index job_name job_user project queue_name job_type state reservation"
                                + " command launching_directory properties initial_request message submission_time"
                                + " start_time stop_time exit_code assigned_moldable_job resubmit_job_id stdout_file"
                                + " stderr_file notify checkpoint checkpoint_signal accounted suspended",
                        "resources",
                        "resource_id type network_address state next_state state_num cpuset besteffort deploy drain"
                                + " available_upto expiry_date last_job_date scheduler_priority host cpu core",
                        "resource_logs",
                        "resource_id attribute value date_start date_stop",
                        "event_logs",
                        "event_id type job_id date description",
                        "accounting",
                        "window_start window_stop accounting_user accounting_project queue_name consumption_type"
                                + " consumption",
                        "queues",
                        "queue_name priority scheduler_policy state",
                        "gantt_jobs_predictions_visu",
                        "moldable_job_id start_time")
                .forEach((table, columns) -> assertThat(rows("SELECT " + columns.replace(" ", ", ") + " FROM " + table))
                        .as(table)
                        .isNotEmpty());
    }

    @Test
    void oarsTablesJoinAsInOar() {
        assertThat(
                        rows(
                                "SELECT job_id, job_user, state, start_time - " + START
                                        + ", stop_time - start_time, exit_code,"
                                        + " moldable_walltime, (SELECT COUNT(*) FROM assigned_resources a"
                                        + " WHERE a.moldable_job_id = assigned_moldable_job) FROM jobs"
                                        + " JOIN moldable_job_descriptions m ON m.moldable_job_id = job_id WHERE job_id < 4 ORDER BY 1"))
                .containsExactly(
                        "1 ann Terminated 0 7200 0 14400 4",
                        "2 bob Error 7200 3600 null 3600 2",
                        "3 bob Terminated 0 1800 768 3600 1");
        assertThat(rows("SELECT job_id, type FROM job_types")).containsExactly("3 besteffort");
        assertThat(rows("SELECT job_id, job_id_required FROM job_dependencies")).containsExactly("2 1");
        assertThat(rows("SELECT job_state, date_stop - date_start FROM job_state_logs WHERE job_id = 2"))
                .contains("Waiting 7200", "Running 3600");
        assertThat(rows("SELECT type FROM event_logs WHERE job_id = 2")).contains("WALLTIME");
        assertThat(rows("SELECT host, state, rack, gpu, COUNT(*) FROM resources WHERE memnode > 4000"
                        + " GROUP BY host, state, rack, gpu ORDER BY 1"))
                .containsExactly("node1 Alive r1 YES 4", "node2 Absent r2 NO 4");
        assertThat(rows("SELECT value, date_stop FROM resource_logs WHERE resource_id = 8 ORDER BY date_start"))
                .containsExactly("Alive " + rig.now(), "Absent 0");
    }

    @Test
    void everyExampleQueryGivesItsAnswer() throws IOException {
        Map<String, String> answers = new TreeMap<>();
        try (Stream<Path> files = Files.list(Path.of("../sql/queries"))) {
            for (Path file : files.toList()) {
                answers.put(file.getFileName().toString(), String.join(" | ", rows(Files.readString(file))));
            }
        }
        assertThat(answers)
                .isEqualTo(Map.of(
                        "asked-against-used.sql", "ann 16 8 50 | bob 3 2.5 83",
                        "endings.sql", "EXITED 2 | WALLTIME 1",
                        "energy.sql", "2031-03 vision 1.5",
                        "gpu-hours-by-project.sql", "2031-03 default 1 2 | 2031-03 vision 4 8",
                        "gpu-hours-by-user.sql", "ann 4 1 | bob 1 2",
                        "idle-gpus.sql", "ann 2 25",
                        "oar-accounting.sql", "ann ASKED 57600 | ann USED 28800 | bob ASKED 10800 | bob USED 9000",
                        "oar-hosts.sql", "node1 2 36000 | node2 1 1800",
                        "waits.sql", "2031-03 besteffort 1 0 0 | 2031-03 default 2 60 120"));
    }

    @Test
    void aQueryCannotWriteStopTheDatabaseOrReadWhatIsPrivate() throws IOException {
        Path secret = Files.writeString(rig.service().settings().directory().resolveSibling("secret.csv"), "a\nb\n");
        List<String> queries = List.of(
                "DELETE FROM job",
                "SELECT 1; DELETE FROM job",
                "SHUTDOWN",
                "SELECT * FROM job FOR UPDATE",
                "SELECT * FROM OLD TABLE (DELETE FROM job)",
                "EXPLAIN ANALYZE DELETE FROM job",
                "SELECT variables FROM spec_private",
                "SELECT secret_hash FROM agent",
                "SELECT secret_hash FROM api_token",
                "SELECT * FROM mysql.user",
                "SELECT FILE_READ('" + secret + "')",
                "SELECT * FROM CSVREAD('" + secret + "')",
                "SELECT LOAD_FILE('" + secret + "')",
                "SELECT 1 INTO OUTFILE '" + secret + ".out'");
        for (String query : queries) {
            assertThatThrownBy(() -> rows(query), query).isInstanceOf(Refusal.class);
        }
        assertThat(rows("SELECT COUNT(*) FROM job")).containsExactly("4");
    }

    @Test
    void aSubqueryIsNotWorkedOutAgainForEveryRow() {
        String many = "core a, core b, core c, core d, core e";
        assertThat(rows("SELECT COUNT(*) FROM " + many + " WHERE e.place < (SELECT SUM(a.place) FROM " + many + ")"))
                .containsExactly("32768");
    }

    @Test
    void aBadOrEndlessQueryGetsItsCause() {
        assertThatThrownBy(() -> rows("SELECT colour FROM jobs")).hasMessageContainingAll("colour", "--columns");
        assertThatThrownBy(() -> rows("SELECT 1 +"))
                .hasMessageContaining("yntax")
                .hasMessageNotContaining("--columns");
        assertThatThrownBy(() -> rows("SELECT 'open")).hasMessageContaining("not closed");
        assertThatThrownBy(() -> rows("SELECT SUM(a.place + b.place + c.place + d.place + e.place + f.place + g.place"
                        + " + h.place + i.place + j.place + k.place) FROM core a, core b, core c, core d, core e,"
                        + " core f, core g, core h, core i, core j, core k"))
                .hasMessageContaining("limit of 2 s");
    }

    @Test
    void anyUserMayQueryMariaDbButOnlyAnAdministratorH2() {
        if (backend == Backend.H2) {
            assertThatThrownBy(() -> Ask.rows(rig.service(), Rig.ANN, "SELECT 1"))
                    .hasMessageContaining("administrator");
        } else {
            assertThat(Ask.rows(rig.service(), Rig.ANN, "SELECT COUNT(*) FROM jobs"))
                    .containsExactly("4");
        }
    }

    @Test
    void aDashboardsAccountReadsTheViewsAndNothingElse() {
        if (backend == Backend.H2) {
            assertThatThrownBy(() -> rig.service().queries().grants("grafana")).hasMessageContaining("needs MariaDB");
            return;
        }
        rig.database().jdbi().useHandle(handle -> {
            handle.execute("CREATE USER grafana@localhost");
            rig.service().queries().grants("grafana@localhost").forEach(handle::execute);
        });
        Jdbi.create(rig.database().address().replace("user=root", "user=grafana"))
                .useHandle(handle -> {
                    assertThat(handle.select("SELECT SUM(gpu_hours) FROM gpu_hours_by_month")
                                    .mapTo(Double.class)
                                    .one())
                            .isEqualTo(5);
                    for (String sql : List.of("SELECT * FROM spec_private", "DELETE FROM job")) {
                        assertThatThrownBy(() -> handle.execute(sql)).hasMessageContaining("denied");
                    }
                });
    }
}
