package dev.oarlock.core.agent;

import org.jspecify.annotations.Nullable;

/**
 * How a run ended on one node.
 *
 * @param waitStatus the command's raw wait status; null if it never ran, or the node killed it
 * @param message a sentence for the job's owner, empty for a plain exit
 * @param peakMemoryMb 0 if the node cannot measure it
 * @param epilogueError why the site's epilogue failed, or empty
 */
public record Outcome(
        Cause cause,
        @Nullable Integer waitStatus,
        String message,
        long endedAtMillis,
        long peakMemoryMb,
        String epilogueError) {
    public Outcome(Cause cause, @Nullable Integer waitStatus, String message, long endedAtMillis, long peakMemoryMb) {
        this(cause, waitStatus, message, endedAtMillis, peakMemoryMb, "");
    }

    public Outcome afterEpilogue(String error) {
        return new Outcome(cause, waitStatus, message, endedAtMillis, peakMemoryMb, error);
    }

    public enum Cause {
        /** The command ended by itself, with any status. */
        EXITED,
        /** An interactive job's shell was left, or its terminal hung up. */
        LEFT,
        /** No terminal came to an interactive job. */
        ABANDONED,
        /** The server asked for it. */
        STOPPED,
        WALLTIME,
        /** The kernel killed a process at the job's memory limit, and the job failed. */
        OUT_OF_MEMORY,
        /** The owner cannot enter the job's directory. The node is not at fault. */
        WORKING_DIRECTORY,
        /** The owner cannot open an output file. The node is not at fault. */
        OUTPUT_FILES,
        /** An input cannot be read, or does not fit. The node is not at fault. */
        INPUT,
        /** An input would fit, but for the copies that other jobs use. */
        CACHE_FULL,
        /** The node does not run this user's jobs: no such account, root, or an unprivileged agent. */
        ACCOUNT,
        /** The node could not start the command, and may be at fault. */
        LAUNCH_FAILURE,
        /** The node could not record the run, as on a full disk. Its health check tells when that is over. */
        SPOOL_FAILURE,
        /** The site's prologue failed, so the node may be at fault. */
        PROLOGUE_FAILURE,
        /** The site's prologue turned this job away. The node is not at fault. */
        PROLOGUE_REFUSAL,
        /** The node restarted or the supervisor was killed, so the status is unknown. */
        LOST,
        /** The node cannot look up accounts, as when its directory service is away. */
        ACCOUNTS_AWAY,
        /** The job was ended because its temporary folder was filling the disk. */
        DISK_FULL;

        /** Whether it is a fault of the node's that a health check follows, and that so needs no administrator. */
        public boolean liftsByItself() {
            return this == SPOOL_FAILURE || this == ACCOUNTS_AWAY;
        }
    }
}
