package dev.oarlock.agent.hardware;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.oarlock.core.cluster.Hardware;
import dev.oarlock.core.text.Refusal;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HardwareDiscoveryTest {
    private static final String MATRIX = """
            \t\033[4mGPU0\tGPU1\tGPU2\tNIC0\tCPU Affinity\tNUMA Affinity\tGPU NUMA ID\033[0m
            GPU0\t X \tNV12\tSYS\tPIX\t0-7\t0\t\tN/A
            GPU1\tNV12\t X \tPXB\tSYS\t0-7\t0\t\tN/A
            GPU2\tSYS\tPXB\t X \tSYS\t8-15\t1\t\tN/A
            NIC0\tPIX\tSYS\tSYS\t X\s

            Legend:
              X    = Self
            """;

    @TempDir
    Path root;

    private StandInHost host;

    @BeforeEach
    void build() {
        host = new StandInHost(root);
    }

    private void plugThree() {
        host.plug("GPU-a", "1a", 2, 0)
                .plug("GPU-b", "3b", 0, 0)
                .plug("GPU-c", "c1", 1, 1)
                .write("smi/topo", MATRIX);
    }

    @Test
    void findsThisVeryMachine() throws IOException {
        NvidiaSmi none = new NvidiaSmi(root.resolve("absent").toString(), NvidiaSmi.USUAL_LIMIT);
        Machine machine = new HardwareDiscovery(KernelFiles.running(), none).discover("here", root, OptionalLong.of(0));
        assertThat(machine.cores().stream().mapToInt(core -> core.cpus().size()).sum())
                .isGreaterThanOrEqualTo(Runtime.getRuntime().availableProcessors());
        assertThat(machine.hardware().memoryMb()).isPositive();
        assertThat(machine.gpus()).isEmpty();
    }

    @Test
    void aCoreIsAllItsThreadsAndCoresAreNumberedBySocket() throws IOException {
        Machine machine = host.discover();
        assertThat(machine.hardware().coresPerSocket()).containsExactly(4, 4);
        assertThat(machine.cpuList(List.of(0, 1))).isEqualTo("0,2,8,10");
        assertThat(machine.cpuList(List.of(0, 4))).isEqualTo("0-1,8-9");
        assertThat(machine.cores().get(4)).isEqualTo(new Machine.Core(1, 1, List.of(1, 9)));
        assertThat(machine.hardware().memoryMb()).isEqualTo(256 * 1024 - 4096);
    }

    @Test
    void offersOnlyCpusThatAreOnlineAndAllowed() throws IOException {
        host.write("proc/self/status", "Cpus_allowed_list:\t1,3,9,11\n").write("sys/devices/system/cpu/online", "0-10");
        assertThat(host.discover().cores())
                .containsExactly(new Machine.Core(0, 1, List.of(1, 9)), new Machine.Core(0, 1, List.of(3)));
    }

    @Test
    void aContainersMemoryIsItsLimit() throws IOException {
        host.write("sys/fs/cgroup/memory.max", "max");
        assertThat(host.discover().hardware().memoryMb()).isEqualTo(252 * 1024);
        host.write("sys/fs/cgroup/memory.max", Long.toString(20L << 30));
        assertThat(host.discover().hardware().memoryMb()).isEqualTo(19 * 1024);
    }

    @Test
    void refusesToReserveAllMemory() {
        assertThatThrownBy(() ->
                        new HardwareDiscovery(host.kernel(), host.smi()).discover("n", root, OptionalLong.of(300_000)))
                .isInstanceOf(Refusal.class)
                .hasMessageContaining("262144 MB");
    }

    @Test
    void readsGpusWithTheirSocketsAndLinks() throws IOException {
        plugThree();
        host.set("GPU-c", "memory.total", "[Insufficient Permissions]").set("GPU-c", "name", "Odd, with a comma");
        assertThat(host.discover().hardware().gpus())
                .containsExactly(
                        new Hardware.Gpu(0, "GPU-a", "NVIDIA A100-SXM4-80GB", 81920, 0, List.of(0, 120, 1)),
                        new Hardware.Gpu(1, "GPU-b", "NVIDIA A100-SXM4-80GB", 81920, 0, List.of(120, 0, 4)),
                        new Hardware.Gpu(2, "GPU-c", "Odd, with a comma", 0, 1, List.of(1, 4, 0)));
    }

    @Test
    void deviceFilesGoByMinorNumberAndNotByIndex() throws IOException {
        plugThree();
        Machine machine = host.discover();
        assertThat(machine.knowsGpuFiles()).isTrue();
        assertThat(machine.forbiddenFiles(List.of("GPU-a")))
                .containsExactly(new DeviceFile("/dev/nvidia0", 195, 0), new DeviceFile("/dev/nvidia1", 195, 1));
    }

    @Test
    void saysSoWhenDeviceFilesAreUnknown() throws IOException {
        plugThree();
        host.delete("proc/driver/nvidia/gpus/0000:3b:00.0/information");
        assertThat(host.discover().knowsGpuFiles()).isFalse();
    }

    @Test
    void anotherOrderOfEnumerationChangesNothing() throws IOException {
        plugThree();
        Hardware before = host.discover().hardware();
        host.unplug("GPU-a", "1a").plug("GPU-a", "1a", 2, 0).write("smi/topo", """
                GPU0 GPU1 GPU2
                GPU0 X PXB NV12
                GPU1 PXB X SYS
                GPU2 NV12 SYS X
                """);
        assertThat(host.discover().hardware()).isEqualTo(before);
    }

    @Test
    void aLostCardDoesNotHideTheOthers() throws IOException {
        plugThree();
        host.write("smi/lost", "GPU-b");
        assertThat(host.discover().cards()).containsExactly("GPU-a", "GPU-c");
    }

    @Test
    void aCardThatIsGoneAfterARebootKeepsItsPlaceButNotItsMinorNumber() throws IOException {
        plugThree();
        Hardware before = host.discover().hardware();
        host.unplug("GPU-b", "3b").plug("GPU-a", "1a", 0, 0).write("smi/topo", "");
        Machine after = host.discover();
        assertThat(after.hardware()).isEqualTo(before);
        assertThat(after.absentCards()).containsExactly("GPU-b");
        assertThat(after.knowsGpuFiles()).isTrue();
        assertThat(after.forbiddenFiles(List.of("GPU-b")))
                .extracting(DeviceFile::minor)
                .containsExactly(0, 1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"3b", "4c"})
    void aNewCardReplacesOneThatIsGone(String slot) throws IOException {
        plugThree();
        host.discover();
        host.unplug("GPU-b", "3b").plug("GPU-new", slot, 0, 0);
        assertThat(host.discover().cards()).containsExactly("GPU-a", "GPU-new", "GPU-c");
    }

    @Test
    void aHungDriverLeavesTheHardwareAsItWas() throws IOException {
        plugThree();
        Machine before = host.discover();
        host.write("smi/hang", "");
        Machine after = host.discover();
        assertThat(after.hardware()).isEqualTo(before.hardware());
        assertThat(after.gpus()).isEqualTo(before.gpus());
    }

    @Test
    void aDamagedRecordOfCardsIsReplaced() throws IOException {
        plugThree();
        host.write("state/gpus.json", "KnownCards{\"version\":1,\"cards\":[{");
        assertThat(host.discover().cards()).hasSize(3);
        assertThat(root.resolve("state/gpus.json")).content().contains("GPU-c");
    }

    @Test
    void migInstancesAreDevicesThatShareTheirCardsFile() throws IOException {
        plugThree();
        Machine machine = host.cut("GPU-a", 2).discover();
        assertThat(machine.hardware().gpus())
                .extracting(Hardware.Gpu::uuid, Hardware.Gpu::model, Hardware.Gpu::memoryMb, Hardware.Gpu::links)
                .startsWith(
                        tuple("MIG-big", "NVIDIA A100-SXM4-80GB MIG 3g.40gb", 40000L, List.of(0, 0, 0, 0)),
                        tuple("MIG-small", "NVIDIA A100-SXM4-80GB MIG 1g.10gb", 10000L, List.of(0, 0, 0, 0)),
                        tuple("GPU-b", "NVIDIA A100-SXM4-80GB", 81920L, List.of(0, 0, 0, 4)));
        assertThat(machine.forbiddenFiles(List.of("MIG-small")))
                .containsExactly(
                        new DeviceFile("/dev/nvidia-caps/nvidia-cap20", 237, 20),
                        new DeviceFile("/dev/nvidia-caps/nvidia-cap21", 237, 21),
                        new DeviceFile("/dev/nvidia0", 195, 0),
                        new DeviceFile("/dev/nvidia1", 195, 1));
    }

    @Test
    void aCardInMigModeWithNoInstanceStandsAsItWasKnown() throws IOException {
        plugThree();
        assertThat(host.uncut("GPU-a").discover().gpus())
                .extracting(GpuDevice::uuid)
                .startsWith("GPU-a");

        Machine cut = host.cut("GPU-a", 2).discover();
        assertThat(host.uncut("GPU-a").discover()).isEqualTo(cut);
    }

    @Test
    void aGpuWithNoAddressAndNoMemoryOfItsOwnHasTheHosts() throws IOException {
        host.plug("GPU-a", "1a", 0, 0).set("GPU-a", "memory.total", "[N/A]").set("GPU-a", "pci.bus_id", "[N/A]");

        assertThat(host.discover().hardware().gpus()).singleElement().returns(256 * 1024L, Hardware.Gpu::memoryMb);
    }

    @Test
    void gpuMemoryThatTheKernelCountsIsNotOfferedAsTheHosts() throws IOException {
        host.plug("GPU-a", "1a", 0, 0);
        Map.of(2, 80, 3, 16)
                .forEach((node, gigabytes) -> host.write("sys/devices/system/node/node" + node + "/cpulist", "\n")
                        .write(
                                "sys/devices/system/node/node" + node + "/meminfo",
                                "Node " + node + " MemTotal:   " + (gigabytes << 20) + " kB\n"));

        assertThat(host.discover().hardware().memoryMb()).isEqualTo((256 - 80 - 4) * 1024);
    }
}
