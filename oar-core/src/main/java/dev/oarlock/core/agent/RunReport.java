package dev.oarlock.core.agent;

import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Where one run stands on one node. Reports may repeat, and may skip a phase.
 *
 * @param startedAtMillis when the command started, by the node's clock; 0 if it has not, or this is not the first node
 * @param checkpointed whether the node has sent the timed checkpoint signal
 * @param outcome present exactly when the phase is ENDED
 */
public record RunReport(
        UUID run,
        String node,
        Phase phase,
        long startedAtMillis,
        boolean checkpointed,
        @Nullable Outcome outcome) implements FromAgent {

    public RunReport {
        if ((phase == Phase.ENDED) != (outcome != null)) {
            throw new IllegalArgumentException("a report has an outcome exactly when its run has ended");
        }
    }

    public enum Phase {
        /** The site's prologue is running. */
        PREPARING,
        /** Ready for {@code oarsh}; on the first node, about to start. */
        PREPARED,
        RUNNING,
        SUSPENDED,
        /** No process is left, and the node is clean. */
        ENDED
    }
}
