package dev.oarlock.agent.run;

import dev.oarlock.agent.cgroup.Cgroup;
import dev.oarlock.core.agent.Outcome;
import dev.oarlock.core.agent.Outcome.Cause;
import dev.oarlock.core.agent.RunSpec;
import java.util.OptionalLong;

/**
 * Turns the last line of a run's status file into the {@link Outcome} for the server, with a message for the job's
 * owner.
 */
final class RunOutcomes {
    private RunOutcomes() {}

    static Outcome of(
            RunRecord record, RunStatus.EndLine ending, Cgroup.MemoryUse memory, OptionalLong reachedProcessLimit) {
        String node = record.node();
        String detail = ending.detail();
        RunSpec.Command command = record.spec().command();
        Integer waitStatus = ending.cause().equals("exited") ? Integer.valueOf(detail) : null;
        long peakMb = (memory.peakBytes() + (1 << 20) - 1) >> 20;
        String limitReached =
                memory.kills() > 0 ? outOfMemory(record, peakMb) : tooManyProcesses(reachedProcessLimit, node);
        Cause cause = cause(ending.cause());
        String message = switch (ending.cause()) {
            case "exited", "stopped", "walltime", "left" -> limitReached;
            case "abandoned" -> "No terminal came to it on " + node;
            case "prologue" -> "The prologue failed on " + node + ": " + detail;
            case "refused" -> "The prologue refused the job on " + node + ": " + detail;
            case "directory" -> "Cannot enter the directory " + command.directory() + " on " + node + ": " + detail;
            case "stdout" -> "Cannot write the output file " + command.stdout() + " on " + node + ": " + detail;
            case "stderr" -> "Cannot write the error file " + command.stderr() + " on " + node + ": " + detail;
            case "input", "full" -> detail;
            case "account" -> account(detail, record.spec().job().user(), node);
            case "accounts" ->
                node + " finds no account named " + record.spec().job().user()
                        + ", and its directory service may be away";
            case "disk" ->
                "Its TMPDIR held " + detail + ", and was filling the disk of " + node
                        + ". Write less there, or to another disk";
            case "scratch" -> "Cannot make the temporary folder " + record.scratch() + " on " + node + ": " + detail;
            case "devices" -> "Cannot keep the job to its GPUs on " + node + ": " + detail;
            case "shutdown" -> "The job's supervisor on " + node + " was told to end, as at a shutdown";
            case "rebooted" -> node + " restarted";
            case "lost" -> "The job's supervisor on " + node + " was killed, so the job's status is unknown";
            default -> "Cannot start the job on " + node + ": " + detail;
        };
        if (waitStatus != null && waitStatus != 0 && memory.kills() > 0) {
            cause = Cause.OUT_OF_MEMORY;
        }
        return new Outcome(cause, waitStatus, message, ending.atMillis(), peakMb);
    }

    private static Cause cause(String word) {
        return switch (word) {
            case "exited" -> Cause.EXITED;
            case "stopped" -> Cause.STOPPED;
            case "left" -> Cause.LEFT;
            case "abandoned" -> Cause.ABANDONED;
            case "prologue" -> Cause.PROLOGUE_FAILURE;
            case "refused" -> Cause.PROLOGUE_REFUSAL;
            case "walltime" -> Cause.WALLTIME;
            case "directory" -> Cause.WORKING_DIRECTORY;
            case "stdout", "stderr" -> Cause.OUTPUT_FILES;
            case "input" -> Cause.INPUT;
            case "full" -> Cause.CACHE_FULL;
            case "account" -> Cause.ACCOUNT;
            case "accounts" -> Cause.ACCOUNTS_AWAY;
            case "disk" -> Cause.DISK_FULL;
            case "shutdown", "rebooted", "lost" -> Cause.LOST;
            case "spool" -> Cause.SPOOL_FAILURE;
            default -> Cause.LAUNCH_FAILURE;
        };
    }

    private static String outOfMemory(RunRecord record, long peakMb) {
        long limit = record.host().memoryMb();
        // The kernel counts a kill also when the whole host ran out, and the job was merely its choice.
        if (limit == 0 || (peakMb > 0 && peakMb < limit * 9 / 10)) {
            return record.node() + " ran out of memory and killed a process of the job, whose peak was " + peakMb
                    + " MB";
        }
        return "Out of memory on " + record.node() + ": a process was killed at the job's limit of " + limit + " MB"
                + (peakMb > 0 ? " (peak " + peakMb + " MB)" : "") + ". Ask for more with mem= in -l";
    }

    private static String tooManyProcesses(OptionalLong limit, String node) {
        return limit.isEmpty()
                ? ""
                : "It reached its limit of " + limit.getAsLong() + " processes and threads on " + node
                        + ". A job with more cores may have more";
    }

    private static String account(String problem, String user, String node) {
        return switch (problem) {
            case "root" -> node + " does not run root's jobs. Submit as an ordinary user";
            case "unprivileged" -> "The agent on " + node + " is not root, so it cannot run a job as " + user;
            default -> node + " has no account named " + user;
        };
    }
}
