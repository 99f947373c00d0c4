package dev.oarlock.core.plan.context;

import dev.oarlock.core.cluster.Cluster;
import dev.oarlock.core.cluster.Host;
import dev.oarlock.core.plan.fairness.UsedShares;
import dev.oarlock.core.plan.limits.QuotaLimits;
import dev.oarlock.core.plan.result.Cycle;
import dev.oarlock.core.plan.result.Start;
import dev.oarlock.core.plan.search.Booking;
import dev.oarlock.core.plan.search.BookingSearch;
import dev.oarlock.core.plan.search.Candidate;
import dev.oarlock.core.plan.search.PlanningSpace;
import dev.oarlock.core.plan.search.PlanningSpaces;
import dev.oarlock.core.shape.Fit;
import dev.oarlock.core.shape.Preference;
import dev.oarlock.core.shape.Shapes;
import dev.oarlock.core.timeline.Profile;
import dev.oarlock.core.timeline.Timeline;
import dev.oarlock.core.workload.Job;
import dev.oarlock.core.workload.Snapshot;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The working state of one cycle or forecast: the timelines, quotas and shares, and what has been started so far.
 *
 * <p>Setting resources aside for a blocked job is the dear part of backfilling, and matters only if a job behind it
 * could otherwise start. So it is owed rather than done. The debts are paid, in their order, when such a job turns up,
 * and only until that job no longer fits. The starts are the same as if each had been paid at once.
 */
public final class PlanContext {
    private final Snapshot snapshot;
    private final long now;
    private final Shapes shapes;
    private final PlanningSpaces spaces;
    private final QuotaLimits limits;
    private final UsedShares shares;
    private final BookingSearch search;
    private final PlanMode mode;
    private final Deque<Debt> owed = new ArrayDeque<>(0);
    private final List<Start> starts = new ArrayList<>();
    private final List<Cycle.Preemption> preemptions = new ArrayList<>();
    private final Map<Long, Cycle.Wait> waits = new LinkedHashMap<>();
    private int changes;
    private @Nullable Host lastHost;

    private record Debt(Candidate candidate, Job job) {}

    public PlanContext(Snapshot snapshot, long now, Shapes shapes, PlanMode mode) {
        this.snapshot = snapshot;
        this.now = now;
        this.shapes = shapes;
        this.mode = mode;
        spaces = new PlanningSpaces(snapshot, now);
        limits = new QuotaLimits(snapshot, now);
        shares = new UsedShares(snapshot, now);
        search = new BookingSearch(spaces, limits, now);
    }

    public Snapshot snapshot() {
        return snapshot;
    }

    public long now() {
        return now;
    }

    public Shapes shapes() {
        return shapes;
    }

    public PlanningSpaces spaces() {
        return spaces;
    }

    public QuotaLimits limits() {
        return limits;
    }

    public UsedShares shares() {
        return shares;
    }

    public BookingSearch search() {
        return search;
    }

    public PlanMode mode() {
        return mode;
    }

    /** The jobs that let a place pass in the hope of a better one, by id. */
    public Map<Long, Cycle.Wait> waits() {
        return waits;
    }

    public List<Start> starts() {
        return starts;
    }

    public List<Cycle.Preemption> preemptions() {
        return preemptions;
    }

    /** Rises whenever something is taken. */
    public int changes() {
        return changes;
    }

    /** The index of the host after the one on which a job last started. */
    public int nextHost() {
        Cluster cluster = snapshot.cluster();
        OptionalInt pool = snapshot.hints().lastPool();
        Optional<Host> last = lastHost != null || pool.isEmpty()
                ? Optional.ofNullable(lastHost)
                : cluster.pool(pool.getAsInt()).flatMap(used -> cluster.hostOf(used.node()));
        return last.map(host -> host.index() + 1).orElse(0);
    }

    /** Whether the cohort fits now, if what is owed is left aside. Once false it stays so. */
    public boolean mayStart(Candidate candidate) {
        return trial(candidate) != null;
    }

    private @Nullable Booking trial(Candidate candidate) {
        Booking trial = candidate.stuck ? null : search.anyNow(candidate.sample(), candidate.shapes());
        candidate.stuck = trial == null;
        return trial;
    }

    /** Where a job would start now without delaying any that was owed a place before, or null. */
    public @Nullable Booking offer(Candidate candidate, Job job, Preference preference) {
        if (!owed.isEmpty() && !job.bestEffort()) {
            Booking trial = trial(candidate);
            while (trial != null && !owed.isEmpty()) {
                Booking paid = pay();
                trial = paid == null || paid.start() >= trial.end() || trial.isFree() ? trial : trial(candidate);
            }
        }
        Booking booking = candidate.stuck ? null : search.bestNow(job, candidate.shapes(), preference);
        candidate.stuck = booking == null;
        return booking;
    }

    /** Starts a job, or if best-effort jobs are in its way, stops them and keeps the resources for it. */
    public void start(Booking booking) {
        Job job = booking.job();
        PlanningSpace space = booking.space();
        if (job.bestEffort() || !space.lends() || isIdle(booking)) {
            starts.add(new Start(job, booking.alternative(), booking.end() - now, booking.allocation()));
            lastHost = booking.fit().pieces().get(0).host();

        } else {
            for (long victim : space.preemptor().evict(space.finder(job).timeline(), booking.fit())) {
                preemptions.add(new Cycle.Preemption(victim, OptionalLong.of(job.id())));
            }
        }
        shares.charge(job, booking.fit().amounts());
        take(booking);
    }

    private boolean isIdle(Booking booking) {
        Timeline timeline = booking.space().finder(booking.job()).timeline();
        for (Fit.Piece piece : booking.fit().pieces()) {
            long[] borrowed =
                    booking.space().timeline().occupancy().borrowed(piece.host().index());
            if (borrowed != null) {
                long[] both = piece.amounts().clone();
                Arrays.setAll(both, slot -> both[slot] == 0 ? 0 : both[slot] + borrowed[slot]);
                if (!timeline.has(piece.host(), now, now + 1, both)) {
                    return false;
                }
            }
        }
        return true;
    }

    /** Sets a booking's resources aside. */
    public void take(Booking booking) {
        Job job = booking.job();
        Timeline timeline = booking.space().finder(job).timeline();
        for (Fit.Piece piece : booking.fit().pieces()) {
            timeline.take(piece.host(), booking.start(), booking.end(), piece.amounts());
        }
        if (limits.appliesTo(job)) {
            limits.charge(job, booking.claim(), booking.start(), booking.end());
        }
        if (job.sharing().offers()) {
            spaces.promise(booking);
        }
        mode.booked(booking);
        changes++;
    }

    /** Promises a blocked job its earliest time. False if it has none, so that it must not hold up others. */
    public boolean owe(Candidate candidate, Job job) {
        if (job.deadline() != Job.NO_DEADLINE || job.sharing().needsContainer()) {
            settle();
            if (book(candidate, job, now) == null) {
                return false;
            }
        } else {
            owed.add(new Debt(candidate, job));
        }
        shares.charge(job, candidate.size());
        return true;
    }

    /** Pays every debt. */
    public void settle() {
        settleUntil(() -> false);
    }

    public void settleUntil(BooleanSupplier enough) {
        while (!owed.isEmpty() && !enough.getAsBoolean()) {
            pay();
        }
    }

    private @Nullable Booking pay() {
        Debt debt = owed.remove();
        return book(debt.candidate, debt.job, now);
    }

    /** Plans a job at its earliest time after the present, and not before the time given. */
    public @Nullable Booking book(Candidate candidate, Job job, long from) {
        mode.aboutToBook(this, job, from);
        // Limits are searched from the start, which would make a long capped array cost its square.
        long after = limits.appliesTo(job) ? Math.max(from, candidate.lastStart) : from;
        Booking booking = after == Profile.FOREVER ? null : search.earliest(job, candidate.shapes(), after);
        candidate.lastStart = booking == null ? Profile.FOREVER : booking.start();
        if (booking != null) {
            take(booking);
        }
        return booking;
    }
}
