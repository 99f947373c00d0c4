package dev.oarlock.server.decision;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oarlock.core.agent.RunSpec;
import dev.oarlock.core.cluster.Hardware;
import dev.oarlock.server.rig.Rig;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** From the hardware that an agent describes to the devices and core numbers that it is sent. */
class GpuAffinityTest {

    @Test
    void eachJobGetsAnNvlinkedPairAndCoresOnItsSocket(@TempDir Path folder) throws IOException {
        // Even GPUs are on the second socket. The bridges join 0 with 4, 2 with 6, 1 with 5, and 3 with 7.
        List<Hardware.Gpu> gpus = IntStream.range(0, 8)
                .mapToObj(gpu -> new Hardware.Gpu(
                        gpu,
                        "GPU-" + gpu,
                        "A100",
                        0,
                        1 - gpu % 2,
                        IntStream.range(0, 8).mapToObj(to -> link(gpu, to)).toList()))
                .toList();
        try (Rig rig = new Rig(folder, "", List.of(new Hardware("host", List.of(8, 8), 65536, gpus, Map.of())))) {
            for (int job = 0; job < 4; job++) {
                rig.submit("gpu=2", "sleep 100");
            }
            assertThat(rig.nodes.liveOn("host")).hasSize(4).allSatisfy(spec -> {
                RunSpec.HostShare host = spec.host("host");
                int first = host.gpus().get(0).index();
                assertThat(host.gpus())
                        .extracting(RunSpec.BoundGpu::uuid)
                        .containsExactly("GPU-" + first, "GPU-" + (first + 4));
                assertThat(host.cores()).hasSize(4).allMatch(core -> core.number() / 8 == 1 - first % 2);
            });
        }
    }

    private static int link(int from, int to) {
        return from == to ? 0 : from % 4 == to % 4 ? 120 : from % 2 == to % 2 ? 2 : 1;
    }
}
