package dev.oarlock.agent.run;

import dev.oarlock.agent.cgroup.Cgroup;
import io.soabase.recordbuilder.core.RecordBuilder;
import org.jspecify.annotations.Nullable;

/**
 * What a run's status file says. The supervisor appends a line for each thing that happens.
 *
 * @param supervisor its pid, or 0 until the node is prepared
 * @param startedAtMillis 0 until the command has started, or the run is known to have none
 * @param stagedMillis how long its inputs took to come
 * @param cpuMillis what all its processes used, which the supervisor says at the end
 * @param memory what the agent read from the cgroup before it removed it
 * @param epilogue its error, which is empty if it passed; null until it has run
 */
@RecordBuilder
record RunStatus(
        long supervisor,
        long startedAtMillis,
        long stagedMillis,
        long cpuMillis,
        boolean suspended,
        boolean checkpointed,
        @Nullable EndLine ending,
        Cgroup.@Nullable MemoryUse memory,
        @Nullable String epilogue)
        implements RunStatusBuilder.With {
    static final RunStatus NOTHING = RunStatusBuilder.builder().build();

    /** The cause is one word, such as {@code exited}, and the detail a wait status or the system's error. */
    record EndLine(long atMillis, String cause, String detail) {
        String line() {
            return "ended " + atMillis + " " + cause + " " + detail.replace('\n', ' ') + ".";
        }
    }

    boolean isPrepared() {
        return supervisor != 0;
    }

    boolean hasStarted() {
        return startedAtMillis != 0;
    }

    /** A line that a full disk or a crash cut short is skipped. The one that matters ends in a full stop. */
    static RunStatus parse(String text) {
        RunStatusBuilder status = RunStatusBuilder.builder();
        for (String line : text.substring(0, text.lastIndexOf('\n') + 1).split("\n", -1)) {
            boolean whole = line.endsWith(".");
            String[] words = (whole ? line.substring(0, line.length() - 1) : line).split(" ", 4);
            try {
                switch (words[0]) {
                    case "supervisor" -> status.supervisor(Long.parseLong(words[1]));
                    case "started" -> status.startedAtMillis(Long.parseLong(words[1]));
                    case "staged" -> status.stagedMillis(Long.parseLong(words[1]));
                    case "cpu" -> status.cpuMillis(Long.parseLong(words[1]));
                    case "suspended" -> status.suspended(true);
                    case "resumed" -> status.suspended(false);
                    case "checkpointed" -> status.checkpointed(true);
                    case "memory" ->
                        status.memory(new Cgroup.MemoryUse(Long.parseLong(words[1]), Long.parseLong(words[2])));
                    case "epilogue" ->
                        status.epilogue(whole ? line.substring("epilogue ".length(), line.length() - 1) : null);
                    case "ended" -> {
                        if (whole && status.ending() == null) {
                            status.ending(
                                    new EndLine(Long.parseLong(words[1]), words[2], words.length > 3 ? words[3] : ""));
                        }
                    }
                    default -> {}
                }
            } catch (NumberFormatException | IndexOutOfBoundsException e) {
                // Cut short.
            }
        }
        return status.build();
    }
}
