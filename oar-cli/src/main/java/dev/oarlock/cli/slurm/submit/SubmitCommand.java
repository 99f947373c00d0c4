package dev.oarlock.cli.slurm.submit;

import dev.oarlock.cli.slurm.SlurmCommand;
import dev.oarlock.cli.submit.JobTerminal;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.request.JobRequest;
import dev.oarlock.server.service.Submitted;
import dev.oarlock.server.view.JobView;
import dev.oarlock.wire.relay.Session;
import dev.oarlock.wire.shell.TaskPlanBuilder;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** What sbatch, srun and salloc share: their options, and the wait for an interactive job. */
abstract class SubmitCommand extends SlurmCommand {
    static final String NO_COMPONENTS =
            "there are no heterogeneous jobs; ask for the largest part on every node, or submit with oarsub -l A+B";

    private static final int BAD_SYNTAX = 255;

    @Spec
    private @Nullable CommandSpec spec;

    final CommandLine parser() {
        return Objects.requireNonNull(spec).commandLine();
    }

    /** Those of the command line. */
    final SlurmOptions typed() {
        return SlurmOptions.of(parser().getParseResult());
    }

    static List<String> program(@Nullable List<String> words) {
        if (words != null && words.get(0).equals(":")) {
            throw Refusal.impossible(NO_COMPONENTS);
        }
        return words == null ? List.of() : List.copyOf(words);
    }

    static String baseName(String path) {
        return path.substring(path.lastIndexOf('/') + 1);
    }

    /** The job that an earlier try of this command has submitted, or else a new one. From then on the command outlasts the server. */
    final CompletableFuture<Long> submitOnce(Session session, Supplier<JobRequest> request) {
        String note = session.invocation().note();
        return (note.matches("\\d{1,18}")
                        ? CompletableFuture.completedFuture(Long.valueOf(note))
                        : service()
                                .submissions()
                                .submit(caller(session), request.get(), notices(session))
                                .thenApplyAsync(Submitted::firstJob, session.workers()))
                .thenApply(id -> {
                    session.remember(id.toString());
                    return id;
                });
    }

    /** Submits an interactive job, and has the relay carry out a plan in it once it runs. */
    final CompletableFuture<Integer> allocate(
            Session session,
            SlurmOptions options,
            List<String> words,
            String name,
            Function<JobView, TaskPlanBuilder> plan) {
        JobTerminal terminal = new JobTerminal(service(), session);
        return submitOnce(session, () -> new SlurmRequest(session, service(), options).interactive(words, name))
                .thenCompose(id -> {
                    CompletableFuture<Integer> entered = terminal.attend(
                            id,
                            1,
                            job -> session.handOver(
                                    plan.apply(job).holdsJob(true).build().handOver()));
                    CompletableFuture.delayedExecutor(1, TimeUnit.SECONDS, session.workers())
                            .execute(() -> {
                                if (!entered.isDone() && !options.has(SlurmOption.QUIET)) {
                                    session.notice("job " + id + " queued and waiting for resources; scontrol show job "
                                            + id + " says why");
                                    session.flush();
                                }
                            });
                    return entered;
                });
    }

    @Override
    public final Optional<String> insteadOf(String option) {
        // A short option may have its value attached.
        return SlurmOption.insteadOf(option.matches("-[^-].+") ? option.substring(0, 2) : option);
    }

    @Override
    public final int usageStatus() {
        return BAD_SYNTAX;
    }

    @Override
    public final int statusOf(Refusal refusal) {
        return refusal.kind() == Refusal.Kind.MALFORMED ? BAD_SYNTAX : 1;
    }
}
