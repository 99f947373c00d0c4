package dev.oarlock.server.decision;

import dev.oarlock.core.job.JobState;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.request.Dependency;
import dev.oarlock.server.state.ArrayTask;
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
import java.util.Objects;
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
            boolean wholeArray = dependency.wholeArray()
                    && parent.spec().isArray()
                    && parent.member().array() == parent.id();
            while (!wholeArray && parent.replacedBy() != null) {
                parent = tx.job(parent.replacedBy());
            }
            Dependency exact = new Dependency(parent.id(), wholeArray, dependency.milestone());
            if (!hasStarted(tx, exact)) {
                resolved.add(exact);
            }
        }
        return List.copyOf(resolved);
    }

    /** On all the unfinished jobs that have this one's owner and name. */
    static List<Dependency> onNamesakes(Transaction tx, JobSpec spec) {
        return tx.jobs().all().stream()
                .filter(job -> job.user().equals(spec.user())
                        && Objects.equals(job.spec().name(), spec.name()))
                .map(job -> new Dependency(
                        job.spec().isArray() ? job.member().array() : job.id(), true, Dependency.Milestone.END))
                .distinct()
                .toList();
    }

    /** The planner only knows how to wait for an end, so a dependency on a start is dropped once it is met. */
    private static boolean hasStarted(Transaction tx, Dependency on) {
        return on.milestone() == Dependency.Milestone.START
                && unfinished(tx, on).allMatch(job -> job.state().holdsResources())
                && isStored(tx, on);
    }

    private static Stream<JobRecord> unfinished(Transaction tx, Dependency on) {
        return on.wholeArray() ? tx.jobs().inArray(on.parent()) : tx.jobs().get(on.parent()).stream();
    }

    private static boolean isStored(Transaction tx, Dependency on) {
        return !on.wholeArray()
                || tx.state().arrayTasks().isEmpty()
                || tx.state()
                        .arrayTask(tx.job(on.parent()).spec().payloadId())
                        .filter(task -> task.jobsToStore() > 0)
                        .isEmpty();
    }

    /** For a job that has just left the queue: lets those go that waited for no more than that. */
    static void started(Transaction tx, JobRecord parent) {
        for (JobSpec spec : followers(tx, parent)) {
            // A large array that is being stored or ended is known by its spec, which must then stay.
            if (tx.state().arrayTask(spec.id()).isEmpty()) {
                replace(
                        tx,
                        spec,
                        spec.demand().dependencies().stream()
                                .filter(on -> !hasStarted(tx, on))
                                .toList());
            }
        }
    }

    private static Set<JobSpec> followers(Transaction tx, JobRecord parent) {
        Set<JobSpec> specs = new LinkedHashSet<>(tx.jobs().specsFollowing(parent.id()));
        specs.addAll(tx.jobs().specsFollowing(parent.member().array()));
        return specs;
    }

    private static void replace(Transaction tx, JobSpec spec, List<Dependency> dependencies) {
        if (!dependencies.equals(spec.demand().dependencies())) {
            JobSpec amended =
                    spec.amended(tx.nextId(IdCounters.Kind.SPEC), spec.demand().withDependencies(dependencies));
            tx.jobs().withSpec(spec.id()).forEach(child -> tx.put(child.withSpec(amended)));
        }
    }

    /** For a job that is submitted again: the same, and refuses if a parent has missed its milestone. */
    static List<Dependency> stillPossible(Transaction tx, List<Dependency> stored) {
        List<Dependency> resolved = resolve(
                tx,
                stored.stream()
                        .filter(on -> on.needsSuccess()
                                || tx.context().history().job(on.parent()).isPresent())
                        .toList());
        for (Dependency on : resolved) {
            missed(tx, List.of(on)).ifPresent(ending -> {
                throw Refusal.wrongState(ending.message() + (on.needsSuccess() ? "; " + remedy(tx, on) : ""));
            });
        }
        return resolved;
    }

    /** Goes up a chain of failed parents to the job that began it. */
    private static String remedy(Transaction tx, Dependency on) {
        JobRecord failed = firstFailure(tx, on).orElseThrow();
        if (failed.requireEnding().cause() == Ending.Cause.DELETED) {
            return "job " + failed.id() + " was deleted, so submit both anew";
        }
        return failed.demand().dependencies().stream()
                .filter(above -> !failed.isOwnFailure()
                        && above.needsSuccess()
                        && tx.context().history().job(above.parent()).isPresent()
                        && firstFailure(tx, above).isPresent())
                .findFirst()
                .map(above -> remedy(tx, above))
                .orElse("oarsub --retry " + failed.member().array()
                        + " runs what failed again, and what waited for it");
    }

    /** For a waiting job that is given other parents. */
    public static JobDemand changed(Transaction tx, JobRecord job, JobDemand demand) {
        resolve(tx, demand.dependencies()).stream()
                .filter(on -> on.isOn(job.id(), job.member().array()))
                .findAny()
                .ifPresent(own -> {
                    throw Refusal.impossible("job " + job.id() + " cannot wait for itself");
                });
        return demand.withDependencies(stillPossible(tx, demand.dependencies()));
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
        if (missed(tx, resolved).isPresent()) {
            return Optional.empty();
        }
        tx.state().arrayTask(spec.id()).ifPresent(task -> tx.put(task.withEnding(null)));
        return Optional.of(
                resolved.equals(spec.demand().dependencies())
                        ? spec
                        : spec.amended(
                                tx.nextId(IdCounters.Kind.SPEC), spec.demand().withDependencies(resolved)));
    }

    /** How a job ends if one of its parents can no longer reach its milestone. */
    static Optional<Ending> missed(Transaction tx, List<Dependency> dependencies) {
        for (Dependency on : dependencies) {
            Optional<JobRecord> failed = on.needsSuccess() ? firstFailure(tx, on) : Optional.empty();
            if (failed.isPresent()) {
                return Optional.of(needed(tx, failed.get().id(), "succeed"));
            }
            if (cannotFail(tx, on)) {
                return Optional.of(needed(tx, on.parent(), "fail"));
            }
        }
        return Optional.empty();
    }

    private static boolean cannotFail(Transaction tx, Dependency on) {
        return on.milestone() == Dependency.Milestone.FAILURE
                && unfinished(tx, on).findAny().isEmpty()
                && isStored(tx, on)
                && firstFailure(tx, on).isEmpty();
    }

    private static Optional<JobRecord> firstFailure(Transaction tx, Dependency on) {
        if (!on.wholeArray()) {
            return Optional.of(tx.job(on.parent())).filter(JobRecord::hasFailed);
        }
        // The tables do not have what this decision has changed.
        return tx.rows().jobs().stream()
                .filter(job -> job.member().array() == on.parent() && job.hasFailed())
                .findFirst()
                .or(() -> tx.context().history().firstFailure(on.parent()));
    }

    private static Ending needed(Transaction tx, long parent, String outcome) {
        return new Ending(
                Ending.Cause.DEPENDENCY,
                null,
                "It needed job " + parent + " to " + outcome + ", and that job did not",
                tx.now());
    }

    /** The jobs that can no longer start, now that this one has ended, each with its ending. Arrays past one instalment are left to tasks. */
    static List<JobRecord> doomedBy(Transaction tx, JobRecord ended) {
        List<JobRecord> doomed = new ArrayList<>();
        for (JobSpec spec : followers(tx, ended)) {
            JobDemand demand = spec.demand();
            List<Dependency> onIt = demand.dependencies().stream()
                    .filter(on -> on.isOn(ended.id(), ended.member().array()))
                    .toList();
            Ending ending;
            if (demand.types().inner().orElse(0) == ended.id()) {
                ending = new Ending(Ending.Cause.CONTAINER_ENDED, null, containerEnded(ended), tx.now());
            } else if (ended.hasFailed() && onIt.stream().anyMatch(Dependency::needsSuccess)) {
                ending = needed(tx, ended.id(), "succeed");
            } else if (ended.succeeded() && onIt.stream().anyMatch(on -> cannotFail(tx, on))) {
                ending = needed(tx, ended.id(), "fail");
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
            replace(
                    tx,
                    spec,
                    spec.demand().dependencies().stream()
                            .map(on -> on.parent() == parent && !on.wholeArray()
                                    ? new Dependency(copy, false, on.milestone())
                                    : on)
                            .toList());
        }
    }
}
