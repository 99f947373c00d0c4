package dev.oarlock.server.service;

import dev.oarlock.core.plan.Planner;
import dev.oarlock.core.plan.explain.Explanation;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.controller.Controller;
import dev.oarlock.server.decision.JobSubmitter;
import dev.oarlock.server.forecast.StartEstimator;
import dev.oarlock.server.identity.Caller;
import dev.oarlock.server.request.JobRequest;
import dev.oarlock.server.state.JobDemand;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.state.JobSpec;
import dev.oarlock.server.store.JobHistory;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Submits jobs. A refusal is thrown, or is what the future fails with, and either way nothing is stored. */
public final class Submissions {

    private final Controller controller;
    private final Planner planner;
    private final JobHistory history;
    private final JobIntake intake;

    private final StartEstimator estimator;
    private final Map<List<String>, CompletableFuture<Submitted>> underWay = new ConcurrentHashMap<>();

    Submissions(
            Controller controller, Planner planner, JobHistory history, JobIntake intake, StartEstimator estimator) {

        this.controller = controller;
        this.planner = planner;
        this.history = history;
        this.intake = intake;

        this.estimator = estimator;
    }

    /** A submission with the key of an earlier one gets that one's answer. */
    public CompletableFuture<Submitted> submit(Caller caller, JobRequest job, Consumer<String> notices) {
        return once(caller, job.key(), () -> {
            JobSpec spec = intake.admit(caller, job, null, notices);
            return controller.decide(tx -> Submitted.of(JobSubmitter.submit(tx, spec, job, caller.zone())));
        });
    }

    /** Submits a copy of the caller's own finished job, which goes through admission again. */
    public CompletableFuture<Submitted> resubmit(
            Caller caller, long id, @Nullable String key, Consumer<String> notices) {
        return once(caller, key, () -> {
            JobRecord original = history.job(id).orElseThrow(() -> JobQueries.unknown(id));
            checkCopyable(caller, original);
            JobDemand alone = original.demand().withDependencies(List.of()).withArrayCap(null);
            JobSpec spec = intake.admitAgain(
                    caller,
                    original.spec()
                            .with()
                            .demand(alone)
                            .arraySize(null)
                            .key(key)
                            .build(),
                    notices);
            return controller.decide(tx -> Submitted.of(JobSubmitter.copy(tx, spec, original, caller.zone())));
        });
    }

    private static void checkCopyable(Caller caller, JobRecord job) {
        if (!caller.owns(job)) {
            throw Refusal.forbidden(
                    "job " + job.id() + " belongs to " + job.user() + "; only they may submit it again");
        }
        if (!job.state().isEnded()) {
            throw JobControl.wrongState(job, "only a finished job can be submitted again");
        }
        if (job.spec().program().interactive() || job.demand().isReservation()) {
            throw Refusal.wrongState("job " + job.id() + " was interactive or a reservation; submit it anew");
        }
    }

    /** Where and when the job would run, or its first if it is an array. It is refused as a submission would be. */
    public CompletableFuture<Explanation> dryRun(Caller caller, JobRequest job, Consumer<String> notices) {
        JobSpec spec = intake.admit(caller, job, null, notices);
        return controller
                .decide(tx -> JobSubmitter.rehearse(tx, spec, job, caller.zone()))
                .thenApplyAsync(rehearsal ->
                        estimator.complete(rehearsal.explain(planner), rehearsal.withJob(), rehearsal.now()));
    }

    /** What admission makes of a job, for a caller that stores it by itself. */
    public JobSpec admitted(Caller caller, JobRequest job) {
        return intake.admit(caller, job, null, notice -> {});
    }

    /** The key is claimed before the table is asked, and kept until the commit, so no retry slips between the two. */
    private CompletableFuture<Submitted> once(
            Caller caller, @Nullable String key, Supplier<CompletableFuture<Submitted>> store) {
        if (key == null) {
            return store.get();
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
                        .orElseGet(store))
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
}
