package dev.oarlock.core.plan.limits;

import dev.oarlock.core.cluster.Amounts;
import dev.oarlock.core.plan.result.Reason;
import dev.oarlock.core.policy.Alike;
import dev.oarlock.core.workload.Claim;
import dev.oarlock.core.workload.Job;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The order in which waiting jobs get room in their quotas. The first job to find a quota full keeps a place in it, with
 * nothing set aside on the nodes, so that it holds up only jobs under the same quota.
 */
public final class QuotaLine {
    private final QuotaLimits limits;
    private final long now;
    private final Map<Long, Integer> positions = new HashMap<>();
    private final Map<QuotaCounter, List<KeptPlace>> places = new HashMap<>();

    /** The quotas that a job has already found full. */
    private final Set<QuotaCounter> awaited = new HashSet<>();

    /** Room for a waiting job, from the earliest time at which its quotas could take it. */
    private record KeptPlace(Job job, int position, Amounts amounts, long start) {
        /** The measure of which too little would be left for it, if another job ran from now until an end. */
        int squeezedBy(long[] use, long end, QuotaCounter counter) {
            long[] own = counter.use(Claim.anywhere(amounts), job.walltime());
            long[] taken = new long[own.length];
            Arrays.setAll(taken, measure -> counter.ceiling[measure] + own[measure]);
            if (start >= end || counter.exceeded(taken, use) == QuotaCounter.WITHIN) {
                return QuotaCounter.WITHIN;
            }
            long[] peak = counter.peak(start, Math.min(end, start + job.walltime()));
            Arrays.setAll(taken, measure -> own[measure] == 0 ? 0 : peak[measure] + own[measure]);
            return counter.exceeded(taken, use);
        }
    }

    QuotaLine(QuotaLimits limits, long now) {
        this.limits = limits;
        this.now = now;
    }

    /** Puts a waiting job next in line, so that no place kept after this call binds it. */
    public void join(Job job, Amounts amounts) {
        int position = positions.size();
        List<QuotaCounter> counters = limits.quotasOf(job);
        if (counters.isEmpty() || positions.putIfAbsent(job.id(), position) != null) {
            return;
        }

        List<QuotaCounter> full = new ArrayList<>(0);
        for (QuotaCounter counter : counters) {
            long[] use = counter.use(Claim.anywhere(amounts), job.walltime());
            if (counter.exceeded(new long[use.length], use) != QuotaCounter.WITHIN) {
                return;
            }
            if (counter.exceeded(counter.present, use) != QuotaCounter.WITHIN) {
                full.add(counter);
            }
        }
        if (awaited.addAll(full)) {
            KeptPlace place = new KeptPlace(
                    job, position, amounts, limits.earliest(job, Claim.anywhere(amounts), now, job.walltime()));
            counters.forEach(counter ->
                    places.computeIfAbsent(counter, unseen -> new ArrayList<>()).add(place));
        }
    }

    void leave(Job job, QuotaCounter counter) {
        List<KeptPlace> kept = places.get(counter);
        if (kept != null) {
            kept.removeIf(place -> place.job.id() == job.id());
        }
    }

    public boolean keepsPlace(Job job) {
        return limits.quotasOf(job).stream()
                .flatMap(counter -> places.getOrDefault(counter, List.of()).stream())
                .anyMatch(place -> place.job.id() == job.id());
    }

    /** The place ahead of a job that it would take by running from now until an end, or null. */
    @Nullable
    Reason keptFrom(Job job, Claim claim, long end) {
        if (places.isEmpty()) {
            return null;
        }
        int position = positions.getOrDefault(job.id(), Integer.MAX_VALUE);
        for (QuotaCounter counter : limits.quotasOf(job)) {
            for (KeptPlace place : places.getOrDefault(counter, List.of())) {
                int measure = place.position < position
                        ? place.squeezedBy(counter.use(claim, end - now), end, counter)
                        : QuotaCounter.WITHIN;
                if (measure != QuotaCounter.WITHIN) {
                    String quota = counter.reason(measure).text();
                    return new Reason(Reason.Kind.QUOTA, "job " + place.job.id() + " is next in the " + quota);
                }
            }
        }
        return null;
    }

    /**
     * Of jobs that could each start now, those that would leave too little of a quota for a wider one before them in the
     * list. A quota that has drained for a wide job would otherwise be filled with narrow ones again.
     */
    public Set<Long> crowdingOut(List<Alike> ready) {
        Set<Long> crowding = new HashSet<>();
        Map<QuotaCounter, long[]> firsts = new HashMap<>();
        for (Alike jobs : ready) {
            for (QuotaCounter counter : limits.counters(jobs.first())) {
                long[] use =
                        counter.use(Claim.anywhere(jobs.size()), jobs.first().walltime());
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
}
