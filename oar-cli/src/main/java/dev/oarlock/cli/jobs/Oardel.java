package dev.oarlock.cli.jobs;

import dev.oarlock.cli.backend.ServerCommand;
import dev.oarlock.core.job.JobState;
import dev.oarlock.core.job.Signal;
import dev.oarlock.core.job.SignalTarget;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.identity.Caller;
import dev.oarlock.server.service.JobControl;
import dev.oarlock.server.service.JobControl.Result;
import dev.oarlock.wire.relay.Failure;
import dev.oarlock.wire.relay.Session;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "oardel",
        description = "Delete jobs, or send them a signal. A running job gets SIGTERM, and SIGKILL after a grace time.",
        footer = {
            "  oardel 42 43",
            "  oardel --array 42                  a whole array",
            "  oardel -u                          all your jobs",
            "  oardel -s USR1 42                  only send a signal"
        })
public final class Oardel extends ServerCommand {
    private static final int NOT_A_NUMBER = 4;
    private static final int NOT_RUNNING = 5;
    private static final int NOT_AN_ADMINISTRATOR = 8;

    @Mixin
    private final JobSelection selection = new JobSelection();

    @Option(
            names = {"-s", "--signal"},
            paramLabel = "SIGNAL",
            description = "Send this signal, by name or number, and delete nothing.")
    private @Nullable String signal;

    @Option(
            names = {"-c", "--checkpoint"},
            description = "Send the job's checkpoint signal, and delete nothing.")
    private boolean checkpoint;

    @Option(
            names = {"-b", "--besteffort"},
            description = "Make a job best-effort, or ordinary again. For administrators.")
    private boolean besteffort;

    @Option(
            names = "--force-terminate-finishing-job",
            description = "Stop waiting for a Finishing job's nodes. For administrators.")
    private boolean force;

    @Override
    public CompletableFuture<Integer> run(Session session) {
        if (countGiven(signal != null, checkpoint, besteffort, force) > 1) {
            throw Refusal.malformed("choose one of -s, -c, -b and --force-terminate-finishing-job");
        }
        Failure.withStatus(NOT_A_NUMBER, selection::words);
        Caller caller = caller(session);
        if (besteffort || force) {
            return administer(session, caller);
        }
        return signal != null || checkpoint ? signal(session, caller) : delete(session, caller);
    }

    private CompletableFuture<Integer> delete(Session session, Caller caller) {
        CompletableFuture<List<Result>> results = selection
                .ids(service(), caller, job -> true)
                .thenCompose(ids -> service().control().delete(caller, ids));
        return JobResults.report(
                        session,
                        results,
                        result -> "Deleting the job = " + result.job() + " ..." + verdict(result, "REGISTERED"),
                        refusal -> 1)
                .thenCombine(results, (status, all) -> {
                    String deleted = all.stream()
                            .filter(result -> result.refusal().isEmpty())
                            .map(result -> result.job() + " ")
                            .collect(Collectors.joining());
                    if (!deleted.isEmpty()) {
                        session.println("The job(s) [ " + deleted + "] will be deleted in the near future.");
                    }
                    return status;
                });
    }

    private CompletableFuture<Integer> signal(Session session, Caller caller) {
        JobControl control = service().control();

        Signal sent = signal == null ? null : Signal.parse(signal);
        return JobResults.report(
                session,
                selection
                        .ids(service(), caller, job -> job.state() == JobState.RUNNING)
                        .thenCompose(ids -> sent == null
                                ? control.checkpoint(caller, ids)
                                : control.signal(caller, ids, sent, SignalTarget.COMMAND)),
                result -> (sent == null
                                ? "Checkpointing the job " + result.job() + " ..."
                                : "Signaling the job " + result.job() + " with " + sent.name() + " signal.\n")
                        + verdict(result, "DONE")
                        + (result.refusal().isEmpty()
                                ? "The job " + result.job() + " was notified on " + result.detail() + ".\n"
                                : ""),
                refusal -> refusal.kind() == Refusal.Kind.WRONG_STATE ? NOT_RUNNING : 1);
    }

    private CompletableFuture<Integer> administer(Session session, Caller caller) {
        JobControl control = service().control();

        String action = besteffort ? "Changing the best-effort type of" : "Forcing the end of";
        return JobResults.report(
                session,
                selection
                        .ids(service(), caller, job -> besteffort || job.state() == JobState.FINISHING)
                        .thenCompose(ids -> Failure.withStatus(
                                NOT_AN_ADMINISTRATOR,
                                () -> besteffort
                                        ? control.toggleBestEffort(caller, ids)
                                        : control.forceEnd(caller, ids))),
                result -> action + " the job = " + result.job() + " ..." + verdict(result, "DONE"),
                refusal -> 1);
    }

    private static String verdict(Result result, String success) {
        return (result.refusal().isEmpty() ? success : "ERROR") + ".\n";
    }
}
