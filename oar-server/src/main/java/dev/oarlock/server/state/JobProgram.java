package dev.oarlock.server.state;

import dev.oarlock.core.data.Inputs;
import dev.oarlock.core.job.Signal;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;

/**
 * What a job runs.
 *
 * @param command a line for the owner's shell; empty for a job that only holds its resources
 * @param directory absolute
 * @param stdout as typed, or empty for OAR's default name
 * @param variables exported by the submitter
 * @param checkpointSeconds how long before the walltime the checkpoint signal is sent, or 0 for never
 * @param checkpointSignal 0 if none was chosen
 * @param notification the value of {@code --notify}, or empty
 */
public record JobProgram(
        boolean interactive,
        String command,
        String directory,
        String stdout,
        String stderr,
        Map<String, String> variables,
        long checkpointSeconds,
        int checkpointSignal,
        String notification,
        Inputs inputs) {

    public JobProgram {
        variables = variables.isEmpty() ? Map.of() : Collections.unmodifiableMap(new TreeMap<>(variables));
    }

    /** With no inputs. */
    public JobProgram(
            boolean interactive,
            String command,
            String directory,
            String stdout,
            String stderr,
            Map<String, String> variables,
            long checkpointSeconds,
            int checkpointSignal,
            String notification) {
        this(
                interactive,
                command,
                directory,
                stdout,
                stderr,
                variables,
                checkpointSeconds,
                checkpointSignal,
                notification,
                Inputs.NONE);
    }

    public static JobProgram of(String command, String directory) {
        return new JobProgram(false, command, directory, "", "", Map.of(), 0, 0, "");
    }

    public Signal signal() {
        return checkpointSignal == 0 ? Signal.CHECKPOINT : new Signal(checkpointSignal);
    }

    /** Whether it is ready for the signal, which would otherwise kill it. */
    public boolean checkpoints() {
        return checkpointSeconds > 0 || checkpointSignal != 0;
    }
}
