package dev.oarlock.cli.usage;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.oarlock.cli.harness.Installed;
import dev.oarlock.cli.harness.LiveCluster;
import dev.oarlock.cli.harness.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A real server and a real agent on this machine, which a stand-in nvidia-smi gives four GPUs. */
class GpuHostTest {
    private static final String HEADING =
            "index|uuid|pci.bus_id|name|memory.total|mig.mode.current|memory.used|power.draw"
                    + "|utilization.gpu|ecc.errors.uncorrected.volatile.total\n";
    private static final Path SMI = Installed.folder("smi");
    private static final Path CHECKS = Installed.folder("checks");

    private static LiveCluster cluster;

    private Shell shell;

    @BeforeAll
    static void start() throws IOException {
        Files.copy(
                Installed.CHECKOUT.resolve("oar-node-agent/src/test/stand-in/nvidia-smi"),
                SMI.resolve("nvidia-smi"),
                StandardCopyOption.COPY_ATTRIBUTES);
        Files.writeString(SMI.resolve("topo"), """
                \tGPU0\tGPU1\tGPU2\tGPU3\tCPU Affinity
                GPU0\t X \tPIX\tSYS\tSYS\t0-1
                GPU1\tPIX\t X \tSYS\tNV4\t0-1
                GPU2\tSYS\tSYS\t X \tPIX\t0-1
                GPU3\tSYS\tNV4\tPIX\t X \t0-1
                """);
        cards(75, 0);
        cluster = new LiveCluster().configure("idle_gpu_flag_seconds = 1\nidle_gpu_end_seconds = 4\n");
        Files.writeString(cluster.directory().resolve("agent.conf"), """
                nvidia_smi = %s
                health_checks = %s
                health_seconds = 1
                usage_sample_seconds = 1
                usage_report_seconds = 1
                """.formatted(SMI.resolve("nvidia-smi"), CHECKS));
        cluster.up("");
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    @BeforeEach
    void open() {
        shell = cluster.shell();
    }

    @AfterEach
    void mend() throws IOException {
        cards(75, 0);
        Files.deleteIfExists(SMI.resolve("lost"));
        Files.deleteIfExists(CHECKS.resolve("scratch"));
        shell.close();
        shell.until(() -> !shell.ok("oarnodes --gpus").contains("drained"));
    }

    /** The memory errors are those of the last card. */
    private static void cards(int percent, int memoryErrors) throws IOException {
        StringBuilder text = new StringBuilder(HEADING);
        for (int gpu = 0; gpu < 4; gpu++) {
            text.append("%d|GPU-%<d|00000000:E%<d:00.0|Stand-in|40960|[N/A]|2048|300.00|%d|%d\n"
                    .formatted(gpu, percent, gpu == 3 ? memoryErrors : 0));
        }
        Files.move(Files.writeString(SMI.resolve("draft"), text), SMI.resolve("cards"), StandardCopyOption.ATOMIC_MOVE);
    }

    @Test
    void aJobGetsTheBestConnectedGpusAndEveryoneSeesWhatItUses() {
        long job = shell.submit("-l gpu=2 'echo $CUDA_VISIBLE_DEVICES >gpus; until [ -e released ]; do :; done'");
        shell.until(() -> shell.job(job).at("/usage/cpu_seconds").asDouble() > 0.1);
        assertThat(shell.read("gpus")).isEqualTo("1,3\n");
        shell.until(() -> shell.ok("oarnodes --gpus").matches("(?s).* 3 +Stand-in +" + job + " +75% +2G/40G +300W\n"));
        assertThat(shell.ok("oarnodes")).containsPattern("node load : [\\d.]+ cores, \\S+ of memory, 3 GPUs");

        shell.release();
        shell.reaches(job, "Terminated");
        assertThat(shell.ok("oarstat -f -j " + job))
                .containsPattern("used_cores = [\\d.]+ of \\d+ \\(\\d+%\\)")
                .containsPattern("peak_memory = \\d+M of ")
                .contains("used_gpus = 1.5 of 2 (75%)", "peak_gpu_memory = 4G", "gpu_energy = ")
                .doesNotContain("IDLE_GPU");
    }

    @Test
    void aJobThatLeavesItsGpuIdleIsFlaggedAndThenEnded() throws IOException {
        cards(0, 0);
        long job = shell.submit("-l gpu=1 'sleep 600'");
        shell.until(() -> shell.ok("oarstat -j " + job).contains("has been idle for"));
        JsonNode ended = shell.reaches(job, "Error");
        assertThat(ended.get("events").findValuesAsText("type")).startsWith("IDLE_GPU", "IDLE_GPU_KILL");
        assertThat(ended.get("reason").asText()).containsPattern("GPU 0 of .* has been idle for \\d+ s");
    }

    @Test
    void badGpusAreDrainedAloneUntilTheyRecover() throws IOException {
        cards(75, 2);
        Files.writeString(SMI.resolve("lost"), "GPU-1\n");
        shell.until(() -> shell.ok("oarnodes --summary")
                .matches("(?s).*GPU 1 drained: the GPU at 0000:e1:00.0 is missing.*GPU 3 drained: uncorrected.*"));
        assertThat(shell.output("-l gpu=2 'echo $CUDA_VISIBLE_DEVICES'")).isEqualTo("GPU-0,GPU-2\n");

        long wide = shell.submit("-l gpu=3 true");
        assertThat(shell.state(wide)).isEqualTo("Waiting");
        cards(75, 0);
        shell.reaches(wide, "Terminated");
    }

    @Test
    void theSelftestSaysWhatHoldsAndWhatItCouldNotCheck() {
        assertThat(shell.ok("PATH='" + SMI + "':$PATH oar selftest --save smi.txt"))
                .containsPattern("ok .* usage: ")
                .containsPattern("warn .* isolation: not checked")
                .doesNotContain("FAIL");
        assertThat(shell.read("smi.txt")).contains("## nvidia-smi topo -m", "NV4");
        assertThat(shell.ok("ls")).doesNotContain("oar-selftest");
    }

    @Test
    void aSitesCheckDrainsTheNodeUntilItPasses() throws IOException {
        Files.move(
                shell.write("scratch", "#!/bin/sh\necho /scratch is not mounted\nexit 1\n"), CHECKS.resolve("scratch"));
        shell.until(() -> shell.ok("oarnodes").contains("drained: check scratch: /scratch is not mounted"));
        long job = shell.submit("true");
        assertThat(shell.state(job)).isEqualTo("Waiting");
        Files.delete(CHECKS.resolve("scratch"));
        shell.reaches(job, "Terminated");
    }
}
