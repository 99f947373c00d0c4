package dev.oarlock.server.view;

import dev.oarlock.core.cluster.Allocation;
import dev.oarlock.core.cluster.Pool;
import dev.oarlock.core.plan.forecast.Prediction;
import dev.oarlock.core.text.Absence;
import dev.oarlock.server.state.Nodes;
import dev.oarlock.server.state.PoolRow;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * What a Gantt chart draws.
 *
 * @param truncated some jobs were left out: the ended ones that are oldest, or the planned ones that are latest
 */
public record GanttView(List<Bar> jobs, List<Outage> maintenance, boolean truncated) {
    public static final int MOST_BARS = 20_000;

    /** One job, which is done, failed, running or planned. */
    public record Bar(long id, String phase, String user, String name, long start, long end, List<LaneShare> parts) {
        public Bar {
            name = name.codePointCount(0, name.length()) <= 60
                    ? name
                    : name.substring(0, name.offsetByCodePoints(0, 60)) + "…";
        }
    }

    /**
     * What a job has of one lane of a node.
     *
     * @param gpu its index, or -1 for the node's cores
     * @param amount cores, or thousandths of the GPU
     */
    public record LaneShare(String node, int gpu, long amount) {
        private static final int CORES = -1;
    }

    /** A maintenance window. With no nodes, it covers all. */
    public record Outage(long start, long end, List<String> nodes) {}

    /** The bars of ended jobs are the latest so many, and win over those of the same jobs from before they ended. */
    public static GanttView of(List<Bar> live, List<Bar> ended, ClusterView cluster, long to) {
        Map<Long, Bar> bars = new TreeMap<>();
        Stream.concat(
                        live.stream()
                                .sorted(Comparator.comparingLong(Bar::start))
                                .limit(MOST_BARS),
                        ended.stream().filter(bar -> bar.start() <= to))
                .forEach(bar -> bars.put(bar.id(), bar));
        List<Outage> closures = cluster.maintenance().stream()
                .map(window -> new Outage(window.start(), window.end(), window.nodes()))
                .toList();
        return new GanttView(
                List.copyOf(bars.values()), closures, live.size() > MOST_BARS || ended.size() == MOST_BARS);
    }

    /** Empty for an unfinished job that neither runs nor is planned. */
    public static Optional<Bar> bar(JobView job, long now) {
        Prediction prediction = job.prediction();
        Long start = job.startTime();
        if (prediction != null && prediction.start().isPresent()) {
            start = prediction.start().getAsLong();
        }
        if (start == null) {
            return Optional.empty();
        }
        long end = job.hasStarted() ? Math.max(now, job.endTime()) : start + job.plannedWalltime();
        List<LaneShare> parts = parts(job.allocation().parts(), job.nodes());
        return Optional.of(new Bar(
                job.id(),
                job.hasStarted() ? "running" : "planned",
                job.user(),
                Absence.orEmpty(job.name()),
                start,
                end,
                parts));
    }

    public static List<LaneShare> parts(List<Allocation.Part> held, Nodes nodes) {
        List<LaneShare> parts = new ArrayList<>();
        Map<String, Long> cores = new LinkedHashMap<>();
        for (Allocation.Part part : held) {
            PoolRow pool = nodes.pool(part.pool());
            if (pool.kind() == Pool.Kind.GPU) {
                parts.add(new LaneShare(nodes.node(pool.node()).name(), pool.index(), part.amount()));
            } else if (pool.kind() == Pool.Kind.CORES) {
                cores.merge(nodes.node(pool.node()).name(), part.amount(), Long::sum);
            }
        }
        cores.forEach((node, amount) -> parts.add(new LaneShare(node, LaneShare.CORES, amount)));
        return parts;
    }
}
