package dev.oarlock.core.job;

/** Which processes of a job a signal goes to. */
public enum SignalTarget {
    /** The command or, if that has no handler for it, the programs beneath it that do. */
    COMMAND,
    /** The command's own process, whatever it does with it. */
    SCRIPT,
    /** The tasks of {@code oarrun} and {@code srun} on every node, with all that they have started. */
    TASKS,
    ALL;

    public boolean isOnEveryNode() {
        return this == TASKS || this == ALL;
    }
}
