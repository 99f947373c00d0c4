package dev.oarlock.agent.hardware;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** Finds the cores that this process may use. */
final class CoreFinder {
    private static final String CPUS = "sys/devices/system/cpu/";
    private static final String NUMA_NODES = "sys/devices/system/node/";

    private CoreFinder() {}

    /** In order of socket, NUMA node and CPU, so that cores with near numbers are near each other. */
    static List<Machine.Core> find(KernelFiles kernel) {
        NavigableSet<Integer> usable = CpuList.parse(kernel.field("proc/self/status", "Cpus_allowed_list")
                .orElse("0-" + (Runtime.getRuntime().availableProcessors() - 1)));
        kernel.read(CPUS + "online").map(CpuList::parse).ifPresent(usable::retainAll);

        // Package ids can have gaps, and some virtual machines give -1.
        NavigableMap<Integer, Set<List<Integer>>> packages = new TreeMap<>();
        for (int cpu : usable) {
            String topology = CPUS + "cpu" + cpu + "/topology/";
            NavigableSet<Integer> threads =
                    CpuList.parse(kernel.read(topology + "thread_siblings_list").orElse(Integer.toString(cpu)));
            threads.retainAll(usable);
            int id = kernel.read(topology + "physical_package_id")
                    .map(Integer::parseInt)
                    .orElse(0);
            packages.computeIfAbsent(id, unused -> new LinkedHashSet<>()).add(List.copyOf(threads));
        }

        Map<Integer, Integer> numaNodes = numaNodeOfEachCpu(kernel);
        List<Machine.Core> cores = new ArrayList<>();
        packages.forEach((id, own) -> own.forEach(threads -> cores.add(
                new Machine.Core(packages.headMap(id).size(), numaNodes.getOrDefault(threads.get(0), 0), threads))));
        cores.sort(Comparator.comparingInt(Machine.Core::socket).thenComparingInt(Machine.Core::numaNode));
        return cores;
    }

    /** The socket that has most of the cores near a PCI device. */
    static int socketNear(KernelFiles kernel, String bus, List<Machine.Core> cores) {
        Set<Integer> near = CpuList.parse(
                kernel.read("sys/bus/pci/devices/" + bus + "/local_cpulist").orElse(""));
        int[] votes = new int[cores.get(cores.size() - 1).socket() + 1];
        cores.stream().filter(core -> near.contains(core.cpus().get(0))).forEach(core -> votes[core.socket()]++);
        return IntStream.range(0, votes.length)
                .reduce(0, (best, socket) -> votes[socket] > votes[best] ? socket : best);
    }

    private static Map<Integer, Integer> numaNodeOfEachCpu(KernelFiles kernel) {
        Map<Integer, Integer> nodes = new HashMap<>();
        for (int node : CpuList.parse(kernel.read(NUMA_NODES + "online").orElse(""))) {
            CpuList.parse(kernel.read(NUMA_NODES + "node" + node + "/cpulist").orElse(""))
                    .forEach(cpu -> nodes.put(cpu, node));
        }
        return nodes;
    }
}
