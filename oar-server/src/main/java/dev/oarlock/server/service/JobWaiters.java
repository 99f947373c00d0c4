package dev.oarlock.server.service;

import dev.oarlock.core.job.JobState;
import dev.oarlock.server.concurrent.Threads;
import dev.oarlock.server.controller.Commit;
import dev.oarlock.server.controller.Controller;
import dev.oarlock.server.state.Jobs;
import dev.oarlock.server.store.JobHistory;
import dev.oarlock.server.view.JobView;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Waits for jobs without holding a thread. Cancelling a future forgets it. */
public final class JobWaiters implements AutoCloseable {
    private final Controller controller;
    private final JobQueries jobs;
    private final JobHistory history;
    private final ExecutorService worker = Executors.newCachedThreadPool(Threads.named("waiter"));

    /** By the id of a job or of an array. */
    private final Map<Long, Set<Subscription<?>>> waiters = new ConcurrentHashMap<>();

    /**
     * @param ready is asked on the controller's thread, so it only looks at the state
     * @param answer may read the tables
     */
    private record Subscription<T>(Predicate<Jobs> ready, Supplier<T> answer, CompletableFuture<T> future) {
        void check(Jobs live, Executor worker) {
            if (ready.test(live)) {
                var unused = future.completeAsync(answer, worker);
            }
        }
    }

    JobWaiters(Controller controller, JobQueries jobs, JobHistory history) {
        this.controller = controller;
        this.jobs = jobs;
        this.history = history;
        controller.onCommit(this::committed);
    }

    /** The job, once it is in a wanted state or has ended. It may have moved on by the time that it is read. */
    public CompletableFuture<JobView> until(long id, Predicate<JobState> wanted) {
        return add(id, live -> live.get(id).map(job -> wanted.test(job.state())).orElse(true), () -> jobs.require(id));
    }

    /**
     * When all of an array has ended, or a job that is none, with any copies that took their places.
     *
     * @return the first job that did not succeed
     */
    public CompletableFuture<Optional<JobView>> ended(long array) {
        return add(
                array,
                live -> !live.anyInArray(array),
                () -> history.firstFailure(array).map(jobs::view));
    }

    private <T> CompletableFuture<T> add(long id, Predicate<Jobs> ready, Supplier<T> answer) {
        Subscription<T> waiter = new Subscription<>(ready, answer, new CompletableFuture<>());
        waiters.compute(id, (key, others) -> {
            Set<Subscription<?>> all = others == null ? ConcurrentHashMap.newKeySet() : others;
            all.add(waiter);
            return all;
        });
        var unused = waiter.future()
                .whenComplete((result, failure) -> waiters.computeIfPresent(id, (key, all) -> {
                    all.remove(waiter);
                    return all.isEmpty() ? null : all;
                }));
        waiter.check(controller.committed().state().jobs(), worker);
        return waiter.future();
    }

    private void committed(Commit commit) {
        if (waiters.isEmpty()) {
            return;
        }
        // A full read names no rows, and may have found any.
        Stream<Long> touched = commit.rows().isEmpty()
                ? waiters.keySet().stream()
                : commit.rows().jobs().stream()
                        .flatMap(job -> Stream.of(job.id(), job.member().array()))
                        .distinct();
        Jobs live = commit.after().state().jobs();
        touched.forEach(id -> waiters.getOrDefault(id, Set.of()).forEach(waiter -> waiter.check(live, worker)));
    }

    @Override
    public void close() {
        worker.shutdown();
    }
}
