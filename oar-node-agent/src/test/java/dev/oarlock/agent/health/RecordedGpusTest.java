package dev.oarlock.agent.health;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.oarlock.agent.hardware.GpuDevice;
import dev.oarlock.agent.hardware.HardwareDiscovery;
import dev.oarlock.agent.hardware.Machine;
import dev.oarlock.agent.hardware.NvidiaSmi;
import dev.oarlock.agent.hardware.StandInHost;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Discovery and the health check on what real cards have said. The recordings cannot be kept here: -Doarlock.gpus names them. */
class RecordedGpusTest {
    private static final Path RECORDINGS = Path.of(System.getProperty("oarlock.gpus", "none"));

    @TempDir
    Path root;

    private StandInHost host;

    @BeforeEach
    void build() {
        assumeTrue(Files.isDirectory(RECORDINGS), "Skipped: this test needs -Doarlock.gpus");
        host = new StandInHost(root);
    }

    private NvidiaSmi replay(String machine, String changes) {
        host.write(
                "replay",
                "#!/bin/sh\nSMI_MACHINE=" + machine + " SMI_SET='" + changes + "' exec '" + RECORDINGS
                        + "/nvidia-smi' \"$@\"\n");
        root.resolve("replay").toFile().setExecutable(true);
        return new NvidiaSmi(root.resolve("replay").toString(), NvidiaSmi.USUAL_LIMIT);
    }

    private Machine discover(NvidiaSmi smi) throws IOException {
        return new HardwareDiscovery(host.kernel(), smi).discover("gpu1", root.resolve("state"), OptionalLong.empty());
    }

    @ParameterizedTest
    @CsvSource({
        "geforce-rtx-2080-super-595.71.05, 8192",
        "geforce-rtx-2080-super-610.57.04, 8192",
        "geforce-rtx-4080-super-595.71.05, 16376",
        "h100-80gb-hbm3-590.48.01, 81559",
        "h200-590.48.01, 143771",
        "l40s-595.80, 46068"
    })
    void aHealthyCardIsOfferedAndMeasured(String name, long memoryMb) throws IOException {
        NvidiaSmi smi = replay(name, "");
        Machine machine = discover(smi);

        assertThat(machine.gpus()).singleElement().returns(memoryMb, GpuDevice::memoryMb);
        assertThat(new GpuChecks(smi, List.of(), host.kernel(), root)
                        .run(machine)
                        .faults())
                .isEmpty();
        assertThat(smi.processes().rows())
                .isNotEmpty()
                .allMatch(row -> NvidiaSmi.number(row.get(1)).isPresent());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "temperature.gpu=[GPU requires reset];memory.used=0",
                "gpu_recovery_action=Reset",
                "fabric.state=In Progress;fabric.status=N/A"
            })
    void aFaultLaidOverAnH100IsFound(String changes) throws IOException {
        NvidiaSmi smi = replay("h100-80gb-hbm3-590.48.01", changes);

        assertThat(new GpuChecks(smi, List.of(), host.kernel(), root)
                        .run(discover(smi))
                        .faults())
                .hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"h100-mig-590.48.01", "h200-mig-590.48.01"})
    void aCardWhoseInstancesWereRecordedWithoutXmlIsShownAndDrained(String name) throws IOException {
        NvidiaSmi smi = replay(name, "");

        assertThat(new GpuChecks(smi, List.of(), host.kernel(), root)
                        .run(discover(smi))
                        .faults())
                .singleElement()
                .asString()
                .contains("-q -x");
    }

    @Test
    void theInstancesOfAnA100AreRead() throws IOException {
        host.plug("GPU-a", "1a", 0, 0)
                .set("GPU-a", "mig.mode.current", "Enabled")
                .write("smi/GPU-a.xml", Files.readString(RECORDINGS.resolve("recorded-xml/a100-sxm4-v12.xml")))
                .write(
                        "smi/list",
                        "GPU 0: A100 (UUID: GPU-a)\n"
                                + IntStream.range(0, 4)
                                        .mapToObj(
                                                at -> "  MIG 1g.20gb     Device  " + at + ": (UUID: MIG-" + at + ")\n")
                                        .collect(Collectors.joining()));

        assertThat(host.discover().gpus()).hasSize(4).allMatch(gpu -> gpu.isMig() && gpu.memoryMb() == 19968);
    }
}
