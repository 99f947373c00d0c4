package dev.oarlock.core.plan;

import dev.oarlock.core.cluster.Amounts;
import dev.oarlock.core.cluster.Pool;
import dev.oarlock.core.policy.Alike;
import dev.oarlock.core.timeline.Profile;
import dev.oarlock.core.workload.Job;
import dev.oarlock.core.workload.Quota;
import dev.oarlock.core.workload.Running;
import dev.oarlock.core.workload.Snapshot;
import dev.oarlock.core.workload.Tally;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The quotas and array caps, over time: what runs counts until its end, and what is planned from its start. A waiting job
 * can also keep a place in its quotas, with nothing set aside on the nodes, so that it holds up only jobs under the same.
 */
final class QuotaLimits {
    private static final long UNLIMITED = Long.MAX_VALUE / 4;
    private static final long[] UNITS = {1, 1, Pool.WHOLE_GPU, 3600L * Pool.WHOLE_GPU};
    private static final long[] UNUSED = new long[UNITS.length];
    private static final List<String> NAMES = List.of("running job", "core", "GPU", "GPU-hour");

    private final Snapshot snapshot;
    private final long now;
    private final List<Quota> quotas;
    private final Map<Tally.Owner, List<Counter>> byOwner = new HashMap<>();
    private final Map<Scope, Counter> byScope = new HashMap<>();
    private final Map<Long, Counter> byArray = new HashMap<>();
    private final Map<Long, Integer> positions = new HashMap<>();
    private boolean tallied;
    private @Nullable Map<Tally.Owner, List<Running>> runningByOwner;

    /** A quota, with names in the place of {@link Quota#EACH}. */
    private record Scope(long quota, String user, String project, String queue) {}

    private final class Counter {
        final @Nullable Scope scope;
        final long array;
        final long[] limits;
        final long[] present = new long[UNITS.length];
        /** The sum of all that runs or is planned, at whatever time. Below it, times need not be looked at. */
        final long[] ceiling = new long[UNITS.length];

        final List<Tally.Owner> owners = new ArrayList<>();
        final List<Place> places = new ArrayList<>(0);
        final Profile planned;
        boolean awaited;
        boolean hasRunning;

        Counter(@Nullable Scope scope, long array, long[] limits) {
            this.scope = scope;
            this.array = array;
            this.limits = limits;
            planned = new Profile(limits);
        }

        void count(long[] use, boolean atPresent) {
            for (int measure = 0; measure < use.length; measure++) {
                ceiling[measure] += use[measure];
                present[measure] += atPresent ? use[measure] : 0;
            }
        }

        int exceeded(long[] base, long[] use) {
            for (int measure = 0; measure < use.length; measure++) {
                if (use[measure] > 0 && base[measure] + use[measure] > limits[measure]) {
                    return measure;
                }
            }
            return -1;
        }

        Profile left() {
            if (!hasRunning) {
                hasRunning = true;
                List<Running> running = new ArrayList<>(running(this));
                running.sort(Comparator.comparingLong(job -> job.endAsOf(now)));
                // Each takes its end's step alone, so that many jobs cost no more than sorting them.
                long[] held = new long[UNITS.length];
                for (int at = running.size() - 1; at >= 0; at--) {
                    long[] own = use(running.get(at));
                    Arrays.setAll(held, measure -> held[measure] + own[measure]);
                    long from = at == 0 ? Profile.ALWAYS : running.get(at - 1).endAsOf(now);
                    planned.subtract(from, running.get(at).endAsOf(now), held);
                }
            }
            return planned;
        }
    }

    /** Room in its quotas for a waiting job, from the earliest time at which they could take it. */
    private final class Place {
        final Job job;
        final int position;
        final Amounts amounts;
        final long start;

        Place(Job job, int position, Amounts amounts) {
            this.job = job;
            this.position = position;
            this.amounts = amounts;
            start = earliest(job, amounts, now, job.walltime());
        }

        /** The measure of which too little would be left here if another job started now, or -1. */
        int squeezedBy(long[] use, long end, Counter counter) {
            long[] own = use(amounts, job.walltime());
            long[] taken = new long[own.length];
            Arrays.setAll(taken, measure -> counter.ceiling[measure] + own[measure]);
            if (start >= end || counter.exceeded(taken, use) < 0) {
                return -1;
            }
            counter.left().least(counter.left().stepAt(start), Math.min(end, start + job.walltime()), taken);
            Arrays.setAll(
                    taken, measure -> own[measure] == 0 ? 0 : counter.limits[measure] - taken[measure] + own[measure]);
            return counter.exceeded(taken, use);
        }
    }

    QuotaLimits(Snapshot snapshot, long now) {
        this.snapshot = snapshot;
        this.now = now;
        quotas = snapshot.site().quotas();
    }

    boolean appliesTo(Job job) {
        return job.arrayCap() > 0 || (!quotas.isEmpty() && !counters(job).isEmpty());
    }

    /** The limit that a job would break by starting now, beside those that run or keep a place, or null. */
    @Nullable
    Reason blocking(Job job, Amounts amounts, long walltime) {
        long[] use = use(amounts, walltime);
        for (Counter counter : counters(job)) {
            int measure = counter.exceeded(counter.present, use);
            if (measure >= 0) {
                return reason(counter, measure);
            }
        }
        return keptFrom(job, use, now + walltime);
    }

    private @Nullable Reason keptFrom(Job job, long[] use, long end) {
        for (Counter counter : counters(job)) {
            for (Place place : counter.places) {
                boolean ahead = place.position < positions.getOrDefault(job.id(), Integer.MAX_VALUE);
                int measure = ahead ? place.squeezedBy(use, end, counter) : -1;
                if (measure >= 0) {
                    return new Reason(
                            Reason.Kind.QUOTA,
                            "job " + place.job.id() + " is next in the "
                                    + reason(counter, measure).text());
                }
            }
        }
        return null;
    }

    /**
     * Puts a waiting job next in line for its quotas, so that no place kept after this call binds it. It keeps a place
     * itself if it is the first to find one of them full.
     */
    void lineUp(Job job, Amounts amounts) {
        int position = positions.size();
        if (quotas.isEmpty() || job.sharing().inner() != 0 || positions.putIfAbsent(job.id(), position) != null) {
            return;
        }
        long[] use = use(amounts, job.walltime());
        tally();
        List<Counter> counters = counters(Tally.Owner.of(job));
        boolean first = false;
        for (Counter counter : counters) {
            if (counter.exceeded(UNUSED, use) >= 0) {
                return;
            }
            first |= !counter.awaited && counter.exceeded(counter.present, use) >= 0;
        }
        if (first) {
            Place place = new Place(job, position, amounts);
            for (Counter counter : counters) {
                counter.awaited |= counter.exceeded(counter.present, use) >= 0;
                counter.places.add(place);
            }
        }
    }

    /**
     * Of jobs that could each start now, those that would leave too little of a quota for a wider one before them in the
     * list. A quota that has drained for a wide job would otherwise be filled with narrow ones again.
     */
    Set<Long> crowdingOut(List<Alike> ready) {
        Set<Long> crowding = new HashSet<>();
        Map<Counter, long[]> firsts = new HashMap<>();
        for (Alike jobs : ready) {
            long[] use = use(jobs.size(), jobs.first().walltime());
            for (Counter counter : counters(jobs.first())) {
                long[] first = firsts.computeIfAbsent(counter, unseen -> use);
                if (IntStream.range(0, use.length)
                        .anyMatch(measure -> use[measure] > 0
                                && use[measure] < first[measure]
                                && counter.present[measure] + first[measure] + use[measure]
                                        > counter.limits[measure])) {
                    crowding.add(jobs.first().id());
                }
            }
        }
        return crowding;
    }

    boolean keepsPlace(Job job) {
        return counters(job).stream()
                .anyMatch(counter -> counter.places.stream().anyMatch(place -> place.job.id() == job.id()));
    }

    /** The limit that a job would break at some time of its run, beside all that runs or is planned, or null. */
    @Nullable
    Reason blocking(Job job, Amounts amounts, long start, long end) {
        long[] use = use(amounts, end - start);
        long[] left = new long[use.length];
        for (Counter counter : counters(job)) {
            if (counter.exceeded(counter.ceiling, use) >= 0) {
                counter.left().least(counter.left().stepAt(start), end, left);
                Arrays.setAll(left, measure -> counter.limits[measure] - left[measure]);
                if (counter.exceeded(left, use) >= 0) {
                    return reason(counter, counter.exceeded(left, use));
                }
            }
        }
        return start == now ? keptFrom(job, use, end) : null;
    }

    /**
     * Whether a running job that is not counted here may go on from its present end until a later one. Its GPU-hours
     * grow at once, but its other measures only need room from the present end on.
     */
    boolean allowsLonger(Job job, Amounts amounts, long start, long end, long later) {
        long[] use = use(amounts, later - start);
        long[] hours = {0, 0, 0, use[use.length - 1]};
        for (Counter counter : counters(job)) {
            if (counter.left().firstStretch(end, later - end, left -> covers(left, use)) != end
                    || counter.left().firstStretch(now, later - now, left -> covers(left, hours)) != now) {
                return false;
            }
        }
        return true;
    }

    /** The first time from which a job is within its limits for its whole walltime, or {@link Profile#FOREVER}. */
    long earliest(Job job, Amounts amounts, long from, long walltime) {
        long[] use = use(amounts, walltime);
        long start = from;
        for (long before = -1; start != before && start != Profile.FOREVER; ) {
            before = start;
            for (Counter counter : counters(job)) {
                if (start != Profile.FOREVER && counter.exceeded(counter.ceiling, use) >= 0) {
                    start = counter.left().firstStretch(start, walltime, left -> covers(left, use));
                }
            }
        }
        return start;
    }

    private static boolean covers(long[] left, long[] use) {
        return IntStream.range(0, use.length).allMatch(measure -> use[measure] == 0 || use[measure] <= left[measure]);
    }

    void charge(Job job, Amounts amounts, long start, long end) {
        long[] use = use(amounts, end - start);
        for (Counter counter : counters(job)) {
            counter.count(use, start <= now);
            counter.planned.subtract(start, end, use);
            counter.places.removeIf(place -> place.job.id() == job.id());
        }
    }

    private static long[] use(Amounts amounts, long walltime) {
        return new long[] {1, amounts.cores(), amounts.gpuThousandths(), amounts.gpuThousandths() * walltime};
    }

    private long[] use(Running running) {
        return use(snapshot.cluster().amountsOf(running.allocation()), running.end() - running.start());
    }

    private List<Counter> counters(Job job) {
        List<Counter> counters = List.of();
        if (!quotas.isEmpty() && job.sharing().inner() == 0) {
            tally();
            counters = counters(Tally.Owner.of(job));
        }
        if (job.arrayCap() > 0) {
            counters = new ArrayList<>(counters);
            counters.add(byArray.computeIfAbsent(job.array(), array -> {
                Counter counter =
                        new Counter(null, array, new long[] {job.arrayCap(), UNLIMITED, UNLIMITED, UNLIMITED});
                counter.count(new long[] {snapshot.holdings().inArray(array), 0, 0, 0}, true);
                return counter;
            }));
        }
        return counters;
    }

    private void tally() {
        if (!tallied) {
            tallied = true;
            snapshot.holdings().tallies().forEach((owner, tally) -> {
                Amounts amounts = tally.amounts();
                long[] use = {tally.jobs(), amounts.cores(), amounts.gpuThousandths(), tally.gpuWalltime()};
                for (Counter counter : counters(owner)) {
                    counter.count(use, true);
                    counter.owners.add(owner);
                }
            });
        }
    }

    private List<Counter> counters(Tally.Owner owner) {
        return byOwner.computeIfAbsent(owner, unseen -> {
            List<Quota> covering = quotas.stream()
                    .filter(quota -> quota.covers(owner.user(), owner.project(), owner.queue(), owner.bestEffort()))
                    .toList();
            return covering.stream()
                    .map(quota -> byScope.computeIfAbsent(
                            scope(quota, owner), scope -> new Counter(scope, 0, limits(quota, covering))))
                    .toList();
        });
    }

    private static Scope scope(Quota quota, Tally.Owner owner) {
        return new Scope(
                quota.id(),
                quota.user().equals(Quota.EACH) ? owner.user() : quota.user(),
                quota.project().equals(Quota.EACH) ? owner.project() : quota.project(),
                quota.queue().equals(Quota.EACH) ? owner.queue() : quota.queue());
    }

    private static long[] limits(Quota quota, List<Quota> covering) {
        long[] limits = new long[UNITS.length];
        int at = 0;
        for (Quota.Measure measure : Quota.Measure.values()) {
            long limit = quota.limitAmong(covering, measure);
            limits[at] = limit == Quota.NONE || limit > UNLIMITED / UNITS[at] ? UNLIMITED : limit * UNITS[at];
            at++;
        }
        return limits;
    }

    private List<Running> running(Counter counter) {
        if (counter.scope == null) {
            return snapshot.holdings().ofArray(counter.array);
        }
        if (runningByOwner == null) {
            runningByOwner = snapshot.holdings().jobs().stream()
                    .filter(running -> running.job().sharing().inner() == 0)
                    .collect(Collectors.groupingBy(running -> Tally.Owner.of(running.job())));
        }
        Map<Tally.Owner, List<Running>> all = runningByOwner;
        return counter.owners.stream()
                .flatMap(owner -> all.getOrDefault(owner, List.of()).stream())
                .toList();
    }

    private static Reason reason(Counter counter, int measure) {
        long limit = counter.limits[measure] / UNITS[measure];
        Scope scope = counter.scope;
        if (scope == null) {
            return new Reason(Reason.Kind.ARRAY_CAP, "its array may run only " + limit + " at once");
        }
        String whose = Stream.of("user " + scope.user, "project " + scope.project, "queue " + scope.queue)
                .filter(part -> !part.endsWith(" " + Quota.ALL))
                .collect(Collectors.joining(", "));
        return new Reason(
                Reason.Kind.QUOTA,
                "quota of " + limit + " " + NAMES.get(measure) + (limit == 1 ? "" : "s") + " for "
                        + (whose.isEmpty() ? "everyone" : whose));
    }
}
