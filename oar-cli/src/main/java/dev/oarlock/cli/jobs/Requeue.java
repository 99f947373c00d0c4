package dev.oarlock.cli.jobs;

import dev.oarlock.cli.backend.JobIds;
import dev.oarlock.cli.backend.ServerCommand;
import dev.oarlock.server.identity.Caller;
import dev.oarlock.wire.relay.Session;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "requeue",
        description = "Put running or ended jobs back in the queue, with their ids and their output files.",
        footer = {"  oar requeue       from inside a job, which it stops", "  oar requeue 42"})
public final class Requeue extends ServerCommand {
    @Mixin
    private final JobSelection selection = new JobSelection();

    @Override
    public CompletableFuture<Integer> run(Session session) {
        Caller caller = caller(session);
        String own = session.invocation().environment().get("OAR_JOB_ID");
        CompletableFuture<List<Long>> selected = own != null && !selection.isGiven()
                ? CompletableFuture.completedFuture(
                        List.of(JobIds.parse(service().jobs(), own)))
                : selection.ids(service(), caller, job -> job.state().holdsResources());
        return JobResults.report(
                session,
                selected.thenCompose(ids -> service().control().requeue(caller, ids)),
                "goes back to the queue.");
    }
}
