package dev.oarlock.core.cluster;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * What a host offers to jobs, as its agent found it or a cluster file declares it. Cores are numbered from 0 through
 * the sockets in order.
 *
 * @param memoryMb what is left for jobs after the system's own share
 * @param properties site properties that come with the host, by lower-case name
 */
public record Hardware(
        String name, List<Integer> coresPerSocket, long memoryMb, List<Gpu> gpus, Map<String, String> properties) {

    public Hardware {
        coresPerSocket = List.copyOf(coresPerSocket);
        gpus = List.copyOf(gpus);
        properties = Collections.unmodifiableMap(new TreeMap<>(properties));
    }

    public int cores() {
        return coresPerSocket.stream().mapToInt(Integer::intValue).sum();
    }

    /**
     * One device. A MIG instance counts as one.
     *
     * @param index its place in {@link Hardware#gpus}, which may change at a reboot
     * @param uuid what identifies it for good
     * @param memoryMb 0 if unknown
     * @param socket the one whose cores and memory are nearest to it
     * @param links how well it is connected to each of the host's GPUs, by index: 0 for itself or no known path, 1 to 5
     *     over PCIe, and 10 for each NVLink. Empty if unknown
     */
    public record Gpu(int index, String uuid, String model, long memoryMb, int socket, List<Integer> links) {
        public Gpu {
            links = List.copyOf(links);
        }
    }
}
