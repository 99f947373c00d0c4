package dev.oarlock.server.store;

import dev.oarlock.server.state.ArrayTask;
import dev.oarlock.server.state.ChangedRows;
import dev.oarlock.server.state.ParameterLines;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jdbi.v3.core.Handle;

/** The large arrays that are being worked on, and the parameters that wait for their instalments. */
final class ArrayTaskTables {
    private static final RecordTable<ArrayTask> TASKS = RecordTable.of("array_task", ArrayTask.class);
    private static final RecordTable<ArrayTask.Parameters> PARAMETERS =
            RecordTable.of("array_parameters", ArrayTask.Parameters.class);

    private ArrayTaskTables() {}

    static void write(SqlWriter out, ChangedRows rows, List<ArrayTask> stored) {
        PARAMETERS.insert(out, rows.parameters());
        rows.arrayTasks().ifPresent(tasks -> {
            Set<ArrayTask> same = new HashSet<>(stored);
            same.retainAll(Set.copyOf(tasks));
            List<ArrayTask> changed =
                    tasks.stream().filter(task -> !same.contains(task)).toList();
            Set<Long> left = tasks.stream().map(ArrayTask::specId).collect(Collectors.toSet());
            TASKS.delete(
                    out,
                    "spec_id",
                    stored.stream()
                            .filter(task -> !same.contains(task))
                            .map(ArrayTask::specId)
                            .toList());
            TASKS.insert(out, changed);
            out.executeEach(
                    "DELETE FROM array_parameters WHERE spec_id = ? AND jobs_to_store > ?",
                    changed,
                    task -> List.of(task.specId(), task.jobsToStore()));
            dropParameters(
                    out,
                    stored.stream()
                            .map(ArrayTask::specId)
                            .filter(spec -> !left.contains(spec))
                            .toList());
        });
    }

    static List<ArrayTask> read(Handle handle) {
        return TASKS.where(handle, "TRUE ORDER BY spec_id");
    }

    static Optional<ParameterLines> parameters(Handle handle, ArrayTask task) {
        return PARAMETERS.where(handle, "spec_id = ? AND jobs_to_store = ?", task.specId(), task.jobsToStore()).stream()
                .map(ArrayTask.Parameters::parameters)
                .findFirst();
    }

    /** For a start: drops the parameters of submissions that were refused, or cut short before they were accepted. */
    static void dropOrphans(Handle handle) {
        handle.execute("DELETE FROM array_parameters WHERE spec_id NOT IN (SELECT spec_id FROM array_task)");
    }

    static void dropParameters(SqlWriter out, List<Long> specs) {
        PARAMETERS.delete(out, "spec_id", specs);
    }
}
