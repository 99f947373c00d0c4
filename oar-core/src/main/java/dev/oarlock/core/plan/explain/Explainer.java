package dev.oarlock.core.plan.explain;

import dev.oarlock.core.cluster.Allocation;
import dev.oarlock.core.cluster.Cluster;
import dev.oarlock.core.cluster.Host;
import dev.oarlock.core.cluster.Node;
import dev.oarlock.core.cluster.Pool;
import dev.oarlock.core.plan.context.ForecastLog;
import dev.oarlock.core.plan.cycle.CheckedPlan;
import dev.oarlock.core.plan.cycle.PolicyDriver;
import dev.oarlock.core.plan.forecast.Forecaster;
import dev.oarlock.core.plan.forecast.Prediction;
import dev.oarlock.core.plan.forecast.WaitReasons;
import dev.oarlock.core.plan.result.Reason;
import dev.oarlock.core.plan.search.Candidate;
import dev.oarlock.core.shape.Fit;
import dev.oarlock.core.shape.Preference;
import dev.oarlock.core.shape.Room;
import dev.oarlock.core.shape.Shape;
import dev.oarlock.core.shape.Shapes;
import dev.oarlock.core.timeline.Hold;
import dev.oarlock.core.timeline.Timeline;
import dev.oarlock.core.workload.Job;
import dev.oarlock.core.workload.Running;
import dev.oarlock.core.workload.Snapshot;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Works out an {@link Explanation} from a forecast that stops at the job asked about. */
public final class Explainer {
    private Explainer() {}

    public static Explanation explain(PolicyDriver driver, Snapshot snapshot, long now, Job job) {
        Shapes shapes = driver.shapes(snapshot);
        // A plan whose policy fails is made again, so only what was seen last counts.
        AtomicReference<List<Explanation.Suggestion>> seen = new AtomicReference<>(List.of());
        ForecastLog.JobWatcher watcher = new ForecastLog.JobWatcher(
                job.id(), (context, from) -> seen.set(new Suggestions(context, job, from).find()));
        CheckedPlan<ForecastLog> plan = driver.run(snapshot, now, () -> new ForecastLog(watcher));
        Forecaster forecaster = new Forecaster(plan);
        Prediction prediction = forecaster.prediction(job);
        Reason.Kind kind = prediction.reason().kind();
        List<String> hosts = snapshot.cluster().nodesOf(prediction.allocation()).stream()
                .map(Node::name)
                .toList();
        long start = prediction.start().orElse(Long.MAX_VALUE);
        List<Explanation.Suggestion> suggestions = Objects.requireNonNull(seen.get()).stream()
                .filter(suggestion -> suggestion.start() < start)
                .sorted(Comparator.comparingLong(Explanation.Suggestion::start))
                .toList();
        Shape shape = Candidate.shapesOf(job, shapes).get(prediction.alternative());
        List<Explanation.Shortage> shortages = kind == Reason.Kind.RESOURCES
                ? forecaster.reasons().shortKinds(job, shape).stream()
                        .flatMap(resource -> shortage(forecaster.reasons(), job, shape, resource, now).stream())
                        .toList()
                : List.of();
        return new Explanation(
                prediction,
                hosts,
                shortages,
                suggestions,
                forecaster.inTheWay(job, kind),
                ShareDelay.of(job, kind, snapshot, now, plan.mode()),
                Optional.empty());
    }

    private static Optional<Explanation.Shortage> shortage(
            WaitReasons reasons, Job job, Shape shape, Pool.Kind kind, long now) {
        Snapshot snapshot = reasons.afterStarts();
        Cluster cluster = snapshot.cluster();
        Fit alone = shape.fit(cluster, Room.empty(cluster.inService(), cluster.existing(), true), Preference.ANY);
        if (alone == null) {
            return Optional.empty();
        }
        Set<Integer> wanted = new HashSet<>();
        long needed = 0;
        for (Allocation.Part part : alone.allocation(Allocation.NO_PARENT).parts()) {
            Pool pool = cluster.pool(part.pool()).orElseThrow();
            needed += pool.kind() == kind ? part.amount() : 0;
            wanted.add(pool.id());
        }
        Predicate<Pool> counts =
                pool -> pool.kind() == kind && (kind != Pool.Kind.TOKENS || wanted.contains(pool.id()));
        BitSet hosts = new BitSet();
        shape.parts().forEach(part -> hosts.or(part.demand().hosts()));
        hosts.and(cluster.up());
        Timeline timeline = reasons.present(job);
        long free = 0;
        Map<Long, Long> held = new TreeMap<>();
        for (int index = hosts.nextSetBit(0); index >= 0; index = hosts.nextSetBit(index + 1)) {
            Host host = cluster.host(index);
            long[] vector = new long[host.slots()];
            timeline.least(index, now, now + 1, vector);
            free += sum(host, vector, counts);
            for (Hold hold : snapshot.holdings().occupancy().holds(index)) {
                long amount = hold.bestEffort() && !job.bestEffort() ? 0 : sum(host, hold.amounts(), counts);
                if (amount > 0) {
                    held.merge(hold.job(), amount, Long::sum);
                }
            }
        }
        List<Explanation.Holder> holders = held.entrySet().stream()
                .map(entry -> {
                    Running running = Objects.requireNonNull(snapshot.holdings().job(entry.getKey()));
                    return new Explanation.Holder(
                            running.id(), running.job().user(), entry.getValue(), running.endAsOf(now));
                })
                .sorted(Comparator.comparingLong(Explanation.Holder::end))
                .toList();
        // On an empty cluster an elastic request would take everything, though it needs far less.
        long least = !shape.isElastic() ? needed : kind == Pool.Kind.GPU ? Pool.WHOLE_GPU : 1;
        return Optional.of(new Explanation.Shortage(kind, kind.words(), Math.min(needed, least), free, holders));
    }

    private static long sum(Host host, long[] vector, Predicate<Pool> counts) {
        return IntStream.range(0, host.slots())
                .filter(slot -> host.hasPool(slot) && counts.test(host.pool(slot)))
                .mapToLong(slot -> Math.max(0, vector[slot]))
                .sum();
    }
}
