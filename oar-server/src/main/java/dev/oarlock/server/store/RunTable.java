package dev.oarlock.server.store;

import dev.oarlock.core.cluster.Amounts;
import dev.oarlock.server.state.Nodes;
import dev.oarlock.server.state.Run;
import dev.oarlock.server.state.RunClock;
import dev.oarlock.server.state.RunProgress;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.mapper.Nested;
import org.jspecify.annotations.Nullable;

/** Runs and their allocations. An allocation is written once. */
final class RunTable {
    private static final RecordTable<RunRow> RUNS =
            RecordTable.of("run", RunRow.class).nullForZero("peak_memory_mb");
    private static final RecordTable<GrantRow> GRANTS =
            RecordTable.of("allocation", GrantRow.class).nullForZero("node_id", "gpu_memory_mb");

    /** What it holds follows from its allocation, and is there for accounting. */
    record RunRow(
            long id,
            UUID uuid,
            long jobId,
            int alternative,
            @Nullable Long parentJobId,
            @Nullable Integer frontNodeId,
            @Nested Amounts held,
            @Nested RunClock timing,
            RunProgress progress,
            @Nullable Long stopAt,
            boolean checkpointed,
            long peakMemoryMb,
            Run.Terms terms,
            @Nested Run.@Nullable Release release) {
        static RunRow of(Run run, Nodes nodes) {
            return new RunRow(
                    run.id(),
                    run.uuid(),
                    run.job(),
                    run.alternative(),
                    run.parent(),
                    run.front(),
                    nodes.amountsOf(run),
                    run.timing(),
                    run.progress(),
                    run.stopAt(),
                    run.checkpointed(),
                    run.peakMemoryMb(),
                    run.terms(),
                    run.release());
        }

        Run with(List<Run.Grant> grants) {
            return new Run(
                    id,
                    uuid,
                    alternative,
                    grants,
                    parentJobId,
                    frontNodeId,
                    timing,
                    progress,
                    stopAt,
                    checkpointed,
                    peakMemoryMb,
                    terms,
                    release);
        }
    }

    record GrantRow(long runId, int place, @Nested Run.Grant grant) {}

    private RunTable() {}

    static void write(SqlWriter out, Collection<Run> runs, long lastStored, Nodes nodes) {
        List<RunRow> added = new ArrayList<>();
        List<RunRow> changed = new ArrayList<>();
        List<GrantRow> grants = new ArrayList<>();
        for (Run run : runs) {
            boolean isNew = run.id() > lastStored;
            (isNew ? added : changed).add(RunRow.of(run, nodes));
            for (int at = 0; isNew && at < run.grants().size(); at++) {
                grants.add(new GrantRow(run.id(), at, run.grants().get(at)));
            }
        }
        RUNS.insert(out, added);
        RUNS.update(out, changed, "id");
        GRANTS.insert(out, grants);
    }

    /** With the allocations that are known already, by run, which are not read again. */
    static Map<Long, Run> read(Handle handle, Set<Long> ids, Map<Long, List<Run.Grant>> known) {
        Set<Long> unknown = new HashSet<>(ids);
        unknown.removeAll(known.keySet());
        Map<Long, List<Run.Grant>> grants = new HashMap<>(known);
        GRANTS.byId(handle, "run_id", unknown, "run_id, place")
                .forEach((run, rows) ->
                        grants.put(run, rows.stream().map(GrantRow::grant).toList()));
        Map<Long, Run> runs = new HashMap<>();
        RUNS.byId(handle, ids).forEach((id, row) -> runs.put(id, row.with(grants.getOrDefault(id, List.of()))));
        return runs;
    }
}
