package dev.oarlock.server.request;

import dev.oarlock.core.agent.SlurmJob;
import dev.oarlock.core.data.Inputs;
import dev.oarlock.core.job.Notification;
import dev.oarlock.core.job.Signal;
import dev.oarlock.core.job.SignalTarget;
import dev.oarlock.core.text.Absence;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a job runs. It passes unchanged from the request to the stored spec.
 *
 * @param command a line for the owner's shell; empty for a job that only holds its resources
 * @param directory absolute
 * @param stdout as typed, or null for OAR's default name
 * @param checkpointSeconds how long before the walltime the checkpoint signal is sent
 * @param checkpointTarget null for the command
 * @param notification the value of {@code --notify}
 * @param umask the submitter's, or null for 022
 * @param slurm null unless it came through Slurm's commands
 */
@RecordBuilder
public record JobProgram(
        boolean interactive,
        String command,
        String directory,
        @Nullable String stdout,
        @Nullable String stderr,
        @Nullable Long checkpointSeconds,
        @Nullable Integer checkpointSignal,
        @Nullable SignalTarget checkpointTarget,
        @Nullable String notification,
        Inputs inputs,
        @Nullable Integer umask,
        @Nullable SlurmJob slurm)
        implements JobProgramBuilder.With {

    public JobProgram {
        stdout = Absence.unlessEmpty(stdout);
        stderr = Absence.unlessEmpty(stderr);

        checkpointSeconds = Absence.unlessZero(checkpointSeconds);
        checkpointSignal = Absence.unlessZero(checkpointSignal);
        notification = Absence.unlessEmpty(notification);
    }

    /** Everything else has its default. */
    public static JobProgramBuilder of(String command, String directory) {
        return JobProgramBuilder.builder().command(command).directory(directory).inputs(Inputs.NONE);
    }

    public Signal signal() {
        return checkpointSignal == null ? Signal.CHECKPOINT : new Signal(checkpointSignal);
    }

    public SignalTarget signalTarget() {
        return Objects.requireNonNullElse(checkpointTarget, SignalTarget.COMMAND);
    }

    /** Whether it is ready for the signal, which would otherwise kill it. */
    public boolean checkpoints() {
        return checkpointSeconds != null || checkpointSignal != null;
    }

    public Optional<Notification> parsedNotification() {
        return Optional.ofNullable(notification).map(Notification::parse);
    }
}
