package dev.oarlock.core.plan.cycle;

import dev.oarlock.core.cluster.Allocation;
import dev.oarlock.core.cluster.Amounts;
import dev.oarlock.core.cluster.Cluster;
import dev.oarlock.core.plan.check.Checker;
import dev.oarlock.core.plan.context.PlanContext;
import dev.oarlock.core.plan.placement.PlacementPreference;
import dev.oarlock.core.plan.placement.PlacementScorer;
import dev.oarlock.core.plan.search.Booking;
import dev.oarlock.core.plan.search.Candidate;
import dev.oarlock.core.plan.search.PlanningSpace;
import dev.oarlock.core.policy.Alike;
import dev.oarlock.core.policy.Backfilling;
import dev.oarlock.core.policy.Order;
import dev.oarlock.core.policy.Pass;
import dev.oarlock.core.policy.Placement;
import dev.oarlock.core.shape.Fit;
import dev.oarlock.core.shape.Preference;
import dev.oarlock.core.workload.Cohort;
import dev.oarlock.core.workload.FairShare;
import dev.oarlock.core.workload.Job;
import dev.oarlock.core.workload.PastRun;
import dev.oarlock.core.workload.Running;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** The {@link Pass} that a policy is handed, through which it sees and starts one batch of a queue's jobs. */
final class QueuePass implements Pass {
    private final PlanContext context;
    private final QueueBatch batch;
    private final PlacementPreference preferences;
    private final BooleanSupplier cutoff;
    private final Placement usual;
    private final FairPrecedence precedence;
    /** Jobs that were served ahead of others of their cohort. */
    private final Set<Long> outOfOrder = new HashSet<>();

    private @Nullable Map<Long, Candidate> byFirstJob;
    private @Nullable RandomGenerator random;
    private boolean frontServed;
    private volatile boolean over;
    private volatile @Nullable String offence;

    QueuePass(
            PlanContext context,
            PlacementPreference preferences,
            QueueBatch batch,
            BooleanSupplier cutoff,
            Placement usual) {
        this.context = context;
        this.preferences = preferences;
        this.batch = batch;
        this.cutoff = cutoff;
        this.usual = usual;
        precedence = new FairPrecedence(context, batch.candidates());
    }

    /** Ends the pass. A policy that was abandoned, or has kept the pass, is stopped at its next call. */
    void close() {
        over = true;
    }

    /** What was illegal about a proposal, even if the policy caught the exception. */
    @Nullable
    String offence() {
        return offence;
    }

    void requireOpen() {
        if (over) {
            throw new IllegalStateException("the pass is over");
        }
    }

    @Override
    public long now() {
        return context.now();
    }

    @Override
    public Cluster cluster() {
        return context.snapshot().cluster();
    }

    @Override
    public RandomGenerator random() {
        if (random == null) {
            long seed = new SplittableRandom(context.snapshot().site().seed()).nextLong();
            seed = new SplittableRandom(seed + context.now()).nextLong();
            random = new SplittableRandom(seed + batch.queue().name().hashCode());
        }
        return random;
    }

    @Override
    public void schedule(Order order, Backfilling backfilling) {
        schedule(order, backfilling, usual);
    }

    @Override
    public void schedule(Order order, Backfilling backfilling, Placement placement) {
        requireOpen();
        if (order.keepsToShares()) {
            servePromoted(placement);
            precedence.overdue().forEach(job -> startOrReserve(job, placement));
        }
        frontServed = true;
        new OrderedWalk(this, context, batch).schedule(order, backfilling, placement);
    }

    boolean start(Candidate candidate, Job job, Placement placement) {
        PlacementScorer placing = new PlacementScorer(context, job, placement, this::random);
        PlacementPreference.Offer offer = preferences.offer(candidate, job, placing, batch.candidates());
        if (offer == null) {
            return false;
        }
        if (offer.waitInstead() == null) {
            context.start(offer.booking());
        } else {
            context.waits().put(job.id(), offer.waitInstead());
        }
        served(candidate, job);
        return true;
    }

    /** Whether a quota or its array's cap holds a job, which then joins the line for its quotas. */
    boolean linesUpForQuota(Candidate candidate, Job job) {
        boolean limited = context.search().limiting(job, candidate.shapes()) != null;
        if (limited) {
            context.limits().line().join(job, candidate.size());
        }
        return limited;
    }

    void served(Candidate candidate, Job job) {
        candidate.served++;
        precedence.served(job);
        if (candidate.next == null || candidate.next.id() != job.id()) {
            outOfOrder.add(job.id());
            return;
        }
        Job next = candidate.cohort().after(job);
        while (next != null && !outOfOrder.isEmpty() && outOfOrder.remove(next.id())) {
            next = candidate.cohort().after(next);
        }
        candidate.next = next;
    }

    /** Does for a policy that picks jobs one by one what {@link #schedule} does on its way through the queue. */
    void serveFront() {
        requireOpen();
        if (!frontServed) {
            servePromoted(usual);
            precedence.lineUpInQuotas();
        }
    }

    /** Claimants, and jobs that were moved to the front. */
    private void servePromoted(Placement placement) {
        if (frontServed) {
            return;
        }
        frontServed = true;
        List<Job> promoted = new ArrayList<>(0);
        for (Candidate candidate : batch.candidates()) {
            if (candidate.sample().claimant() || candidate.sample().promotion() > 0) {
                promoted.addAll(candidate.cohort().jobs());
            }
        }
        promoted.sort((one, other) -> CohortLineup.compare(one, 0, other, 0));
        promoted.forEach(job -> startOrReserve(job, placement));
    }

    private void startOrReserve(Job job, Placement placement) {
        if (!start(job, placement)) {
            reserve(job);
        }
    }

    /** The cohort of a job that is still waiting in this pass, or null. */
    private @Nullable Candidate waitingIn(Job job) {
        serveFront();
        Candidate candidate = candidateOf(job);
        boolean waits = candidate != null
                && candidate.next != null
                && candidate.next.id() <= job.id()
                && !outOfOrder.contains(job.id())
                && job.equals(context.snapshot().backlog().job(job.id()));
        return waits ? candidate : null;
    }

    private @Nullable Candidate candidateOf(Job job) {
        if (byFirstJob == null) {
            byFirstJob = new HashMap<>();
            for (Candidate candidate : batch.candidates()) {
                byFirstJob.put(candidate.sample().id(), candidate);
            }
        }
        Cohort cohort = context.snapshot().backlog().cohortOf(job.id());
        return cohort == null ? null : byFirstJob.get(cohort.first().id());
    }

    @Override
    public List<Job> waiting() {
        serveFront();
        List<Job> waiting = new ArrayList<>();
        for (Candidate candidate : batch.candidates()) {
            if (candidate.next != null && context.search().limiting(candidate.next, candidate.shapes()) == null) {
                long first = candidate.next.id();
                waiting.addAll(candidate.cohort().jobs().stream()
                        .filter(job -> job.id() >= first && !outOfOrder.contains(job.id()))
                        .toList());
            }
        }
        waiting.sort(Comparator.comparingLong(Job::id));
        return waiting;
    }

    @Override
    public List<Alike> waitingAlike() {
        serveFront();
        List<Alike> waiting = new ArrayList<>(batch.candidates().size());
        for (Candidate candidate : batch.candidates()) {
            Job job = candidate.next;
            if (job != null && context.search().limiting(job, candidate.shapes()) == null) {
                boolean fits = context.offer(candidate, job, Preference.ANY) != null;
                waiting.add(new Alike(job, candidate.unserved(), candidate.size(), fits));
            }
        }
        return waiting;
    }

    @Override
    public Optional<Placement> queuePlacement() {
        return batch.queue().namedPlacement().map(name -> usual);
    }

    @Override
    public boolean matters() {
        requireOpen();
        return cutoff.getAsBoolean();
    }

    @Override
    public List<Running> running() {
        return context.snapshot().holdings().jobs();
    }

    @Override
    public boolean start(Job job) {
        return start(job, usual);
    }

    @Override
    public boolean start(Job job, Placement placement) {
        Candidate candidate = waitingIn(job);
        return candidate != null && start(candidate, job, placement);
    }

    @Override
    public boolean fitsNow(Job job) {
        Candidate candidate = waitingIn(job);
        return candidate != null && context.offer(candidate, job, Preference.ANY) != null;
    }

    @Override
    public boolean reserve(Job job) {
        Candidate candidate = waitingIn(job);
        if (candidate == null
                || linesUpForQuota(candidate, job)
                || batch.bestEffort()
                || !context.owe(candidate, job)) {
            return false;
        }
        served(candidate, job);
        return true;
    }

    @Override
    public OptionalLong earliestStart(Job job) {
        if (fitsNow(job)) {
            return OptionalLong.of(now());
        }
        context.settle();
        Booking booking = context.search().earliest(job, Candidate.shapesOf(job, context.shapes()), now());
        return booking == null ? OptionalLong.empty() : OptionalLong.of(booking.start());
    }

    @Override
    public void propose(Job job, int alternative, Allocation allocation) {
        Candidate candidate = waitingIn(job);
        if (candidate == null
                || alternative < 0
                || alternative >= job.alternatives().size()) {
            throw illegal(job, "it is not waiting in this pass, or has no such alternative");
        }
        context.settle();
        PlanningSpace space = context.spaces().of(job).stream()
                .filter(open -> open.parent() == allocation.parent())
                .findFirst()
                .orElseThrow(() -> illegal(job, "it may not run there"));
        if (allocation.parts().isEmpty() || !Checker.hasSoundParts(cluster(), allocation)) {
            throw illegal(job, "its allocation has an unknown pool, or an amount that is out of range");
        }
        long end = now() + job.alternatives().get(alternative).walltime();
        Booking booking = new Booking(job, alternative, now(), end, Fit.of(cluster(), allocation), space);
        if (!booking.isFree()) {
            throw illegal(job, "it overbooks a pool");
        }
        context.start(booking);
        served(candidate, job);
    }

    private IllegalArgumentException illegal(Job job, String cause) {
        String text = "proposed job " + job.id() + ", but " + cause;
        offence = text;
        return new IllegalArgumentException(text);
    }

    @Override
    public Amounts size(Job job) {
        requireOpen();
        Cohort cohort = context.snapshot().backlog().cohortOf(job.id());
        return cohort == null ? Amounts.NONE : new Candidate(cohort, context.shapes()).size();
    }

    @Override
    public Amounts free() {
        requireOpen();
        return context.spaces().cluster().timeline().idle();
    }

    @Override
    public List<PastRun> recentRuns(String user) {
        return context.snapshot().hints().runs().getOrDefault(user, List.of());
    }

    @Override
    public double usedShare(Job job) {
        requireOpen();
        return context.shares().of(job);
    }

    @Override
    public List<Job> overdue() {
        serveFront();
        return new ArrayList<>(precedence.overdue());
    }

    @Override
    public List<Alike> withinShares(List<Alike> choices) {
        requireOpen();
        return precedence.withinShares(choices);
    }

    @Override
    public FairShare fairShare() {
        return context.snapshot().site().fairShareAt(now());
    }
}
