package dev.oarlock.cli.jobs;

import dev.oarlock.cli.backend.ServerCommand;
import dev.oarlock.core.job.JobState;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.identity.Caller;
import dev.oarlock.server.view.JobView;
import dev.oarlock.wire.relay.Session;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "oarresume",
        description = "Let held or suspended jobs go on.",
        footer = {"  oarresume 42 43", "  oarresume --array 42"})
public final class Oarresume extends ServerCommand {

    @Mixin
    private final JobSelection selection = new JobSelection();

    @Option(
            names = "--restored",
            description = "Release the jobs that a restore has put on hold: yours, or all for an administrator.")
    private boolean restored;

    @Override
    public CompletableFuture<Integer> run(Session session) {
        Caller caller = caller(session);
        if (restored && selection.isGiven()) {
            throw Refusal.malformed("--restored selects the jobs by itself; leave out the ids and --sql");
        }
        CompletableFuture<List<Long>> selected = restored
                ? CompletableFuture.completedFuture(service().jobs().heldByRestore().stream()
                        .filter(job -> caller.administrator() || job.user().equals(caller.user()))
                        .map(JobView::id)
                        .toList())
                : selection.ids(
                        service(), caller, job -> job.state() == JobState.HOLD || job.state() == JobState.SUSPENDED);
        return JobResults.report(
                session,
                selected.thenCompose(ids -> service().control().resume(caller, ids)),
                "Resume request was sent to the OAR server.");
    }
}
