package dev.oarlock.core.plan.forecast;

import dev.oarlock.core.cluster.Allocation;
import dev.oarlock.core.cluster.Host;
import dev.oarlock.core.plan.context.ForecastLog;
import dev.oarlock.core.plan.context.PlanContext;
import dev.oarlock.core.plan.cycle.CheckedPlan;
import dev.oarlock.core.plan.limits.JobGates;
import dev.oarlock.core.plan.result.Reason;
import dev.oarlock.core.plan.search.Booking;
import dev.oarlock.core.plan.search.Candidate;
import dev.oarlock.core.shape.Fit;
import dev.oarlock.core.shape.Shape;
import dev.oarlock.core.timeline.Profile;
import dev.oarlock.core.workload.Cohort;
import dev.oarlock.core.workload.Job;
import dev.oarlock.core.workload.Reservation;
import dev.oarlock.core.workload.Running;
import dev.oarlock.core.workload.Snapshot;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Carries a cycle's plan on to its full depth. The jobs that their policies set nothing aside for are planned next, in their
 * order; then, by rank, those that wait for a time, a job or a limit; and best-effort jobs last of all.
 */
public final class Forecaster {
    private final PlanContext context;
    private final ForecastLog log;
    private final Snapshot snapshot;
    private final WaitReasons reasons;
    private final Map<Long, Candidate> candidates = new HashMap<>();
    private final Map<Long, Long> earliestByCohort = new HashMap<>();
    private final Map<Long, List<Job>> arrays = new HashMap<>();
    private final Set<Long> tried = new HashSet<>();

    public Forecaster(CheckedPlan<ForecastLog> result) {
        context = result.context();
        log = result.mode();
        snapshot = context.snapshot();
        reasons = new WaitReasons(result);
        context.settleUntil(log::isAnswered);
        List<Job> waiting = snapshot.backlog().jobs();
        Stream.concat(
                        waiting.stream(),
                        snapshot.reservations().values().stream().map(Reservation::job))
                .filter(job -> job.array() != 0)
                .forEach(job -> arrays.computeIfAbsent(job.array(), array -> new ArrayList<>())
                        .add(job));
        for (boolean bestEffort : List.of(false, true)) {
            for (ForecastLog.Deferred deferred : log.deferred()) {
                if (deferred.job().bestEffort() == bestEffort && !log.isAnswered()) {
                    Booking ahead = deferred.after() == null
                            ? null
                            : log.booking(deferred.after().id());
                    book(deferred.candidate(), deferred.job(), ahead == null ? context.now() : ahead.start());
                }
            }
            waiting.stream().filter(job -> job.bestEffort() == bestEffort).forEachOrdered(this::bookOnceOpen);
        }
    }

    public WaitReasons reasons() {
        return reasons;
    }

    /** An inner job is tried again by rank, by when its container may have been planned. */
    private void book(Candidate candidate, Job job, long from) {
        if (context.book(candidate, job, from) != null || !job.sharing().needsContainer()) {
            tried.add(job.id());
        }
    }

    private void bookOnceOpen(Job job) {
        Cohort cohort = snapshot.backlog().cohortOf(job.id());
        if (cohort == null || log.isAnswered() || log.booking(job.id()) != null || tried.contains(job.id())) {
            return;
        }
        long key = cohort.first().id();
        long from = earliestByCohort.computeIfAbsent(key, unseen -> opensAt(job));
        if (from != Profile.FOREVER) {
            book(candidates.computeIfAbsent(key, unseen -> new Candidate(cohort, context.shapes())), job, from);
        }
    }

    /** When the job's time has come and its parents are expected to have ended, or {@link Profile#FOREVER}. */
    private long opensAt(Job job) {
        if (JobGates.barred(snapshot, job) != null) {
            return Profile.FOREVER;
        }
        long from = Math.max(context.now(), job.notBefore());
        for (long parent : job.parents()) {
            from = Math.max(from, endOf(parent));
        }
        for (long array : job.parentArrays()) {
            for (Job member : arrays.getOrDefault(array, List.of())) {
                from = Math.max(from, endOf(member.id()));
            }
            for (Running member : snapshot.holdings().ofArray(array)) {
                from = Math.max(from, member.endAsOf(context.now()));
            }
        }
        return from;
    }

    private long endOf(long job) {
        Running running = snapshot.holdings().job(job);
        Booking booking = log.booking(job);
        if (running != null) {
            return running.endAsOf(context.now());
        }
        if (booking != null) {
            return booking.end();
        }
        return snapshot.isUnfinished(job) ? Profile.FOREVER : context.now();
    }

    public Prediction prediction(Job job) {
        Booking booking = log.booking(job.id());
        Reason reason = reasons.of(job, booking);
        return booking == null
                        || reason.kind() == Reason.Kind.REFUSED
                        || booking.fit().pieces().isEmpty()
                ? new Prediction(job.id(), reason, OptionalLong.empty(), 0, Allocation.NONE)
                : new Prediction(
                        job.id(),
                        reason,
                        OptionalLong.of(booking.start()),
                        booking.alternative(),
                        booking.allocation());
    }

    /** The waiting jobs, or else the reservations, that are planned where and when a job could otherwise run. */
    public List<Long> inTheWay(Job job, Reason.Kind reason) {
        if (reason != Reason.Kind.PRIORITY && reason != Reason.Kind.RESERVATION) {
            return List.of();
        }
        BitSet suitable = new BitSet();
        for (Shape shape : Candidate.shapesOf(job, context.shapes())) {
            shape.parts().forEach(part -> suitable.or(part.demand().hosts()));
        }
        suitable.and(reasons.present(job).open(false));
        Booking own = log.booking(job.id());
        long until = Math.min(context.now() + job.walltime(), own == null ? Profile.FOREVER : own.start());
        return log.bookings().stream()
                .filter(other -> other.start() < until && !other.job().bestEffort())
                .filter(other ->
                        (snapshot.reservations().get(other.job().id()) != null) == (reason == Reason.Kind.RESERVATION))
                .filter(other ->
                        reasons.afterStarts().holdings().job(other.job().id()) == null)
                .filter(other -> other.fit().hosts().intersects(suitable))
                .sorted(Comparator.comparingLong(Booking::start)
                        .thenComparingLong(other -> other.job().id()))
                .map(other -> other.job().id())
                .toList();
    }

    public Forecast forecast() {
        SortedMap<Long, Prediction> predictions = new TreeMap<>();
        snapshot.backlog().jobs().forEach(job -> predictions.put(job.id(), prediction(job)));
        snapshot.reservations()
                .values()
                .forEach(reserved -> predictions.put(reserved.id(), prediction(reserved.job())));
        long[] firstUse = new long[snapshot.cluster().hostCount()];
        Arrays.fill(firstUse, Profile.FOREVER);
        for (Booking booking : log.bookings()) {
            for (Fit.Piece piece : booking.fit().pieces()) {
                firstUse[piece.host().index()] = Math.min(firstUse[piece.host().index()], booking.start());
            }
        }
        SortedMap<Integer, Long> byNode = new TreeMap<>();
        for (int index = 0; index < firstUse.length; index++) {
            Host host = snapshot.cluster().host(index);
            if (host.isNode() && firstUse[index] != Profile.FOREVER) {
                byNode.put(host.node().id(), firstUse[index]);
            }
        }
        return new Forecast(Collections.unmodifiableSortedMap(predictions), Collections.unmodifiableSortedMap(byNode));
    }
}
