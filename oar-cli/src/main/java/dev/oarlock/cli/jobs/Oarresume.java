package dev.oarlock.cli.jobs;

import dev.oarlock.cli.backend.ServerCommand;
import dev.oarlock.core.job.JobState;
import dev.oarlock.wire.relay.Session;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "oarresume",
        description = "Let held or suspended jobs go on.",
        footer = {"  oarresume 42 43", "  oarresume --array 42"})
public final class Oarresume extends ServerCommand {

    @Mixin
    private final JobSelection selection = new JobSelection();

    @Override
    public CompletableFuture<Integer> run(Session session) {
        List<Long> ids =
                selection.ids(service(), job -> job.state() == JobState.HOLD || job.state() == JobState.SUSPENDED);
        return JobResults.report(
                session,
                service().control().resume(caller(session), ids),
                "Resume request was sent to the OAR server.");
    }
}
