package dev.oarlock.server.decision;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oarlock.core.agent.UsageReport;
import dev.oarlock.core.agent.UsageReport.GpuLoad;
import dev.oarlock.core.agent.UsageReport.NodeLoad;
import dev.oarlock.core.cluster.ClusterFile;
import dev.oarlock.core.cluster.Hardware;
import dev.oarlock.server.rig.Rig;
import dev.oarlock.server.state.Run;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SharedGpusTest {
    private static final String NODES =
            "name,cpus,cores,memory_mb,gpus,gpu_model,gpu_mem\nnode1,1,32,65536,2,A100,40960\n";

    @TempDir
    Path folder;

    private Rig rig(String settings) {
        return new Rig(folder, settings, ClusterFile.parse(NODES));
    }

    /** The index of its GPU, or -1 while it waits. */
    private static int gpuOf(Rig rig, long job) {
        Run run = rig.stored(job).run();
        return run == null
                ? -1
                : rig.state().nodes().hostsOf(run).get(0).gpus().get(0).index();
    }

    private static List<Integer> place(Rig rig, String... requests) {
        return Stream.of(requests)
                .map(request -> gpuOf(rig, rig.submit(request, "sleep 100")))
                .toList();
    }

    @Test
    void memoryIsAPoolOfItsOwnAndOutlastsARestart() throws IOException {
        try (Rig rig = rig("jobs_per_gpu = 8")) {
            assertThat(place(rig, "gpu=0.1,gpu_mem=30G", "gpu=0.1,gpu_mem=36G")).containsExactly(0, 1);
            rig.restart(1);
            assertThat(place(rig, "gpu=0.8,gpu_mem=10G", "gpu=0.1,gpu_mem=5G", "gpu=0.5", "gpu=0.1"))
                    .containsExactly(0, -1, -1, 1);
            assertThat(rig.service()
                            .jobs()
                            .forecast()
                            .predictions()
                            .get(4L)
                            .reason()
                            .text())
                    .isEqualTo("waiting for GPUs");
            assertThatThrownBy(() -> place(rig, "gpu=0.1,gpu_mem=41G"))
                    .hasMessageContaining("41G of memory on each GPU");
            rig.advance(300);
            assertThat(rig.state().jobs().isEmpty()).isTrue();
        }
    }

    @Test
    void sharesGoToTheLeastLoadedDeviceUpToTheLimit() throws IOException {
        try (Rig rig = rig("jobs_per_gpu = 3")) {
            assertThat(place(rig, "gpu=0.1", "gpu=0.1")).containsExactly(0, 1);
            List<Hardware.Gpu> gpus = ClusterFile.parse(NODES).get(0).gpus();
            List<GpuLoad> loads = List.of(
                    new GpuLoad(gpus.get(0).uuid(), 0.9, null, null),
                    new GpuLoad(gpus.get(1).uuid(), 0.2, null, null));
            rig.scheduler()
                    .listener()
                    .measured(new UsageReport("node1", rig.now() * 1000, new NodeLoad(2, 0, loads), List.of()));
            assertThat(place(rig, "gpu=0.1", "gpu=0.1", "gpu=0.1", "gpu=0.1", "gpu=0.1"))
                    .containsExactly(1, 1, 0, 0, -1);
        }
    }

    @Test
    void otherwiseSharesArePackedAndMemoryCannotBeAskedFor() throws IOException {
        try (Rig rig = rig("")) {
            assertThat(place(rig, "gpu=0.1", "gpu=0.1")).containsExactly(0, 0);
            assertThatThrownBy(() -> place(rig, "gpu=0.1,gpu_mem=1G")).hasMessageContaining("jobs_per_gpu is not set");
            assertThatThrownBy(() -> place(rig, "core=1,gpu_mem=1G")).hasMessageContaining("so ask for one");
        }
    }
}
