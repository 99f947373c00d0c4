package dev.oarlock.server.view;

import dev.oarlock.core.cluster.Allocation;
import dev.oarlock.core.cluster.Pool;
import dev.oarlock.core.plan.forecast.Prediction;
import dev.oarlock.core.request.Request;
import dev.oarlock.core.text.Absence;
import dev.oarlock.server.service.SchedulerService;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.state.MaintenanceRow;
import dev.oarlock.server.state.Nodes;
import dev.oarlock.server.state.PoolRow;
import dev.oarlock.server.state.Run;
import dev.oarlock.server.state.State;
import dev.oarlock.server.store.Database;
import dev.oarlock.server.store.Sql;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/**
 * What a Gantt chart draws.
 *
 * @param truncated some jobs were left out: the ended ones that are oldest, or the planned ones that are latest
 */
public record GanttView(List<Bar> jobs, List<Closure> maintenance, boolean truncated) {
    private static final int MOST_BARS = 20_000;

    private static final String ENDED = """
            SELECT j.id, j.state, j.wait_status, j.stopped_at, j.run_id, s.user_name, s.name,
                COALESCE(r.started_at, r.allocated_at)
            FROM (SELECT id, spec_id, run_id, state, wait_status, stopped_at FROM job
                WHERE stopped_at >= ? AND submitted_at <= ? AND run_id IS NOT NULL ORDER BY stopped_at DESC LIMIT ?) j
            LEFT JOIN run r ON r.id = j.run_id
            LEFT JOIN spec s ON s.id = j.spec_id
            """;

    /** One job, which is done, failed, running or planned. */
    public record Bar(long id, String phase, String user, String name, long start, long end, List<Part> parts) {}

    /**
     * What a job has of one lane of a node.
     *
     * @param gpu its index, or -1 for the node's cores
     * @param amount cores, or thousandths of the GPU
     */
    public record Part(String node, int gpu, long amount) {}

    /** A maintenance window. With no nodes, it covers all. */
    public record Closure(long start, long end, List<String> nodes) {}

    /** Reads what ended from the tables, and the rest from the state and the forecast. */
    public static GanttView between(SchedulerService service, Database database, long from, long to) {
        // In this order, a job that ends meanwhile is read twice and not missed.
        State state = service.state();
        Map<Long, Prediction> predictions = service.jobs().forecast().predictions();
        long now = service.now();
        List<Bar> live = state.jobs().all().stream()
                .flatMap(job -> Stream.ofNullable(live(job, predictions.get(job.id()), state.nodes(), now)))
                .filter(bar -> bar.start() <= to && bar.end() >= from)
                .sorted(Comparator.comparingLong(Bar::start))
                .toList();
        List<Bar> ended = database.jdbi().withHandle(handle -> ended(handle, service, from, to));
        Map<Long, Bar> bars = new TreeMap<>();
        Stream.concat(live.stream().limit(MOST_BARS), ended.stream().filter(bar -> bar.start() <= to))
                .forEach(bar -> bars.put(bar.id(), bar));
        return new GanttView(
                List.copyOf(bars.values()), closures(state), live.size() > MOST_BARS || ended.size() == MOST_BARS);
    }

    private static @Nullable Bar live(JobRecord job, @Nullable Prediction prediction, Nodes nodes, long now) {
        Run run = job.run();
        if (run != null) {
            return bar(
                    job,
                    "running",
                    run.timing().start(),
                    Math.max(now, run.timing().end()),
                    run.allocation(),
                    nodes);
        }
        if (prediction == null || prediction.start().isEmpty()) {
            return null;
        }
        List<Request> asked = job.demand().alternatives();
        long start = prediction.start().getAsLong();
        long walltime =
                asked.get(Math.min(prediction.alternative(), asked.size() - 1)).walltime();
        return bar(job, "planned", start, start + walltime, prediction.allocation(), nodes);
    }

    private static Bar bar(JobRecord job, String phase, long start, long end, Allocation allocation, Nodes nodes) {
        return new Bar(
                job.id(),
                phase,
                job.user(),
                shortened(Absence.orEmpty(job.spec().name())),
                start,
                end,
                parts(allocation.parts(), nodes));
    }

    private static List<Bar> ended(Handle handle, SchedulerService service, long from, long to) {
        Map<Long, Bar> byRun = new HashMap<>();
        Sql.each(
                handle,
                ENDED,
                List.of(Math.max(1, from), to, MOST_BARS),
                row -> byRun.put(
                        row.getLong(5),
                        new Bar(
                                row.getLong(1),
                                row.getString(2).equals("Terminated") && row.getInt(3) == 0 ? "done" : "failed",
                                Absence.orEmpty(row.getString(6)),
                                shortened(Absence.orEmpty(row.getString(7))),
                                row.getLong(8),
                                row.getLong(4),
                                List.of())));
        Map<Long, List<Allocation.Part>> held = new HashMap<>();
        Sql.eachAmong(
                handle,
                "SELECT run_id, pool_id, amount FROM allocation WHERE run_id BETWEEN ? AND ?",
                byRun.keySet(),
                row -> held.computeIfAbsent(row.getLong(1), run -> new ArrayList<>())
                        .add(new Allocation.Part(row.getInt(2), row.getLong(3))));
        Nodes nodes = service.state().nodes();
        List<Bar> bars = new ArrayList<>();
        byRun.forEach((run, bar) -> bars.add(new Bar(
                bar.id(),
                bar.phase(),
                bar.user(),
                bar.name(),
                bar.start(),
                bar.end(),
                parts(held.getOrDefault(run, List.of()), nodes))));
        return bars;
    }

    private static List<Part> parts(List<Allocation.Part> held, Nodes nodes) {
        List<Part> parts = new ArrayList<>();
        Map<String, Long> cores = new LinkedHashMap<>();
        for (Allocation.Part part : held) {
            PoolRow pool = nodes.pool(part.pool());
            if (pool.kind() == Pool.Kind.GPU) {
                parts.add(new Part(nodes.node(pool.node()).name(), pool.index(), part.amount()));
            } else if (pool.kind() == Pool.Kind.CORES) {
                cores.merge(nodes.node(pool.node()).name(), part.amount(), Long::sum);
            }
        }
        cores.forEach((node, amount) -> parts.add(new Part(node, -1, amount)));
        return parts;
    }

    private static List<Closure> closures(State state) {
        return state.rules().maintenance().stream()
                .map(MaintenanceRow::window)
                .map(window -> new Closure(
                        window.start(),
                        window.end(),
                        window.nodes().stream()
                                .map(id -> state.nodes().node(id).name())
                                .toList()))
                .toList();
    }

    private static String shortened(String name) {
        return name.codePointCount(0, name.length()) <= 60
                ? name
                : name.substring(0, name.offsetByCodePoints(0, 60)) + "…";
    }
}
