package dev.oarlock.cli.slurm.query;

import dev.oarlock.cli.slurm.SlurmFeatures;
import dev.oarlock.core.cluster.Pool;
import dev.oarlock.core.text.Absence;
import dev.oarlock.server.view.NodeView;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

/** A node in Slurm's terms. */
record SlurmNode(NodeView node) {
    enum Use {
        ALLOCATED("alloc"),
        MIXED("mix"),
        IDLE("idle"),
        DRAINING("drng"),
        DRAINED("drain"),
        DOWN("down");

        private final String brief;

        Use(String brief) {
            this.brief = brief;
        }

        String brief() {
            return brief;
        }

        String word() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    Use use() {
        if (node.isDrained()) {
            return held() > 0 ? Use.DRAINING : Use.DRAINED;
        }
        if (!node.state().equals("Alive") && !node.isOnStandby()) {
            return Use.DOWN;
        }
        return held() == 0 ? Use.IDLE : held() < node.cores() ? Use.MIXED : Use.ALLOCATED;
    }

    /** What follows its state: a tilde if it is powered off, and a star if it does not answer. */
    String mark() {
        return node.isOnStandby() ? "~" : node.isConnected() ? "" : "*";
    }

    boolean takesJobs() {
        return use().compareTo(Use.IDLE) <= 0;
    }

    /** Cores. */
    long held() {
        return node.held(Pool.Kind.CORES);
    }

    long idle() {
        return takesJobs() ? node.cores() - held() : 0;
    }

    String features() {
        return orNull(String.join(",", SlurmFeatures.of(node)));
    }

    /** Such as {@code gpu:a100:4}, for all its GPUs or only those in use. */
    String gpus(boolean inUse) {
        Map<String, Integer> counts = new LinkedHashMap<>();
        node.gpus()
                .forEach(gpu -> counts.merge(
                        SlurmFeatures.typeOf(gpu.device().model()), !inUse || gpu.held() > 0 ? 1 : 0, Integer::sum));
        return orNull(counts.entrySet().stream()
                .map(type -> "gpu:" + type.getKey() + ":" + type.getValue())
                .collect(Collectors.joining(",")));
    }

    String reason() {
        return Objects.requireNonNullElse(
                Absence.unlessEmpty(node.troubles().collect(Collectors.joining("; "))), "none");
    }

    private static String orNull(String text) {
        return text.isEmpty() ? "(null)" : text;
    }
}
