package dev.oarlock.server.usage;

import dev.oarlock.server.state.Run;
import dev.oarlock.server.store.Database;
import dev.oarlock.server.store.Sql;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/** A run's use over time, summed over its nodes. The lists are of one length, and null stands for "not measured". */
public record UsageCurves(
        List<Long> times,
        List<@Nullable Double> busyCores,
        List<@Nullable Double> memoryMb,
        List<@Nullable Double> busyGpus,
        List<@Nullable Double> gpuMemoryMb,
        List<@Nullable Double> gpuWatts) {
    private static final int MOST_POINTS = 500;
    private static final String OF_RUN = " FROM run_sample WHERE job_id = ? AND run_uuid = ?";

    public static UsageCurves empty() {
        return new UsageCurves(
                new ArrayList<>(),
                new ArrayList<>(),
                new ArrayList<>(),
                new ArrayList<>(),
                new ArrayList<>(),
                new ArrayList<>());
    }

    /** A long run's samples are merged, so that it has a few hundred points. */
    public static UsageCurves of(Database database, UUID run) {
        UsageCurves curves = empty();
        database.jdbi().useHandle(handle -> curves.read(handle, List.of(Run.jobOf(run), run.toString())));
        return curves;
    }

    private void read(Handle handle, List<?> run) {
        long step = 1
                + handle.select("SELECT COALESCE(MAX(sampled_at) - MIN(sampled_at), 0)" + OF_RUN, run.toArray())
                                .mapTo(Long.class)
                                .one()
                        / MOST_POINTS;
        // Nodes report at different moments, so each counts with the last that it said.
        Map<Integer, List<@Nullable Double>> byNode = new HashMap<>();
        Sql.each(
                handle,
                "SELECT sampled_at - MOD(sampled_at, " + step + ") AS moment, node_id, AVG(busy_cores), MAX(memory_mb),"
                        + " AVG(busy_gpus), MAX(gpu_memory_mb), AVG(gpu_watts)" + OF_RUN
                        + " GROUP BY moment, node_id ORDER BY moment",
                run,
                row -> {
                    if (times.isEmpty() || times.get(times.size() - 1) != row.getLong(1)) {
                        addPoint(byNode.values());
                        times.add(row.getLong(1));
                    }
                    List<@Nullable Double> values = new ArrayList<>();
                    for (int column = 3; column <= 7; column++) {
                        values.add(row.getObject(column, Double.class));
                    }
                    byNode.put(row.getInt(2), values);
                });
        addPoint(byNode.values());
    }

    private void addPoint(Collection<List<@Nullable Double>> nodes) {
        List<List<@Nullable Double>> series = List.of(busyCores, memoryMb, busyGpus, gpuMemoryMb, gpuWatts);
        for (int at = 0; at < series.size() && !nodes.isEmpty(); at++) {
            Double sum = null;
            for (List<@Nullable Double> node : nodes) {
                Double value = node.get(at);
                if (value != null) {
                    sum = sum == null ? value : sum + value;
                }
            }
            series.get(at).add(sum);
        }
    }
}
