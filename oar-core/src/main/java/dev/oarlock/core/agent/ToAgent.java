package dev.oarlock.core.agent;

import dev.oarlock.core.job.SignalTarget;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What the server tells an agent. A message says what should be so, and may be repeated at any time: after a
 * {@link Hello} the server sends whatever closes the gap. Only {@link Signal} acts again when repeated.
 */
public sealed interface ToAgent {
    /**
     * Prepares the node, and on the job's first node starts the command. Answered with the run's present report.
     *
     * @param repeated whether it was sent before, in which case it may have run before a crash of the node
     * @param peers how the job's agents reach one another, which the agent port fills in
     */
    record Launch(String node, RunSpec spec, boolean repeated, Peers peers) implements ToAgent {
        public Launch(String node, RunSpec spec) {
            this(node, spec, false, new Peers("", List.of()));
        }

        public Launch again() {
            return new Launch(node, spec, true, peers);
        }

        public Launch with(RunSpec other) {
            return new Launch(node, other, repeated, peers);
        }
    }

    /** SIGTERM, the grace time, then SIGKILL. Answered with ENDED once the node is clean, for an unknown run too. */
    record Stop(UUID run, String node) implements ToAgent {}

    /**
     * Signals the command, on the first node, unless it has another target.
     *
     * @param name the signal's name without {@code SIG}, for the line on the job's stderr
     */
    record Signal(
            UUID run,
            String node,
            int number,
            String name,
            boolean checkpoint,
            @Nullable SignalTarget target) implements ToAgent {}

    /** Stops every process of the run and its walltime clock. Answered with SUSPENDED. */
    record Suspend(UUID run, String node) implements ToAgent {}

    /** Answered with RUNNING, or with PREPARED on a node that is not the first. */
    record Resume(UUID run, String node) implements ToAgent {}

    /** Replaces the whole walltime, which still counts from the start. */
    record SetWalltime(UUID run, String node, long seconds) implements ToAgent {}

    /** The end of the run is committed, so the agent may drop its record. Ignored for a run that has not ended. */
    record Forget(UUID run, String node) implements ToAgent {}

    /** All the inputs that jobs are about to need on a node. The fetch of one that is no longer listed is cancelled. */
    record Prefetch(String node, List<Wanted> inputs) implements ToAgent {
        public Prefetch {
            inputs = List.copyOf(inputs);
        }
    }
}
