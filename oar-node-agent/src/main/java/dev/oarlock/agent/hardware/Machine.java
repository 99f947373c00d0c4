package dev.oarlock.agent.hardware;

import dev.oarlock.core.cluster.Hardware;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * What a host offers, with the kernel's names for each part. The server sees only the {@link Hardware}.
 *
 * @param cores by the number that the server gives them; empty if the hardware was declared and not found
 * @param gpus by index; empty if the hardware was declared and not found
 * @param absentCards the UUIDs of cards that are remembered from an earlier start, but did not answer at this one
 */
public record Machine(Hardware hardware, List<Core> cores, List<GpuDevice> gpus, List<String> absentCards) {

    public Machine {
        cores = List.copyOf(cores);
        gpus = List.copyOf(gpus);
        absentCards = List.copyOf(absentCards);
    }

    /** A virtual node, which has nothing to pin a job to. */
    public static Machine declared(Hardware hardware) {
        return new Machine(hardware, List.of(), List.of(), List.of());
    }

    public String name() {
        return hardware.name();
    }

    public Machine withGpusOf(Machine other) {
        return new Machine(
                new Hardware(
                        name(),
                        hardware.coresPerSocket(),
                        hardware.memoryMb(),
                        other.hardware.gpus(),
                        hardware.properties()),
                cores,
                other.gpus,
                other.absentCards);
    }

    public boolean isVirtual() {
        return cores.isEmpty();
    }

    /** Every hyperthread of these cores, as {@code cpuset.cpus} takes them. */
    public String cpuList(Collection<Integer> coreNumbers) {
        return CpuList.format(coreNumbers.stream()
                .flatMap(number -> cores.get(number).cpus().stream())
                .toList());
    }

    /** Whether each GPU has a device file by which a cgroup can keep jobs off it. */
    public boolean knowsGpuFiles() {
        return gpus.stream().noneMatch(gpu -> gpu.files().isEmpty() && !absentCards.contains(gpu.card()));
    }

    /** The UUIDs of the physical GPUs. */
    public List<String> cards() {
        return gpus.stream().map(GpuDevice::card).distinct().toList();
    }

    /**
     * The device files that a job with these GPUs must not open. Files that all jobs need, such as {@code nvidiactl},
     * are not among them. The driver makes some files on first use, so one may not exist yet.
     */
    public Set<DeviceFile> forbiddenFiles(Collection<String> uuids) {
        Set<DeviceFile> forbidden = new LinkedHashSet<>();
        gpus.forEach(gpu -> forbidden.addAll(gpu.files()));
        gpus.stream()
                .filter(gpu -> uuids.contains(gpu.uuid()))
                .forEach(gpu -> gpu.files().forEach(forbidden::remove));
        return forbidden;
    }

    /** A physical core, and the logical CPUs that are its hyperthreads. */
    public record Core(int socket, int numaNode, List<Integer> cpus) {
        public Core {
            cpus = List.copyOf(cpus);
        }
    }
}
