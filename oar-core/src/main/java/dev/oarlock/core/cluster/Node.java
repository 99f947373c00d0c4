package dev.oarlock.core.cluster;

import dev.oarlock.core.text.Spelling;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A host as planning sees it.
 *
 * @param properties every site property of the host, by lower-case name. They override the hardware's own
 * @param wakeSeconds how long a sleeping host needs before it can run jobs
 */
public record Node(
        int id, Hardware hardware, Map<String, String> properties, Availability availability, long wakeSeconds) {

    /** The property that names the project which owns a host. */
    public static final String OWNED_BY = "owned_by";

    public static final String GPU_MODEL = "gpu_model";

    public enum Availability {
        UP,
        /** Absent, drained or suspected: jobs that need it are accepted, and wait. */
        DOWN,
        /** Powered off to save energy: jobs are planned on it, and start once it is up. */
        ASLEEP,
        /** Gone: it counts for nothing. */
        DEAD
    }

    public Node {
        properties = Collections.unmodifiableMap(new TreeMap<>(properties));
    }

    public static Node up(int id, Hardware hardware) {
        return new Node(id, hardware, Map.of(), Availability.UP, 0);
    }

    public String name() {
        return hardware.name();
    }

    public boolean isOwnedBy(String project) {
        String owner = property(OWNED_BY);
        return owner != null && Spelling.same(owner, project);
    }

    public Node with(Availability changed) {
        return new Node(id, hardware, properties, changed, wakeSeconds);
    }

    /** A built-in or site property, as filters and levels see it, or null if the host has none. */
    public @Nullable String property(String name) {
        String set = properties.get(name);
        if (set != null) {
            return set;
        }
        List<Hardware.Gpu> gpus = hardware.gpus();
        return switch (name) {
            case "host" -> hardware.name();
            case "core_count" -> Integer.toString(hardware.cores());
            case "memnode" -> Long.toString(hardware.memoryMb());
            case "memcore" -> Long.toString(hardware.memoryMb() / Math.max(1, hardware.cores()));
            case "gpu_count" -> Integer.toString(gpus.size());
            case "gpu_model", "gpu_mem" -> gpus.isEmpty() ? null : property(name, gpus.get(0));
            default -> hardware.properties().get(name);
        };
    }

    /** The same for one of the host's GPUs, which need not be all alike. */
    public @Nullable String property(String name, Hardware.Gpu gpu) {
        return switch (name) {
            case "gpu_model" -> properties.getOrDefault(name, gpu.model());
            case "gpu_mem" ->
                gpu.memoryMb() > 0 && !properties.containsKey(name)
                        ? Long.toString(gpu.memoryMb())
                        : properties.getOrDefault(name, hardware.properties().get(name));
            default -> property(name);
        };
    }
}
