package dev.oarlock.core.plan;

import dev.oarlock.core.cluster.Allocation;
import dev.oarlock.core.cluster.Amounts;
import dev.oarlock.core.cluster.Cluster;
import dev.oarlock.core.cluster.Host;
import dev.oarlock.core.policy.Policies;
import dev.oarlock.core.request.Request;
import dev.oarlock.core.shape.Fit;
import dev.oarlock.core.shape.Preference;
import dev.oarlock.core.shape.Room;
import dev.oarlock.core.shape.Shapes;
import dev.oarlock.core.workload.Job;
import dev.oarlock.core.workload.Maintenance;
import dev.oarlock.core.workload.Reservation;
import dev.oarlock.core.workload.Running;
import dev.oarlock.core.workload.Snapshot;
import dev.oarlock.core.workload.Workload;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;

/** The questions that can be asked of a snapshot. Every answer is pure, and any thread may ask. */
public final class Planner {
    private final PolicyDriver driver;
    private volatile Shapes lastShapes = new Shapes(Cluster.EMPTY);

    /** Keep one for as long as the policies stay the same: it remembers how requests map onto the cluster. */
    public Planner(Policies policies, PolicyRunner runner) {
        driver = new PolicyDriver(policies, runner);
    }

    private Shapes shapes(Snapshot snapshot) {
        Shapes shapes = lastShapes;
        if (!shapes.serves(snapshot.cluster())) {
            shapes = new Shapes(snapshot.cluster());
            lastShapes = shapes;
        }
        return shapes;
    }

    /** What to start and preempt now. It stops as soon as nothing more can start. */
    public Cycle cycle(Snapshot snapshot, long now) {
        if (snapshot.backlog().isEmpty()
                && snapshot.reservations().isEmpty()
                && snapshot.site().maintenance().isEmpty()) {
            return Cycle.NOTHING;
        }
        PolicyDriver.Result result = driver.run(snapshot, now, shapes(snapshot), () -> null);
        List<Cycle.Wait> waits = result.context().waits();
        long next = nextInstant(snapshot, now, result.starts());
        for (Cycle.Wait wait : waits) {
            next = Math.min(next, wait.until());
        }
        return new Cycle(
                result.starts(),
                preemptions(result.context()),
                result.reservations().moved(),
                result.fallbacks(),
                waits,
                next);
    }

    /** Those that make room for jobs, and those on nodes whose maintenance has begun. */
    private static List<Cycle.Preemption> preemptions(PlanContext context) {
        Space space = context.spaces().cluster();
        for (Maintenance window : context.snapshot().site().maintenance()) {
            if (space.lends() && window.start() <= context.now() && context.now() < window.end()) {
                Cluster cluster = context.snapshot().cluster();
                BitSet hosts = new BitSet();
                cluster.nodes().stream()
                        .filter(node -> window.covers(node.id()))
                        .forEach(node -> cluster.hostOf(node.id()).ifPresent(host -> hosts.set(host.index())));
                space.preemptor()
                        .evictFrom(hosts)
                        .forEach(job -> context.preemptions().add(new Cycle.Preemption(job, 0)));
            }
        }
        return context.preemptions();
    }

    private static long nextInstant(Snapshot snapshot, long now, List<Start> starts) {
        long next = snapshot.backlog().nextEarliestStart(now);
        for (Reservation reservation : snapshot.reservations().values()) {
            next = Math.min(next, firstAfter(now, reservation.start(), reservation.end()));
        }
        for (Maintenance window : snapshot.site().maintenance()) {
            next = Math.min(next, firstAfter(now, window.start(), window.end()));
        }
        for (Start start : starts) {
            next = start.job().sharing().offers() ? now + 1 : next;
        }
        return next;
    }

    private static long firstAfter(long now, long start, long end) {
        return start > now ? start : end > now ? end : Cycle.NEVER;
    }

    /** A start and a reason for every waiting job. It can take seconds, so it belongs off the controller's thread. */
    public Forecast forecast(Snapshot snapshot, long now) {
        return new Forecaster(
                        driver.run(snapshot, now, shapes(snapshot), () -> new ForecastLog(0, (context, from) -> {})))
                .forecast();
    }

    /** The jobs with inputs that are expected to take the places of running ones. It costs a cycle for each of those. */
    public List<Successor> successors(Snapshot snapshot, long now) {
        return Successor.of(this, snapshot, now);
    }

    /**
     * Plays the future several times, with predicted run times, until these waiting jobs have started.
     *
     * @param budget asked before each cycle whether there is time for it. Once it says no, the rest is extrapolated
     */
    public LikelyStarts likelyStarts(Snapshot snapshot, long now, Set<Long> jobs, BooleanSupplier budget) {
        return LikelyStarts.play(this, snapshot, now, jobs, budget);
    }

    /** Empty unless the job waits, is on hold or is reserved. */
    public Optional<Explanation> explain(Snapshot snapshot, long now, long job) {
        return Optional.ofNullable(snapshot.backlog().job(job))
                .or(() -> Optional.ofNullable(snapshot.reservations().get(job)).map(Reservation::job))
                .map(waiting -> Explainer.explain(driver, snapshot, now, shapes(snapshot), waiting));
    }

    /** What would become of a job if it were submitted now. Its id must be above all others. */
    public Explanation dryRun(Snapshot snapshot, long now, Job job) {
        Workload workload = new Workload(snapshot);
        workload.put(job);
        return explain(workload.snapshot(), now, job.id()).orElseThrow();
    }

    /** Empty if the request fits the empty cluster. Nodes that are down count, and dead ones do not. */
    public Optional<Misfit> misfit(Snapshot snapshot, Request request) {
        return Misfits.of(snapshot.cluster(), shapes(snapshot), request);
    }

    /** Whether a request fits what a container has, with no other job in it. */
    public boolean fitsWithin(Snapshot snapshot, Request request, Allocation container) {
        Cluster cluster = snapshot.cluster();
        Map<Host, long[]> offered = cluster.vectors(container);
        BitSet hosts = Fit.of(cluster, container).hosts();
        Room room = Room.of(
                hosts,
                hosts,
                (host, into) -> System.arraycopy(Objects.requireNonNull(offered.get(host)), 0, into, 0, host.slots()));
        return shapes(snapshot).of(request.groups()).withoutHoldBack().fit(cluster, room, Preference.ANY) != null;
    }

    public Size size(Snapshot snapshot, Request request) {
        return Size.of(shapes(snapshot).of(request.groups()), snapshot.cluster());
    }

    /** About the least that a request can run with. */
    public Amounts least(Snapshot snapshot, Request request) {
        return shapes(snapshot).of(request.groups()).size();
    }

    public RecentUse recentUse(Snapshot snapshot, long now) {
        return new Shares(snapshot, now).recentUse();
    }

    /** Whether a job can be promised this start. It goes ahead of waiting jobs, and around everything else. */
    public Acceptance reserve(Snapshot snapshot, long now, Job job, long start) {
        return Reservations.enter(new PlanContext(snapshot, now, shapes(snapshot), null))
                .request(job, start);
    }

    /**
     * The latest end that a running job may have without breaking a reservation, a maintenance window, a quota, its
     * deadline or its container. It is never before the present end, and is {@code Long.MAX_VALUE} if nothing limits it.
     *
     * @throws IllegalArgumentException if the job does not run
     */
    public long latestEnd(Snapshot snapshot, long now, long job) {
        Running running = snapshot.holdings().job(job);
        if (running == null) {
            throw new IllegalArgumentException("job " + job + " does not run");
        }
        return Extension.latestEnd(snapshot, now, shapes(snapshot), running);
    }
}
