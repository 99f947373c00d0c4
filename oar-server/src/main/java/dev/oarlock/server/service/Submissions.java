package dev.oarlock.server.service;

import dev.oarlock.core.plan.Planner;
import dev.oarlock.core.plan.explain.Explanation;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.controller.Controller;
import dev.oarlock.server.decision.ArrayTasks;
import dev.oarlock.server.decision.Decision;
import dev.oarlock.server.decision.JobSubmitter;
import dev.oarlock.server.forecast.StartEstimator;
import dev.oarlock.server.identity.Caller;
import dev.oarlock.server.request.JobPayload;
import dev.oarlock.server.request.JobRequest;
import dev.oarlock.server.state.ArrayTask;
import dev.oarlock.server.state.IdCounters;
import dev.oarlock.server.state.JobDemand;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.state.JobSpec;
import dev.oarlock.server.state.ParameterLines;
import dev.oarlock.server.store.Database;
import dev.oarlock.server.store.JobHistory;
import dev.oarlock.server.store.Store;
import dev.oarlock.server.view.RequestWords;
import dev.oarlock.wire.relay.Futures;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Submits jobs. A refusal is thrown, or is what the future fails with, and either way nothing is stored. */
public final class Submissions {

    private static final int PARAMETERS_AT_ONCE = 1 << 20;

    private final Controller controller;
    private final Planner planner;
    private final Database database;
    private final JobHistory history;
    private final JobIntake intake;

    private final StartEstimator estimator;
    private final Map<List<String>, CompletableFuture<Submitted>> underWay = new ConcurrentHashMap<>();

    /** The request is as admission has left it, in oarsub's words. */
    public record DryRun(List<String> request, Explanation plan) {}

    Submissions(Controller controller, Planner planner, Database database, JobIntake intake, StartEstimator estimator) {
        this.controller = controller;
        this.planner = planner;
        this.database = database;
        this.history = new JobHistory(database);
        this.intake = intake;

        this.estimator = estimator;
    }

    /** A submission with the key of an earlier one gets that one's answer. */
    public CompletableFuture<Submitted> submit(Caller caller, JobRequest job, Consumer<String> notices) {
        return intake.memberships().whenKnown(caller.user(), () -> admitAndStore(caller, job, notices));
    }

    private CompletableFuture<Submitted> admitAndStore(Caller caller, JobRequest job, Consumer<String> notices) {
        int recoveries = controller.recoveries();
        return once(caller, job.key(), () -> {
            JobSpec spec = intake.admit(caller, job, null, notices);
            if (new ParameterLines(job.array().parameters()).bytes() <= PARAMETERS_AT_ONCE) {
                return store(recoveries, tx -> JobSubmitter.submit(tx, spec, job, caller.zone()));
            }
            return storeParameters(spec, job, caller.zone())
                    .thenCompose(id -> store(recoveries, tx -> JobSubmitter.submitAs(tx, id, spec, job, caller.zone()))
                            .whenComplete((stored, failure) -> {
                                if (failure != null
                                        && Futures.cause(failure) instanceof Refusal refusal
                                        && refusal.kind() != Refusal.Kind.UNAVAILABLE) {
                                    Store.dropParameters(database, id);
                                }
                            }));
        });
    }

    /** A key that was not found before a recovery may be there after it, so the caller must ask again. */
    private CompletableFuture<JobSpec> store(int recoveries, Decision<JobSpec> decision) {
        return controller.decide(tx -> {
            if (controller.recoveries() != recoveries) {
                throw Refusal.unavailable("the database has just come back; try again");
            }
            return decision.decide(tx);
        });
    }

    /** For parameters too long for one transaction. Answers with the id that the spec is to have. */
    private CompletableFuture<Long> storeParameters(JobSpec spec, JobRequest job, ZoneId zone) {
        List<String> lines = job.array().parameters();
        return controller
                .decide(tx -> {
                    JobSubmitter.tryOut(tx, spec, job, zone);
                    long id = tx.nextId(IdCounters.Kind.SPEC);
                    // An id is kept only with a row.
                    tx.rows().add(ArrayTasks.split(id, lines).get(0));
                    return id;
                })
                .thenCompose(id -> {
                    List<ArrayTask.Parameters> all = ArrayTasks.split(id, lines);
                    return Instalments.decide(controller, all.subList(1, all.size()), 1, (tx, next) -> {
                                next.forEach(tx.rows()::add);
                                return List.of();
                            })
                            .thenApply(done -> id);
                });
    }

    /** Completes once every job of the caller's arrays is stored. */
    public CompletableFuture<Void> arraysStored(Caller caller) {
        return untilNone(task -> task.user().equals(caller.user()));
    }

    private CompletableFuture<Submitted> whole(JobSpec spec) {
        return untilNone(task -> task.specId() == spec.payloadId()).thenApply(done -> Submitted.of(spec));
    }

    /** Each question is answered by a later commit, and each commit stores an instalment. */
    private CompletableFuture<Void> untilNone(Predicate<ArrayTask> awaited) {
        return controller.committed().state().arrayTasks().stream()
                        .noneMatch(awaited.and(task -> task.jobsToStore() > 0))
                ? CompletableFuture.completedFuture(null)
                : controller.decide(tx -> true).thenCompose(later -> untilNone(awaited));
    }

    /** Submits a copy of the caller's own finished job, which goes through admission again and keeps its conditions. */
    public CompletableFuture<Submitted> resubmit(
            Caller caller, long id, Amendments.JobEdit edit, @Nullable String key, Consumer<String> notices) {
        int recoveries = controller.recoveries();
        return once(caller, key, () -> {
            JobRecord original = history.job(id).orElseThrow(() -> JobQueries.unknown(id));
            checkRepeatable(caller, original);
            if (!original.state().isEnded()) {
                throw JobControl.wrongState(original, "only a finished job can be submitted again");
            }
            JobPayload stored = history.payload(original.spec()).withKey(key);
            JobPayload payload = edit.script() == null ? stored : stored.withScript(edit.script());
            JobDemand alone = edit.applyTo(original.demand()).withArrayCap(null);
            JobSpec spec = intake.admitAgain(
                    caller,
                    original.spec()
                            .with()
                            .demand(alone)
                            .arraySize(null)
                            .arrayIndices(null)
                            .amends(null)
                            .payloadBytes(payload.bytes())
                            .build(),
                    notices);
            return store(recoveries, tx -> JobSubmitter.copy(tx, spec, payload, original));
        });
    }

    static void checkRepeatable(Caller caller, JobRecord job) {
        if (!caller.owns(job)) {
            throw Refusal.forbidden(
                    "job " + job.id() + " belongs to " + job.user() + "; only they may submit it again");
        }
        if (job.spec().unreadable()) {
            throw Refusal.wrongState("what was stored of job " + job.id() + " cannot be read; submit it anew");
        }
        if (job.spec().program().interactive() || job.demand().isReservation()) {
            throw Refusal.wrongState("job " + job.id() + " was interactive or a reservation; submit it anew");
        }
    }

    /** Where and when the job would run, or its first if it is an array. It is refused as a submission would be. */
    public CompletableFuture<DryRun> dryRun(Caller caller, JobRequest job, Consumer<String> notices) {
        JobSpec spec = intake.admit(caller, job, null, notices);
        return controller
                .decide(tx -> JobSubmitter.rehearse(tx, spec, job, caller.zone()))
                .thenApplyAsync(rehearsal -> new DryRun(
                        RequestWords.of(spec, caller.zone()),
                        estimator.complete(rehearsal.explain(planner), rehearsal.withJob(), rehearsal.now())));
    }

    /** What admission makes of a job, for a caller that stores it by itself. */
    public JobSpec admitted(Caller caller, JobRequest job) {
        return intake.admit(caller, job, null, notice -> {});
    }

    /** The key is claimed before the table is asked, and kept until the commit, so no retry slips between the two. */
    private CompletableFuture<Submitted> once(
            Caller caller, @Nullable String key, Supplier<CompletableFuture<JobSpec>> store) {
        if (key == null) {
            return store.get().thenCompose(this::whole);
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
                        .map(first -> controller.decide(tx -> first.spec()))
                        .orElseGet(store))
                .thenCompose(this::whole)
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
