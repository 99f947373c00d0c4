package dev.oarlock.cli.submit;

import dev.oarlock.cli.backend.JobIds;
import dev.oarlock.cli.backend.ServerCommand;
import dev.oarlock.cli.output.Export;
import dev.oarlock.cli.status.OutputFollower;
import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.config.LimitSettings;
import dev.oarlock.server.request.JobRequest;
import dev.oarlock.server.service.Amendments;
import dev.oarlock.server.service.Submissions;
import dev.oarlock.server.service.Submitted;
import dev.oarlock.server.view.JobView;
import dev.oarlock.wire.relay.Failure;
import dev.oarlock.wire.relay.RelayCommand;
import dev.oarlock.wire.relay.Session;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "oarsub",
        description = "Submit a job, and print its id.",
        footer = {
            "  oarsub -l gpu=1,walltime=4h 'python train.py --lr 0.1'",
            "  oarsub -I -l gpu=1,walltime=1h                     a shell on a node",
            "  oarsub -S ./job.sh                                  with the script's #OAR lines",
            "  oarsub -l host=2/gpu=4 -p \"gpu_model='A100'\" ./run.sh",
            "  oarsub -l gpu=0.25 --array-param-file rates.txt --array-cap 8 ./train.sh",
            "  oarsub -l gpu=1 --input model=~/model --shards parts ./score.sh",
            "  oarsub --after-ok 42 --wait ./report.sh            returns the job's exit status",
            "  oarsub --retry 42 -l gpu=1,mem=64G                 what failed of array 42, with more memory",
            "  oarsub --dry-run -l gpu=8,walltime=1d ./run.sh     where and when it would run"
        })
public final class Oarsub extends ServerCommand {

    @Parameters(paramLabel = "COMMAND", description = "One line for your shell. Put it in quotes if it has arguments.")
    private @Nullable List<String> words;

    @Mixin
    private final JobOptions options = new JobOptions();

    @Option(
            names = {"-S", "--scanscript"},
            description = "Also take options from the script's #OAR lines.")
    private boolean scan;

    @Option(
            names = {"-r", "--reservation"},
            paramLabel = "START[,END]",
            description = "Reserve for a date, \"YYYY-MM-DD hh:mm:ss\" or now. The command is then optional.")
    private @Nullable String reservation;

    @Mixin
    private final CronOptions recurring = new CronOptions();

    @Option(names = "--resubmit", paramLabel = "ID", description = "Submit a copy of a finished job of yours.")
    private @Nullable String original;

    @Option(
            names = "--retry",
            paramLabel = "ID",
            description =
                    "Run again what has failed of this job or array, perhaps with another -l, -p or -q. What failed because of it waits again.")
    private @Nullable String retried;

    @Option(
            names = "--reload-script",
            description = "With --retry or --resubmit: run the script as it is now, and not as it was submitted.")
    private boolean reload;

    @Option(names = "--wait", description = "Return when the job or the array has ended, with its exit status.")
    private boolean wait;

    @Option(names = "--follow", description = "The same, and show the job's output meanwhile.")
    private boolean follow;

    @Option(
            names = {"-I", "--interactive"},
            description = "Open a shell in the job, or run the command at this terminal. Leaving it ends the job.")
    private boolean interactive;

    @Option(
            names = {"-C", "--connect"},
            paramLabel = "ID",
            description = "Open a shell in a running job of yours. Leaving it does not end the job.")
    private @Nullable String connect;

    @Option(names = "--dry-run", description = "Say where and when the job would run, and submit nothing.")
    private boolean dryRun;

    @Mixin
    private final Export export = new Export();

    /** OAR's flag for its notices, which are always shown here. */
    @Option(
            names = {"-v", "--verbose"},
            hidden = true)
    boolean verbose;

    @Spec
    private @Nullable CommandSpec spec;

    @Override
    public CompletableFuture<Integer> run(Session session) {
        if (connect != null) {
            return connect(session, connect);
        }
        if (interactive && (reservation != null || wait || follow)) {
            throw new Failure(
                    reservation != null ? OarsubStatus.DATE : OarsubStatus.USAGE,
                    reservation != null
                            ? "a reservation cannot be interactive; reserve with -r, and connect with -C when it runs"
                            : "-I waits for the job by itself; leave out --wait and --follow");
        }
        OarsubOutput receipt = new OarsubOutput(session, export.isWanted() ? export : null);
        if (retried != null) {
            return retry(session, receipt, retried);
        }
        if (reload && original == null) {
            throw Refusal.malformed(
                    "--reload-script goes with --retry or --resubmit; for a job that waits, use oaralter");
        }
        Optional<Submitted> earlier = receipt.remembered();
        if (earlier.isPresent()) {
            return answer(session, receipt, earlier.get());
        }
        if (original != null) {
            return resubmit(session, original)
                    .thenComposeAsync(jobs -> answer(session, receipt, jobs), session.workers());
        }
        if (recurring.isWanted()) {
            if (wait || follow || interactive || dryRun) {
                throw Refusal.malformed(
                        "a recurring job has no one start or end; leave out --wait, --follow, -I and --dry-run");
            }
            return submission(session)
                    .thenCompose(job -> recurring.add(service(), caller(session), session, export, job));
        }
        Submissions submissions = service().submissions();
        return submission(session)
                .thenCompose(job -> dryRun
                        ? submissions
                                .dryRun(caller(session), job, session::notice)
                                .thenApply(plan ->
                                        receipt.rehearsal(plan, service().now()))
                        : submissions
                                .submit(caller(session), job, session::notice)
                                .thenComposeAsync(jobs -> answer(session, receipt, jobs), session.workers()));
    }

    @Override
    public Optional<String> insteadOf(String option) {
        return SlurmHabits.insteadOf(option);
    }

    @Override
    public int statusOf(Refusal refusal) {
        return connect != null
                ? OarsubStatus.CONNECTION
                : original != null || retried != null ? OarsubStatus.RESUBMISSION : OarsubStatus.of(refusal);
    }

    private CompletableFuture<JobRequest> submission(Session session) {
        LimitSettings limits = service().settings().limits();
        CallerFiles files = new CallerFiles(session);
        Script script =
                new Script(session, files, Objects.requireNonNull(spec), options, command(), recurring.isWanted());
        return (scan ? script.apply(limits) : script.keep(limits))
                .thenCompose(scanned -> files.parameters(options.parameterFile, limits)
                        .thenCompose(parameters -> Shards.largestFirst(files, options.shards)
                                .thenApply(shards -> new OarsubRequest(
                                                session,
                                                files,
                                                options,
                                                service().settings().jobs().exportsAll())
                                        .filledIn(
                                                scanned,
                                                parameters,
                                                shards,
                                                reservation,
                                                interactive,
                                                service().now()))))
                .thenApply(this::checked);
    }

    private JobRequest checked(JobRequest job) {

        if (interactive && job.types().contains("noop")) {
            throw new Failure(OarsubStatus.NOOP, "a noop job has no shell; leave out -I or -t noop");
        }
        if (follow && job.array().size() != null) {
            throw new Failure(
                    OarsubStatus.USAGE,
                    "--follow shows one job; use --wait for the array, or oarstat --follow for a job of it");
        }
        return job;
    }

    private CompletableFuture<Integer> connect(Session session, String id) {
        if (!onlyOptions("--connect", "--verbose")) {
            throw Refusal.malformed("-C enters a job as it is, so it takes no other option");
        }
        return new JobTerminal(service(), session)
                .visit(JobIds.parse(service().jobs(), id), command().line());
    }

    private boolean onlyOptions(String... allowed) {
        return Objects.requireNonNull(spec).commandLine().getParseResult().matchedOptions().stream()
                .allMatch(option -> List.of(allowed).contains(option.longestName()));
    }

    private CommandText command() {
        List<String> typed = words == null ? List.of() : words;
        if (typed.size() > 1) {
            throw new Failure(
                    OarsubStatus.USAGE,
                    "the command must be one word; put it in quotes with its arguments, as in: oarsub "
                            + Excerpt.of(String.join(" ", typed)));
        }
        boolean optional = !scan
                && (reservation != null
                        || recurring.reserves()
                        || dryRun
                        || interactive
                        || connect != null
                        || (options.types != null && options.types.contains("noop")));
        if (typed.isEmpty() ? !optional : typed.get(0).isBlank()) {
            throw new Failure(
                    OarsubStatus.USAGE,
                    "give a command to run, as in: oarsub -l gpu=1 ./job.sh. \"oarsub --help\" has more");
        }
        return new CommandText(!typed.isEmpty() ? typed.get(0) : dryRun ? "true" : "");
    }

    private CompletableFuture<Submitted> resubmit(Session session, String typed) {
        long id = JobIds.parse(service().jobs(), typed);
        return edit(session, id, "--resubmit", "--follow")
                .thenCompose(edit -> service()
                        .submissions()
                        .resubmit(
                                caller(session), id, edit, session.invocation().key(), session::notice));
    }

    private CompletableFuture<Integer> retry(Session session, OarsubOutput receipt, String typed) {
        long id = JobIds.parse(service().jobs(), typed);
        if (!session.invocation().note().isEmpty()) {
            return await(session, receipt, service().jobs().require(id).arrayId(), true);
        }
        return edit(session, id, "--retry")
                .thenCompose(edit ->
                        service().retries().retry(caller(session), id, !JobIds.hasIndex(typed), edit, session::notice))
                .thenComposeAsync(
                        done -> receipt.print(done).thenCompose(printed -> {
                            if (!wait) {
                                return RelayCommand.exit(0);
                            }
                            session.remember("retried");
                            return await(session, receipt, done.array(), true);
                        }),
                        session.workers());
    }

    /** What is to differ in a job that runs again. */
    private CompletableFuture<Amendments.JobEdit> edit(Session session, long id, String... own) {
        if (words != null
                || !onlyOptions(Stream.concat(
                                Stream.of(own),
                                Stream.of(
                                        "--resource",
                                        "--property",
                                        "--queue",
                                        "--reload-script",
                                        "--wait",
                                        "--json",
                                        "--yaml",
                                        "--verbose"))
                        .toArray(String[]::new))) {
            throw Refusal.malformed(
                    own[0] + " runs the job as it was, but for -l, -p, -q and --reload-script; leave out the rest");
        }
        return JobEdits.read(
                session,
                service(),
                options.resources,
                options.filter,
                options.queue,
                reload ? List.of(service().jobs().require(id)) : List.of());
    }

    private CompletableFuture<Integer> answer(Session session, OarsubOutput receipt, Submitted jobs) {
        if (reservation != null) {
            session.printError("Reservation valid --> OK\n");
        }
        if (!wait && !follow && !interactive) {
            return receipt.print(jobs);
        }
        receipt.remember(jobs);
        return receipt.print(jobs).thenCompose(printed -> {
            session.flush();
            if (interactive) {
                return new JobTerminal(service(), session).main(jobs.firstJob());
            }
            if (follow) {
                return new OutputFollower(service(), session).follow(jobs.firstJob());
            }
            return await(session, receipt, jobs.firstJob(), jobs.array());
        });
    }

    private CompletableFuture<Integer> await(Session session, OarsubOutput receipt, long array, boolean nameTheJob) {
        session.flush();
        session.releaseOptions();
        CompletableFuture<Optional<JobView>> ended = service().waiters().ended(array);
        session.onClose(() -> ended.cancel(false));
        return ended.thenApply(
                failure -> failure.map(job -> receipt.failure(job, nameTheJob)).orElse(0));
    }
}
