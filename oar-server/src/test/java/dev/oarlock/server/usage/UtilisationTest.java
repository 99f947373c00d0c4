package dev.oarlock.server.usage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.oarlock.core.agent.UsageReport;
import dev.oarlock.core.agent.UsageReport.GpuLoad;
import dev.oarlock.core.agent.UsageReport.GpuUse;
import dev.oarlock.core.agent.UsageReport.Idle;
import dev.oarlock.core.agent.UsageReport.NodeLoad;
import dev.oarlock.core.agent.UsageReport.RunUse;
import dev.oarlock.core.cluster.ClusterFile;
import dev.oarlock.core.job.JobState;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.config.Settings;
import dev.oarlock.server.results.RunTotals;
import dev.oarlock.server.rig.Backend;
import dev.oarlock.server.rig.Rig;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class UtilisationTest {
    private static final String ENDING = "idle_gpu_flag_seconds = 600\nidle_gpu_end_seconds = 1200\n";
    private static final NodeLoad LOAD = new NodeLoad(
            1.5,
            900,
            List.of(new GpuLoad("virtual-node1-0", 0.5, 100L, null), new GpuLoad("unheard-of", 1.0, 1L, 1.0)));

    @TempDir
    Path folder;

    private Rig rig;
    private Utilisation utilisation;

    private void start(String settings) {
        rig = new Rig(folder, settings, ClusterFile.uniform(2, 4, 2));
        utilisation = rig.scheduler().utilisation();
    }

    @AfterEach
    void stop() throws IOException {
        if (rig != null) {
            rig.close();
        }
    }

    private UUID runOf(long job) {
        return rig.stored(job).requireRun().uuid();
    }

    private void report(String node, long time, RunUse use) {
        utilisation.add(new UsageReport(node, time * 1000, LOAD, List.of(use)));
        utilisation.write();
        rig.settle();
    }

    private void idle(long job, String node, long age, long seconds) {
        report(node, rig.now() - age, new RunUse(runOf(job), 30, 0, 0, 1, GpuUse.NONE, new Idle(1, seconds)));
    }

    private long count(String table) {
        return rig.database()
                .jdbi()
                .withHandle(handle -> handle.createQuery("SELECT COUNT(*) FROM " + table)
                        .mapTo(Long.class)
                        .one());
    }

    @ParameterizedTest
    @EnumSource
    void totalsAddUpOverTimeAndNodesAndOutliveTheSamples(Backend backend) {
        start(backend.setting() + "usage_keep_days = 1\nusage_keep_samples = 2\n");
        long job = rig.submit("host=2", "sleep 100");
        UUID run = runOf(job);
        assertThat(utilisation.totals(run)).isEmpty();
        long start = rig.now();
        report("node1", start + 30, new RunUse(run, 30, 60, 2, 500, GpuUse.NONE, Idle.NONE));
        report("node1", start + 60, new RunUse(run, 30, 150, 3, 700, new GpuUse(60, 45, 10, 4000L, 9000.0), Idle.NONE));
        report("node2", start + 60, new RunUse(run, 60, 10, 0.2, 50, new GpuUse(120, 0, 120, 5L, null), Idle.NONE));
        report("node1", start + 90, new RunUse(run, 30, 180, 1, 600, new GpuUse(60, 15, 0, 3000L, 1000.0), Idle.NONE));
        report("node1", start + 100, new RunUse(run, 0, 190, 0, 0, GpuUse.NONE, Idle.NONE));

        RunTotals totals = new RunTotals(start + 100, 200, 750L, new GpuUse(240, 60, 130, 4005L, 10_000.0));
        assertThat(utilisation.totals(run)).contains(totals);
        JobConsumption use = JobConsumption.of(rig.stored(job), rig.state().nodes(), totals);
        assertThat(use.busyCores()).isEqualTo(2);
        assertThat(use.busyGpus()).isEqualTo(1);
        assertThat(List.of(count("run_sample"), count("node_sample"), count("gpu_sample")))
                .containsExactly(4L, 5L, 4L);

        utilisation.purge();
        assertThat(count("node_sample")).isEqualTo(2);
        rig.advance(86_400 + 95);
        utilisation.purge();
        assertThat(List.of(count("run_sample"), count("node_sample"), count("gpu_sample")))
                .containsExactly(0L, 1L, 1L);
        assertThat(utilisation.totals(run)).contains(totals);
    }

    @Test
    void aNodesLoadIsShownOnlyWhileItIsConnected() {
        start("");
        utilisation.add(new UsageReport("node1", rig.now() * 1000, LOAD, List.of()));
        await().until(() -> count("node_sample") == 1);
        assertThat(utilisation.load(rig.state().nodes().node(1))).contains(LOAD);
        rig.nodes.cut("node1");
        rig.settle();
        assertThat(utilisation.load(rig.state().nodes().node(1))).isEmpty();
    }

    @Test
    void byDefaultAJobIsFlaggedOnceEachTimeItFallsIdleAndNeverEnded() {
        start("");
        long job = rig.submit("host=1", "sleep 7000");
        idle(job, "node1", 0, 1799);
        assertThat(utilisation.idleGpu(runOf(job))).isEmpty();
        idle(job, "node1", 0, 1800);
        idle(job, "node1", 0, 6000);
        assertThat(utilisation.idleGpu(runOf(job)).map(IdleGpu::text))
                .contains("GPU 1 of node1 has been idle for 100 min");
        idle(job, "node1", 0, 0);
        assertThat(utilisation.idleGpu(runOf(job))).isEmpty();
        idle(job, "node1", 0, 1800);
        assertThat(rig.eventTypes(job)).containsExactly("IDLE_GPU", "IDLE_GPU");
        assertThat(rig.state(job)).isEqualTo(JobState.RUNNING);
    }

    @Test
    void aSiteCanHaveItEndedButOnlyAfterTheFlag() {
        start(ENDING);
        long job = rig.submit("host=1", "sleep 7000");
        idle(job, "node1", 0, 1200);
        assertThat(rig.state(job)).isEqualTo(JobState.RUNNING);
        idle(job, "node1", 0, 1230);
        assertThat(rig.state(job)).isEqualTo(JobState.ERROR);
        assertThat(rig.eventTypes(job)).startsWith("IDLE_GPU", "IDLE_GPU_KILL");
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            a report that waited for the server | node1 | 600 | plain
            another node's word                 | node2 | 0   | plain
            a container                         | node1 | 0   | container
            """)
    void noJobIsFlaggedFor(String scenario, String node, long age, String type) {
        start(ENDING + "job_types = plain\n");
        long job = rig.submit("host=1", "sleep 7000", type);
        idle(job, node, age, 5000);
        idle(job, node, age, 5030);
        assertThat(rig.eventTypes(job)).isEmpty();
        assertThat(rig.state(job)).isEqualTo(JobState.RUNNING);
    }

    @Test
    void refusesToEndJobsWithNoWarning() {
        assertThatThrownBy(() -> Settings.personal(folder, "idle_gpu_end_seconds = 600"))
                .isInstanceOf(Refusal.class)
                .hasMessageContaining("idle_gpu_flag_seconds is 1800");
    }
}
