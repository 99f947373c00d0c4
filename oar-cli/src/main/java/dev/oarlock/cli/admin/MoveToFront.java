package dev.oarlock.cli.admin;

import dev.oarlock.cli.backend.Backend;
import dev.oarlock.cli.jobs.Results;
import dev.oarlock.cli.jobs.Selection;
import dev.oarlock.wire.relay.RelayCommand;
import dev.oarlock.wire.relay.Session;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "front",
        description = "Move waiting jobs to the front of their queues. For administrators.",
        footer = "  oar front 42")
public final class MoveToFront implements RelayCommand {
    private final Backend backend;

    @Mixin
    private final Selection selection = new Selection();

    public MoveToFront(Backend backend) {
        this.backend = backend;
    }

    @Override
    public CompletableFuture<Integer> run(Session session) {
        List<Long> ids = selection.ids(backend.service(), job -> !job.hasStarted() && !job.isReservation());
        return Results.report(
                session,
                backend.service().control().promote(backend.caller(session), ids),
                "is at the front of its queue.");
    }
}
