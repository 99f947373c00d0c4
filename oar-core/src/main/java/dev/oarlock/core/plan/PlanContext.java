package dev.oarlock.core.plan;

import dev.oarlock.core.cluster.Cluster;
import dev.oarlock.core.cluster.Host;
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
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One plan in the making, for a cycle or a forecast.
 *
 * <p>Setting resources aside for a blocked job is the dear part of backfilling, and matters only if a job behind it
 * could otherwise start. So it is owed rather than done. The debts are paid, in their order, when such a job turns up,
 * and only until that job no longer fits. The starts are the same as if each had been paid at once.
 */
final class PlanContext {
    private final Snapshot snapshot;
    private final long now;
    private final Shapes shapes;
    private final Spaces spaces;
    private final QuotaLimits limits;
    private final Shares shares;
    private final Search search;
    private final @Nullable ForecastLog log;
    private final Deque<Debt> owed = new ArrayDeque<>(0);
    private final List<Start> starts = new ArrayList<>();
    private final List<Cycle.Preemption> preemptions = new ArrayList<>();
    private @Nullable Locality locality;
    private int changes;
    private @Nullable Host lastHost;

    private record Debt(Candidate candidate, Job job) {}

    /** With a log the plan is a forecast, and keeps every booking there. */
    PlanContext(Snapshot snapshot, long now, Shapes shapes, @Nullable ForecastLog log) {
        this.snapshot = snapshot;
        this.now = now;
        this.shapes = shapes;
        this.log = log;
        spaces = new Spaces(snapshot, now);
        limits = new QuotaLimits(snapshot, now);
        shares = new Shares(snapshot, now);
        search = new Search(spaces, limits, now);
    }

    Snapshot snapshot() {
        return snapshot;
    }

    long now() {
        return now;
    }

    Shapes shapes() {
        return shapes;
    }

    Spaces spaces() {
        return spaces;
    }

    QuotaLimits limits() {
        return limits;
    }

    Shares shares() {
        return shares;
    }

    Search search() {
        return search;
    }

    @Nullable
    ForecastLog log() {
        return log;
    }

    /** Made for the first job that has inputs. */
    Locality locality() {
        locality = locality == null ? new Locality(this) : locality;
        return locality;
    }

    List<Cycle.Wait> waits() {
        return locality == null ? List.of() : locality.waits();
    }

    List<Start> starts() {
        return starts;
    }

    List<Cycle.Preemption> preemptions() {
        return preemptions;
    }

    /** Rises whenever something is taken. */
    int changes() {
        return changes;
    }

    /** The index of the host after the one on which a job last started. */
    int nextHost() {
        Cluster cluster = snapshot.cluster();
        return Optional.ofNullable(lastHost)
                .or(() -> cluster.pool(snapshot.hints().lastPool()).flatMap(pool -> cluster.hostOf(pool.node())))
                .map(host -> host.index() + 1)
                .orElse(0);
    }

    /** Whether the cohort fits now, if what is owed is left aside. Once false it stays so. */
    boolean mayStart(Candidate candidate) {
        return trial(candidate) != null;
    }

    private @Nullable Booking trial(Candidate candidate) {
        Booking trial = candidate.stuck ? null : search.anyNow(candidate.sample(), candidate.shapes());
        candidate.stuck = trial == null;
        return trial;
    }

    /** Where a job would start now without delaying any that was owed a place before, or null. */
    @Nullable
    Booking offer(Candidate candidate, Job job, Preference preference) {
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
    void start(Booking booking) {
        Job job = booking.job();
        Space space = booking.space();
        if (job.bestEffort() || !space.lends() || isIdle(booking)) {
            starts.add(new Start(job, booking.alternative(), booking.end() - now, booking.allocation()));
            lastHost = booking.fit().pieces().get(0).host();
            if (!job.inputs().isEmpty()) {
                locality().started(booking);
            }
        } else {
            for (long victim : space.preemptor().evict(space.finder(job).timeline(), booking.fit())) {
                preemptions.add(new Cycle.Preemption(victim, job.id()));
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
    void take(Booking booking) {
        Job job = booking.job();
        Timeline timeline = booking.space().finder(job).timeline();
        for (Fit.Piece piece : booking.fit().pieces()) {
            timeline.take(piece.host(), booking.start(), booking.end(), piece.amounts());
        }
        if (limits.appliesTo(job)) {
            limits.charge(job, booking.fit().amounts(), booking.start(), booking.end());
        }
        if (job.sharing().offers()) {
            spaces.promise(booking);
        }
        if (log != null) {
            log.booked(booking);
        }
        changes++;
    }

    /** Promises a blocked job its earliest time. False if it has none, so that it must not hold up others. */
    boolean owe(Candidate candidate, Job job) {
        if (job.deadline() != Job.NO_DEADLINE || job.sharing().inner() != 0) {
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

    /** Pays every debt, or in a forecast for one job, those up to its own. */
    void settleUntilAnswered() {
        while (!owed.isEmpty() && (log == null || !log.isAnswered())) {
            pay();
        }
    }

    void settle() {
        while (!owed.isEmpty()) {
            pay();
        }
    }

    private @Nullable Booking pay() {
        Debt debt = owed.remove();
        return book(debt.candidate, debt.job, now);
    }

    /** Plans a job at its earliest time after the present, and not before the time given. */
    @Nullable
    Booking book(Candidate candidate, Job job, long from) {
        if (log != null) {
            log.aboutToBook(this, job, from);
        }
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
