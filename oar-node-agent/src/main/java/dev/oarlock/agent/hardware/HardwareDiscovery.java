package dev.oarlock.agent.hardware;

import dev.oarlock.core.cluster.Hardware;
import dev.oarlock.core.text.Refusal;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Finds what this host offers to jobs. A GPU driver that fails or hangs delays it, but does not fail it. */
public record HardwareDiscovery(KernelFiles kernel, NvidiaSmi smi) {
    private static final String NUMA_NODES = "sys/devices/system/node/";
    private static final long MOST_RESERVED_MB = 4096;
    /** The kernel's total changes a little from one boot to the next, which should not change the node. */
    private static final long MEMORY_STEP_MB = 64;

    /**
     * Looks at the host.
     *
     * @param directory the agent's own, where the GPUs are remembered from one start to the next
     * @param reservedMb memory kept for the system; if empty, a twentieth of all, up to 4 GB
     */
    public Machine discover(String name, Path directory, OptionalLong reservedMb) throws IOException {
        List<Machine.Core> cores = CoreFinder.find(kernel);
        DriverFiles files = new DriverFiles(kernel);
        List<GpuCard> known = KnownCards.read(directory);
        List<GpuCard> found = GpuCardFinder.find(smi, files, known);
        List<GpuCard> cards = KnownCards.complete(found, known, directory, files);
        List<GpuDevice> devices =
                cards.stream().flatMap(card -> card.devices().stream()).toList();
        List<Hardware.Gpu> gpus = new ArrayList<>();
        for (GpuCard card : cards) {
            int socket = CoreFinder.socketNear(kernel, card.bus(), cores);
            for (GpuDevice gpu : card.devices()) {
                gpus.add(new Hardware.Gpu(
                        gpus.size(), gpu.uuid(), gpu.model(), gpu.memoryMb(), socket, links(card, gpu, devices)));
            }
        }
        Map<Integer, Integer> perSocket = new TreeMap<>();
        cores.forEach(core -> perSocket.merge(core.socket(), 1, Integer::sum));
        Hardware hardware =
                new Hardware(name, List.copyOf(perSocket.values()), memoryMb(reservedMb, devices), gpus, Map.of());
        return new Machine(
                hardware,
                cores,
                devices,
                KnownCards.without(cards, found).stream().map(GpuCard::uuid).toList());
    }

    /** A MIG instance has no direct path to any other device. */
    private static List<Integer> links(GpuCard card, GpuDevice from, List<GpuDevice> devices) {
        if (card.links().isEmpty()) {
            return List.of();
        }
        return devices.stream()
                .map(to -> from.isMig() || to.isMig() ? 0 : card.links().getOrDefault(to.card(), 0))
                .toList();
    }

    /** On a GH200 the kernel counts a GPU's memory as the host's, in a NUMA node of that size which has no CPU. */
    private long gpuMemoryCountedAsTheHosts(List<GpuDevice> gpus) {
        return kernel.list(NUMA_NODES).stream()
                .filter(node -> kernel.read(NUMA_NODES + node + "/cpulist").equals(Optional.of("")))
                .flatMap(node ->
                        kernel
                                .field(NUMA_NODES + node + "/meminfo", node.replace("node", "Node ") + " MemTotal")
                                .stream())
                .mapToLong(text -> Long.parseLong(text.replace("kB", "").strip()) / 1024)
                .filter(size ->
                        gpus.stream().anyMatch(gpu -> gpu.isMig() || Math.abs(gpu.memoryMb() - size) < size / 10))
                .sum();
    }

    private long memoryMb(OptionalLong reservedMb, List<GpuDevice> gpus) throws IOException {
        long installed = kernel.memoryMb("MemTotal").orElseThrow(() -> new IOException("/proc/meminfo cannot be read"))
                - gpuMemoryCountedAsTheHosts(gpus);
        // The topmost cgroup that can be seen has a limit only in a container.
        long total = Stream.of("sys/fs/cgroup/memory.max", "sys/fs/cgroup/memory/memory.limit_in_bytes")
                .flatMap(file -> kernel.read(file).stream())
                .filter(bytes -> bytes.matches("\\d{1,18}"))
                .map(bytes -> Long.parseLong(bytes) >> 20)
                .reduce(installed, Math::min);
        long reserved = reservedMb.orElse(Math.min(total / 20, MOST_RESERVED_MB));
        if (total - reserved < MEMORY_STEP_MB) {
            throw Refusal.malformed("This host has " + total + " MB of memory, so reserving " + reserved
                    + " MB leaves nothing for jobs. Reserve less.");
        }
        return (total - reserved) / MEMORY_STEP_MB * MEMORY_STEP_MB;
    }
}
