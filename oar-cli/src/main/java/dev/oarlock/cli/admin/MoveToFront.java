package dev.oarlock.cli.admin;

import dev.oarlock.cli.backend.ServerCommand;
import dev.oarlock.cli.jobs.JobResults;
import dev.oarlock.cli.jobs.JobSelection;
import dev.oarlock.server.identity.Caller;
import dev.oarlock.wire.relay.Session;
import java.util.concurrent.CompletableFuture;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "front",
        description = "Move waiting jobs to the front of their queues. For administrators.",
        footer = "  oar front 42")
public final class MoveToFront extends ServerCommand {

    @Mixin
    private final JobSelection selection = new JobSelection();

    @Override
    public CompletableFuture<Integer> run(Session session) {
        Caller caller = caller(session);
        return JobResults.report(
                session,
                selection
                        .ids(service(), caller, job -> !job.hasStarted() && !job.isReservation())
                        .thenCompose(ids -> service().control().promote(caller, ids)),
                "is at the front of its queue.");
    }
}
