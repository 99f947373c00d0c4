package dev.oarlock.server.service;

import dev.oarlock.core.filter.Filter;
import dev.oarlock.core.job.JobTypes;
import dev.oarlock.core.plan.Planner;
import dev.oarlock.core.plan.explain.Explanation;
import dev.oarlock.core.request.Walltime;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.admission.Application;
import dev.oarlock.server.config.Settings;
import dev.oarlock.server.controller.Controller;
import dev.oarlock.server.decision.JobSubmitter;
import dev.oarlock.server.forecast.StartEstimator;
import dev.oarlock.server.identity.Caller;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.state.Spec;
import dev.oarlock.server.store.JobHistory;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** New jobs. A refusal is thrown, or is what the future fails with, and either way nothing is stored. */
public final class Submissions {
    private static final String DEFAULT_PROJECT = "default";

    private final Controller controller;
    private final Planner planner;
    private final JobHistory history;
    private final JobIntake intake;
    private final Settings settings;
    private final StartEstimator estimator;
    private final Map<List<String>, CompletableFuture<Submitted>> underWay = new ConcurrentHashMap<>();

    Submissions(
            Controller controller,
            Planner planner,
            JobHistory history,
            JobIntake intake,
            Settings settings,
            StartEstimator estimator) {
        this.controller = controller;
        this.planner = planner;
        this.history = history;
        this.intake = intake;
        this.settings = settings;
        this.estimator = estimator;
    }

    /** A submission with the key of an earlier one gets that one's answer. */
    public CompletableFuture<Submitted> submit(Caller caller, Submission job, Consumer<String> notices) {
        return once(caller, job.key(), () -> draft(caller, job, notices));
    }

    /** Submits a copy of the caller's own finished job, which goes through admission again. */
    public CompletableFuture<Submitted> resubmit(Caller caller, long id, String key, Consumer<String> notices) {
        return once(caller, key, () -> {
            JobRecord original = history.job(id).orElseThrow(() -> JobQueries.unknown(id));
            Spec spec = original.spec();
            checkCopyable(caller, original);
            JobIntake.Admitted admitted = intake.admit(Amendments.application(spec, caller), List.of(), 0, notices);
            Spec copy = new Spec(
                    0,
                    spec.user(),
                    spec.name(),
                    admitted.project(),
                    admitted.demand(),
                    spec.program(),
                    0,
                    0,
                    spec.commandLine(),
                    key);
            return new JobSubmitter.Draft(copy, List.of(original.member().parameters()), false, original);
        });
    }

    private static void checkCopyable(Caller caller, JobRecord job) {
        if (!caller.owns(job)) {
            throw new Refusal(
                    Refusal.Kind.FORBIDDEN,
                    "job " + job.id() + " belongs to " + job.user() + "; only they may submit it again");
        }
        if (!job.state().isEnded()) {
            throw JobControl.wrongState(job, "only a finished job can be submitted again");
        }
        if (job.spec().program().interactive() || job.demand().isReservation()) {
            throw new Refusal(
                    Refusal.Kind.WRONG_STATE, "job " + job.id() + " was interactive or a reservation; submit it anew");
        }
    }

    /** Where and when the job would run, or its first if it is an array. It is refused as a submission would be. */
    public CompletableFuture<Explanation> dryRun(Caller caller, Submission job, Consumer<String> notices) {
        JobSubmitter.Draft draft = draft(caller, job, notices);
        return controller
                .decide(tx -> JobSubmitter.rehearse(tx, draft, caller.zone()))
                .thenApplyAsync(rehearsal ->
                        estimator.complete(rehearsal.explain(planner), rehearsal.withJob(), rehearsal.now()));
    }

    /** What admission makes of a job, for a caller that stores it by itself. */
    public Spec admitted(Caller caller, Submission job) {
        return draft(caller, job, notice -> {}).spec();
    }

    private JobSubmitter.Draft draft(Caller caller, Submission job, Consumer<String> notices) {
        return draft(caller, job, 0, notices);
    }

    JobSubmitter.Draft draft(Caller caller, Submission job, long recurrence, Consumer<String> notices) {
        long now = controller.now();
        SubmissionLimits.check(job, settings.limits(), now, caller.zone());
        Application application = new Application(
                caller.user(),
                caller.administrator(),
                job.name(),
                job.project().isEmpty() ? DEFAULT_PROJECT : job.project(),
                job.queue(),
                job.alternatives(),
                job.filter(),
                Filter.ALWAYS,
                JobTypes.parse(job.types(), caller.zone(), now),
                job.program().interactive(),
                job.reservedFor() == 0 ? 0 : Math.max(now, job.reservedFor()),
                job.array().size(),
                recurrence);
        JobIntake.Admitted admitted =
                intake.admit(application, job.dependencies(), job.array().cap(), notices);
        long walltime = admitted.demand().shortestWalltime();
        if (job.program().checkpointSeconds() >= walltime) {
            notices.accept("--checkpoint " + job.program().checkpointSeconds() + " is no shorter than the walltime of "
                    + Walltime.text(walltime) + ", so the signal comes as the job starts, and may end it");
        }
        Spec spec = new Spec(
                0,
                caller.user(),
                job.name(),
                admitted.project(),
                admitted.demand(),
                job.program(),
                0,
                job.array().size(),
                job.commandLine(),
                job.key());
        return new JobSubmitter.Draft(spec, job.array().parameters(), job.held(), null);
    }

    /** The key is claimed before the table is asked, and kept until the commit, so no retry slips between the two. */
    private CompletableFuture<Submitted> once(Caller caller, String key, Supplier<JobSubmitter.Draft> draft) {
        if (key.isEmpty()) {
            return store(caller, draft.get());
        }
        List<String> claim = List.of(caller.user(), key);
        CompletableFuture<Submitted> answer = new CompletableFuture<>();
        CompletableFuture<Submitted> earlier = underWay.putIfAbsent(claim, answer);
        if (earlier != null) {
            return earlier.copy();
        }
        // Composing on a completed future runs here, and turns what is thrown into a failure.
        return CompletableFuture.completedFuture(key)
                .thenCompose(sought -> history.submittedWith(caller.user(), sought)
                        .map(first -> CompletableFuture.completedFuture(Submitted.of(first.spec())))
                        .orElseGet(() -> store(caller, draft.get())))
                .whenComplete((submitted, failure) -> {
                    underWay.remove(claim);
                    if (failure == null) {
                        answer.complete(submitted);
                    } else {
                        answer.completeExceptionally(failure);
                    }
                })
                .copy();
    }

    private CompletableFuture<Submitted> store(Caller caller, JobSubmitter.Draft draft) {
        return controller.decide(tx -> Submitted.of(JobSubmitter.submit(tx, draft, caller.zone())));
    }
}
