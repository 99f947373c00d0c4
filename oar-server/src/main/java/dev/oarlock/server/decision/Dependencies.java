package dev.oarlock.server.decision;

import dev.oarlock.core.job.JobState;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.state.ArrayTask;
import dev.oarlock.server.state.Dependency;
import dev.oarlock.server.state.Ending;
import dev.oarlock.server.state.Event;
import dev.oarlock.server.state.Footprint;
import dev.oarlock.server.state.IdCounters;
import dev.oarlock.server.state.JobDemand;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.state.JobSpec;
import dev.oarlock.server.store.JobHistory;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Resolves a job's dependencies, and fails or redirects the job when a parent ends. The planner does the waiting. */
public final class Dependencies {
    /** Fewer jobs cost less to end than a task costs to keep. */
    private static final int FEWEST_FOR_A_TASK = 50;

    private Dependencies() {}

    /** Refuses unknown ids. An array's id stands for all of it, and a job that was replaced for its copy. */
    public static List<Dependency> resolve(Transaction tx, List<Dependency> typed) {
        Set<Dependency> resolved = new LinkedHashSet<>();
        for (Dependency dependency : typed) {
            JobRecord parent = tx.job(dependency.parent());
            boolean wholeArray = parent.spec().isArray() && parent.member().array() == parent.id();
            while (!wholeArray && parent.replacedBy() != null) {
                parent = tx.job(parent.replacedBy());
            }
            resolved.add(new Dependency(parent.id(), wholeArray, dependency.needsSuccess()));
        }
        return List.copyOf(resolved);
    }

    /** For a job that is submitted again: the same, and refuses if a parent that had to succeed has not. */
    static List<Dependency> stillPossible(Transaction tx, List<Dependency> stored) {
        List<Dependency> resolved = resolve(
                tx,
                stored.stream()
                        .filter(on -> on.needsSuccess()
                                || tx.context().history().job(on.parent()).isPresent())
                        .toList());
        alreadyFailed(tx, resolved).ifPresent(parent -> {
            throw Refusal.wrongState(
                    "it needs job " + parent.id() + " to succeed, and that job has not; oarsub --retry "
                            + parent.member().array() + " runs it again, and what waited for it");
        });
        return resolved;
    }

    /** Makes a user's jobs that failed because of a parent wait again, unless some parent has still failed. Returns those. */
    public static List<JobRecord> revive(Transaction tx, String user, List<Long> ids) {
        JobHistory history = tx.context().history();
        Map<Long, List<Event>> events = history.events(ids);
        Map<Long, Optional<JobSpec>> specs = new HashMap<>();
        List<JobRecord> revived = new ArrayList<>();
        for (JobRecord job : history.jobs(ids)) {
            if (job.state().isEnded()
                    && job.requireEnding().cause() == Ending.Cause.DEPENDENCY
                    && job.replacedBy() == null
                    && job.user().equals(user)) {
                Capacity.check(
                        tx,
                        user,
                        Footprint.ofJobs(1, Footprint.bytesOf(job.member().parameters())));
                specs.computeIfAbsent(job.spec().id(), unused -> withLatestTries(tx, job.spec()))
                        .ifPresent(spec -> {
                            JobState before = events.getOrDefault(job.id(), List.of()).stream()
                                    .map(Event::state)
                                    .filter(state -> state == JobState.HOLD || state == JobState.WAITING)
                                    .reduce(JobState.WAITING, (earlier, later) -> later);
                            revived.add(tx.move(
                                    job.unstarted().withSpec(spec),
                                    before,
                                    "REQUEUE",
                                    "Back in the queue, since what it waits for is tried again"));
                        });
            }
        }
        return revived;
    }

    private static Optional<JobSpec> withLatestTries(Transaction tx, JobSpec spec) {
        List<Dependency> resolved = resolve(tx, spec.demand().dependencies());
        if (alreadyFailed(tx, resolved).isPresent()) {
            return Optional.empty();
        }
        tx.state().arrayTask(spec.id()).ifPresent(task -> tx.put(task.withEnding(null)));
        return Optional.of(
                resolved.equals(spec.demand().dependencies())
                        ? spec
                        : spec.amended(
                                tx.nextId(IdCounters.Kind.SPEC), spec.demand().withDependencies(resolved)));
    }

    /** A parent that had to succeed, and has not. */
    static Optional<JobRecord> alreadyFailed(Transaction tx, List<Dependency> dependencies) {
        return dependencies.stream()
                .filter(Dependency::needsSuccess)
                .flatMap(on -> on.wholeArray()
                        ? tx.context().history().firstFailure(on.parent()).stream()
                        : Stream.of(tx.job(on.parent()))
                                .filter(job -> job.state().isEnded() && !job.succeeded()))
                .findFirst();
    }

    static Ending failure(JobRecord parent, long now) {
        return new Ending(
                Ending.Cause.DEPENDENCY,
                null,
                "It needed job " + parent.id() + " to succeed, and that job did not",
                now);
    }

    /** The jobs that can no longer start, now that this one has ended, each with its ending. Arrays past one instalment are left to tasks. */
    static List<JobRecord> doomedBy(Transaction tx, JobRecord ended) {
        boolean failed = !ended.succeeded() && ended.replacedBy() == null;
        Set<JobSpec> specs = new LinkedHashSet<>(tx.jobs().specsFollowing(ended.id()));
        if (failed) {
            specs.addAll(tx.jobs().specsFollowing(ended.member().array()));
        }
        List<JobRecord> doomed = new ArrayList<>();
        for (JobSpec spec : specs) {
            JobDemand demand = spec.demand();
            Ending ending;
            if (demand.types().inner().orElse(0) == ended.id()) {
                ending = new Ending(Ending.Cause.CONTAINER_ENDED, null, containerEnded(ended), tx.now());
            } else if (failed && demand.dependencies().stream().anyMatch(on -> on.needsSuccess() && on.isOn(ended))) {
                ending = failure(ended, tx.now());
            } else {
                continue;
            }
            if (spec.jobCount() >= FEWEST_FOR_A_TASK
                    && tx.rows().jobs().size() + doomed.size() + spec.jobCount() > ArrayTask.INSTALMENT) {
                ArrayTasks.endLater(tx, spec, ending);
            } else {
                tx.jobs()
                        .withSpec(spec.id())
                        .filter(job -> !job.state().holdsResources())
                        .forEach(job -> doomed.add(job.withEnding(ending)));
            }
        }
        return doomed;
    }

    static String containerEnded(JobRecord container) {
        return "Its container, job " + container.id() + ", has ended";
    }

    /** Makes the children of a job wait for its copy. */
    static void redirect(Transaction tx, long parent, long copy) {
        for (JobSpec spec : tx.jobs().specsFollowing(parent)) {
            List<Dependency> before = spec.demand().dependencies();
            List<Dependency> after = before.stream()
                    .map(on -> on.parent() == parent && !on.wholeArray()
                            ? new Dependency(copy, false, on.needsSuccess())
                            : on)
                    .toList();
            if (!after.equals(before)) {
                JobSpec amended = spec.amended(
                        tx.nextId(IdCounters.Kind.SPEC), spec.demand().withDependencies(after));
                tx.jobs().withSpec(spec.id()).forEach(child -> tx.put(child.withSpec(amended)));
            }
        }
    }
}
