package dev.oarlock.server.service;

import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.controller.Controller;
import dev.oarlock.server.decision.Dependencies;
import dev.oarlock.server.decision.JobSubmitter;
import dev.oarlock.server.identity.Caller;
import dev.oarlock.server.state.ArrayTask;
import dev.oarlock.server.state.Ending;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.state.JobSpec;
import dev.oarlock.server.store.JobHistory;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Runs again what has failed of a job or an array. Each copy takes its original's place in the array, and as a parent. */
public final class Retries {
    private final Controller controller;
    private final JobHistory history;
    private final JobIntake intake;

    /**
     * What was done.
     *
     * @param revived the caller's jobs that had failed because of the originals, and wait again
     */
    public record Retried(long array, List<Long> copies, List<Long> revived) {}

    Retries(Controller controller, JobHistory history, JobIntake intake) {
        this.controller = controller;
        this.history = history;
        this.intake = intake;
    }

    /** With {@code wholeArray}, the id of an array stands for all of it, and not only for its first job. Jobs that were deleted stay so. The copies go through admission again. */
    public CompletableFuture<Retried> retry(
            Caller caller, long id, boolean wholeArray, Amendments.JobEdit edit, Consumer<String> notices) {
        JobRecord named = history.job(id).orElseThrow(() -> JobQueries.unknown(id));
        Submissions.checkRepeatable(caller, named);
        long array = named.member().array();
        List<JobRecord> failed = history.failedOf(array).stream()
                .filter(job -> job.requireEnding().cause() != Ending.Cause.DELETED
                        && ((wholeArray && id == array)
                                || job.member().index() == named.member().index()))
                .toList();
        failed.stream().map(JobRecord::spec).distinct().forEach(history::requireVariables);
        Map<Long, JobSpec> admitted = new HashMap<>();
        failed.forEach(job -> admitted.computeIfAbsent(
                job.spec().id(),
                unused -> intake.admitAgain(caller, job.spec().withDemand(edit.applyTo(job.demand())), notices)));
        Map<Long, Long> firstOfSpec = new HashMap<>();
        failed.forEach(job -> firstOfSpec.putIfAbsent(job.spec().id(), job.id()));
        return Instalments.decide(controller, failed, ArrayTask.INSTALMENT, (tx, next) -> {
                    Set<Long> current = tx
                            .context()
                            .history()
                            .jobs(next.stream().map(JobRecord::id).toList())
                            .stream()
                            .filter(job -> job.replacedBy() == null)
                            .map(JobRecord::id)
                            .collect(Collectors.toSet());
                    if (current.size() < next.size()) {
                        throw Refusal.conflict(
                                "job " + id + " is being retried already; look at it with oarstat --array " + array);
                    }
                    Map<Long, JobSpec> specs = new HashMap<>();
                    return next.stream()
                            .map(job -> JobSubmitter.retry(
                                    tx, job, specs.computeIfAbsent(job.spec().id(), was -> {
                                        Long earlier = tx.job(Objects.requireNonNull(firstOfSpec.get(was)))
                                                .replacedBy();
                                        return earlier != null
                                                ? tx.job(earlier).spec()
                                                : JobSubmitter.forRetry(
                                                        tx, Objects.requireNonNull(admitted.get(was)), edit.script());
                                    })))
                            .toList();
                })
                .thenCompose(copies -> revive(caller.user(), Set.of(array)).thenApply(revived -> {
                    if (copies.isEmpty() && revived.isEmpty()) {
                        throw Refusal.wrongState(
                                "nothing of job " + id
                                        + " is left to retry: each latest try has succeeded, has not ended, or was deleted; --resubmit copies any finished job");
                    }
                    return new Retried(array, copies, revived);
                }));
    }

    /** Brings back the jobs that failed because of jobs of these arrays, and then those that failed because of them. */
    private CompletableFuture<List<Long>> revive(String user, Set<Long> arrays) {
        List<Long> children = history.failedBecauseOf(arrays);
        if (children.isEmpty()) {
            return CompletableFuture.completedFuture(List.of());
        }
        return Instalments.decide(
                        controller, children, ArrayTask.INSTALMENT, (tx, next) -> Dependencies.revive(tx, user, next))
                .thenCompose(revived -> revive(
                                user,
                                revived.stream()
                                        .map(job -> job.member().array())
                                        .collect(Collectors.toSet()))
                        .thenApply(more -> Stream.concat(revived.stream().map(JobRecord::id), more.stream())
                                .toList()));
    }
}
