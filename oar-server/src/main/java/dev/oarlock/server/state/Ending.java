package dev.oarlock.server.state;

import dev.oarlock.core.job.JobState;
import java.util.Optional;
import org.jdbi.v3.core.mapper.PropagateNull;
import org.jdbi.v3.core.mapper.reflect.ColumnName;
import org.jspecify.annotations.Nullable;

/**
 * How a job ended.
 *
 * @param waitStatus the command's raw wait status; null if it never ran, or Oarlock killed it
 * @param message a sentence for the owner
 */
public record Ending(
        @PropagateNull @ColumnName("end_cause") Cause cause,
        @Nullable Integer waitStatus,
        @ColumnName("end_message") String message,
        @ColumnName("ending_at") long time) {
    /** Each has the type of the event that it leaves, which is OAR's where OAR has one. */
    public enum Cause {
        /** The command ended by itself, with any status. */
        EXITED(null),
        /** A job with no command reached its walltime, or an interactive one was left. */
        COMPLETED(null),
        DELETED("FRAG_JOB_REQUEST"),
        WALLTIME("WALLTIME"),
        PREEMPTED("BESTEFFORT_KILL"),
        OUT_OF_MEMORY("OUT_OF_MEMORY"),
        WORKING_DIRECTORY("WORKING_DIRECTORY"),
        OUTPUT_FILES("OUTPUT_FILES"),
        INPUT("INPUT_ERROR"),
        ACCOUNT("ACCOUNT_ERROR"),
        LAUNCH_FAILURE("LAUNCH_ERROR"),
        /** The site's prologue turned the job away. */
        PROLOGUE("PROLOGUE_ERROR"),
        NODE_FAILURE("NODE_FAILURE"),
        DEPENDENCY("DEPENDENCY_FAILED"),
        CONTAINER_ENDED("CONTAINER_ENDED"),
        EXPIRED("EXPIRED"),
        RESERVATION_MISSED("RESERVATION_NO_NODE"),
        IDLE_GPU("IDLE_GPU_KILL"),
        SHUTDOWN("SHUTDOWN"),
        /** Its owner has sent it back to the queue. */
        REQUEUED("REQUEUE_REQUEST"),
        /** The node's cache was full of inputs that other jobs use. */
        CACHE_FULL("CACHE_FULL"),
        /** Its temporary folder was filling the disk. */
        DISK_FULL("DISK_FULL"),
        /** What was stored of it cannot be read. */
        UNREADABLE("UNREADABLE_JOB");

        private final @Nullable String event;

        Cause(@Nullable String event) {
            this.event = event;
        }

        /** Null for the natural ends. */
        public @Nullable String event() {
            return event;
        }

        public JobState finalState() {
            return event == null ? JobState.TERMINATED : JobState.ERROR;
        }
    }

    private static final String DELETED_BY = "Deleted by ";

    public static Ending deletedBy(String user, long time) {
        return new Ending(Cause.DELETED, null, DELETED_BY + user, time);
    }

    public Optional<String> deleter() {
        return message.startsWith(DELETED_BY) ? Optional.of(message.substring(DELETED_BY.length())) : Optional.empty();
    }

    /** Never empty, unlike the message. */
    public String summary() {
        return message.isEmpty() ? "Exited with status " + exitStatus() : message;
    }

    /** The statuses with which a shell says that it may not run a command, or cannot find it. */
    public boolean neverRan() {
        return cause == Cause.EXITED && (exitStatus() == 126 || exitStatus() == 127);
    }

    public boolean isSuccess() {
        return cause == Cause.COMPLETED || (cause == Cause.EXITED && exitStatus() == 0);
    }

    /** As a shell would give it: 128 plus the number for a signal, and 1 for a failure that has no status. */
    public int exitStatus() {
        if (waitStatus == null || (waitStatus == 0 && cause != Cause.EXITED)) {
            return cause == Cause.COMPLETED ? 0 : 1;
        }
        int signal = waitStatus & 0x7f;
        return signal == 0 ? (waitStatus >> 8) & 0xff : 128 + signal;
    }
}
