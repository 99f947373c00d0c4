package dev.oarlock.sim.trace;

import dev.oarlock.core.cluster.Hardware;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** Slurm's ways to share a GPU. Each cuts it into units, and a property of the node says into how many. */
enum GpuSharing {
    SHARD("shards_per_gpu"),
    MPS("mps_per_gpu");

    private final String property;

    GpuSharing(String property) {
        this.property = property;
    }

    /** Its name as a generic resource. */
    String gres() {
        return name().toLowerCase(Locale.ROOT);
    }

    String property() {
        return property;
    }

    /** None if the node does not share its GPUs in this way, and several if its types of GPU differ. */
    List<Long> unitsPerGpu(Hardware node) {
        return Arrays.stream(node.properties().getOrDefault(property, "").split(" "))
                .filter(units -> !node.gpus().isEmpty() && units.matches("[1-9]\\d{0,11}"))
                .map(Long::valueOf)
                .toList();
    }
}
