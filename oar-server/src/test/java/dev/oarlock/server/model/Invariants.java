package dev.oarlock.server.model;

import dev.oarlock.core.agent.RunSpec;
import dev.oarlock.core.cluster.Allocation;
import dev.oarlock.core.cluster.Node;
import dev.oarlock.core.job.JobState;
import dev.oarlock.core.text.Absence;
import dev.oarlock.core.workload.Balances;
import dev.oarlock.core.workload.Budget;
import dev.oarlock.core.workload.Maintenance;
import dev.oarlock.core.workload.Tally;
import dev.oarlock.server.controller.Commit;
import dev.oarlock.server.request.Dependency;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.state.MaintenanceRow;
import dev.oarlock.server.state.Run;
import dev.oarlock.server.state.RunClock;
import dev.oarlock.server.state.State;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;

/** What must hold after every commit, worked out from the rows alone, with nothing of the planner. */
final class Invariants {
    static final int JOBS_PER_USER = 6;
    static final int GPUS_PER_PROJECT = 3;

    private final List<String> breaches = new CopyOnWriteArrayList<>();
    private final Map<Long, JobRecord> all = new ConcurrentHashMap<>();
    private final Set<Long> runs = new HashSet<>();

    List<String> breaches() {
        return breaches;
    }

    Collection<JobRecord> jobs() {
        return all.values();
    }

    void check(Commit commit) {
        State state = commit.after().state();
        commit.rows().jobs().forEach(job -> all.put(job.id(), job));
        List<JobRecord> holding = state.jobs().all().stream()
                .filter(job -> job.state().holdsResources())
                .toList();
        checkPools(state, holding);
        for (JobRecord job : holding) {
            if (runs.add(job.run().id())) {
                checkStart(state, job, holding);
            }
        }
    }

    /** Jobs that timeshare count once, and a job within another counts against that one. */
    private void checkPools(State state, List<JobRecord> holding) {
        Set<Long> ids = holding.stream().map(JobRecord::id).collect(Collectors.toSet());
        Map<List<Long>, Map<String, Long>> used = new HashMap<>();
        Map<List<Long>, String> coreOwners = new HashMap<>();
        for (JobRecord job : holding) {
            long parent = ids.contains(Absence.orZero(job.run().parent()))
                    ? Absence.orZero(job.run().parent())
                    : 0;
            String owner = job.types().timesharing().isPresent() ? "shared by " + job.user() : "job " + job.id();
            for (Allocation.Part part : job.run().allocation().parts()) {
                used.computeIfAbsent(List.of(parent, (long) part.pool()), key -> new HashMap<>())
                        .merge(owner, part.amount(), Math::max);
            }
            for (long core : cores(state, job)) {
                String other = coreOwners.put(List.of(parent, core), owner);
                require(other == null || other.equals(owner), "core %d is both %s and %s", core, owner, other);
                require(
                        parent == 0 || cores(state, all.get(parent)).contains(core),
                        "%s is outside job %d",
                        owner,
                        parent);
            }
        }
        used.forEach((key, amounts) -> {
            long capacity = key.get(0) == 0
                    ? state.nodes().pool(key.get(1).intValue()).capacity()
                    : all.get(key.get(0)).run().grants().stream()
                            .filter(grant -> grant.pool() == key.get(1))
                            .mapToLong(Run.Grant::amount)
                            .sum();
            require(
                    amounts.values().stream().mapToLong(Long::longValue).sum() <= capacity,
                    "pool %s is overbooked: %s",
                    key,
                    amounts);
        });
    }

    private static List<Long> cores(State state, JobRecord job) {
        return state.nodes().hostsOf(job.run()).stream()
                .flatMap(host -> host.cores().stream())
                .map(RunSpec.BoundCore::resourceId)
                .toList();
    }

    private void checkStart(State state, JobRecord job, List<JobRecord> holding) {
        RunClock timing = job.run().timing();
        long start = timing.allocatedAt();
        require(
                start
                        >= Math.max(
                                job.types().postpone().orElse(0),
                                Absence.orZero(job.demand().reservedFor())),
                "job %d starts early",
                job.id());
        require(timing.end() <= job.types().deadline().orElse(Long.MAX_VALUE), "job %d misses its deadline", job.id());
        require(
                job.types().inner().orElse(Absence.orZero(job.run().parent()))
                        == Absence.orZero(job.run().parent()),
                "job %d is outside its container",
                job.id());
        for (int node : job.run().nodes()) {
            require(
                    state.nodes().node(node).status().availability() == Node.Availability.UP,
                    "job %d starts on a node that is down",
                    job.id());
            for (MaintenanceRow row : state.rules().maintenance()) {
                Maintenance window = row.window();
                long end = job.isBestEffort() ? start + 1 : timing.end();
                boolean collides = window.covers(node) && start < window.end() && end > window.start();
                require(!collides || Absence.orZero(job.run().parent()) != 0, "job %d runs into maintenance", job.id());
            }
        }
        for (Dependency on : job.demand().dependencies()) {
            all.values().stream()
                    .filter(parent -> on.isOn(parent.id(), parent.member().array()))
                    .forEach(parent -> require(
                            parent.state().isEnded()
                                    && (!on.needsSuccess()
                                            || parent.succeeded()
                                            || (on.wholeArray() && parent.replacedBy() != 0)),
                            "job %d does not wait for job %d",
                            job.id(),
                            parent.id()));
        }
        long siblings = holding.stream()
                .filter(other -> other.member().array() == job.member().array())
                .count();
        require(
                Absence.orZero(job.demand().arrayCap()) == 0
                        || siblings <= Absence.orZero(job.demand().arrayCap()),
                "job %d passes its array's cap",
                job.id());
        checkQuotas(state, job, holding);
        checkOwnersAndBudgets(state, job);
    }

    /** A job that is on its way out when a reservation is due has used its time, and no longer counts. */
    private void checkQuotas(State state, JobRecord job, List<JobRecord> holding) {
        List<JobRecord> counted = holding.stream()
                .filter(other -> !other.isBestEffort() && other.types().inner().isEmpty())
                .filter(other -> !isOnOwnNodes(state, other))
                .filter(other -> !job.demand().isReservation() || other.state() != JobState.FINISHING)
                .toList();
        if (counted.contains(job)) {
            long ofUser = counted.stream()
                    .filter(other -> other.user().equals(job.user()))
                    .count();
            long gpu = counted.stream()
                    .filter(other -> other.spec().project().equals(job.spec().project()))
                    .mapToLong(other -> state.nodes().amountsOf(other.run()).gpuThousandths())
                    .sum();
            require(ofUser <= JOBS_PER_USER, "job %d passes the quota of jobs", job.id());
            require(
                    gpu <= GPUS_PER_PROJECT * 1000L
                            || state.nodes().amountsOf(job.run()).gpuThousandths() == 0,
                    "job %d passes the quota of GPUs",
                    job.id());
        }
    }

    private void require(boolean holds, String breach, Object... values) {
        if (!holds) {
            breaches.add(new java.util.Formatter().format(breach, values).toString());
        }
    }

    private static boolean isOnOwnNodes(State state, JobRecord job) {
        return job.run().nodes().stream()
                .allMatch(node -> job.spec()
                        .project()
                        .equals(state.nodes().node(node).properties().get("owned_by")));
    }

    /** Ended jobs alone are counted, which is less than the planner counts. */
    private void checkOwnersAndBudgets(State state, JobRecord job) {
        if (job.isBestEffort() || job.types().inner().isPresent()) {
            return;
        }
        for (int node : job.run().nodes()) {
            require(
                    state.nodes()
                            .node(node)
                            .properties()
                            .getOrDefault("owned_by", job.spec().project())
                            .equals(job.spec().project()),
                    "job %d is on another project's node",
                    job.id());
        }
        if (job.demand().isReservation()
                || isOnOwnNodes(state, job)
                || state.nodes().amountsOf(job.run()).gpuThousandths() == 0) {
            return;
        }
        Tally.Owner owner =
                new Tally.Owner(job.user(), job.spec().project(), job.demand().queue(), false);
        for (Budget budget : state.rules().entitlements().budgetsOf(owner, job.startTime())) {
            Balances.Spent spent = state.spending().get(Balances.Key.of(budget, owner));
            require(
                    spent == null || spent.amount() < budget.gpuHours() * Balances.UNITS_PER_GPU_HOUR,
                    "job %d starts over its budget",
                    job.id());
        }
    }
}
