package dev.oarlock.cli.jobs;

import dev.oarlock.cli.backend.ServerCommand;
import dev.oarlock.core.job.JobState;
import dev.oarlock.server.identity.Caller;
import dev.oarlock.wire.relay.Session;
import java.util.concurrent.CompletableFuture;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "oarhold",
        description = "Keep waiting jobs from starting, until oarresume.",
        footer = {
            "  oarhold 42 43",
            "  oarhold --array 42                 all of an array that has not started",
            "  oarhold --sql \"project='demo'\""
        })
public final class Oarhold extends ServerCommand {

    @Mixin
    private final JobSelection selection = new JobSelection();

    @Option(
            names = {"-r", "--running"},
            description = "Suspend running jobs too. For administrators.")
    private boolean running;

    @Override
    public CompletableFuture<Integer> run(Session session) {
        Caller caller = caller(session);
        return JobResults.report(
                session,
                selection
                        .ids(
                                service(),
                                caller,
                                job -> job.state() == JobState.WAITING || (running && job.state() == JobState.RUNNING))
                        .thenCompose(ids -> service().control().hold(caller, ids, running)),
                "Hold request was sent to the OAR server.");
    }
}
