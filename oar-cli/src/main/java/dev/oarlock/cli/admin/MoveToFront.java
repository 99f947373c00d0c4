package dev.oarlock.cli.admin;

import dev.oarlock.cli.backend.ServerCommand;
import dev.oarlock.cli.jobs.JobResults;
import dev.oarlock.cli.jobs.JobSelection;
import dev.oarlock.wire.relay.Session;
import java.util.List;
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
        List<Long> ids = selection.ids(service(), job -> !job.hasStarted() && !job.isReservation());
        return JobResults.report(
                session, service().control().promote(caller(session), ids), "is at the front of its queue.");
    }
}
