package dev.oarlock.server.store;

import dev.oarlock.core.text.Absence;
import dev.oarlock.server.request.RequestJson;
import dev.oarlock.server.state.Recurrence;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jdbi.v3.core.Handle;

/** Recurrences. One changes at each of its occurrences, so only the rows that differ are written. */
final class RecurrenceTables {
    private static final String CHANGING = "done_until, job_ids, problem";
    private static final String INSERT =
            Sql.insert("recurrence", CHANGING + ", id, user_name, cron, time_zone, reserves");

    private RecurrenceTables() {}

    static void write(Handle handle, List<Recurrence> before, List<Recurrence> after) {
        Map<Long, Recurrence> gone = new HashMap<>();
        before.forEach(row -> gone.put(row.id(), row));
        for (Recurrence row : after) {
            Recurrence old = gone.remove(row.id());
            Recurrence.Progress progress = row.progress();
            String jobs = progress.jobs().stream().map(String::valueOf).collect(Collectors.joining(","));
            if (old == null) {
                handle.execute(
                        INSERT,
                        progress.doneUntil(),
                        jobs,
                        Absence.orEmpty(progress.problem()),
                        row.id(),
                        row.user(),
                        row.cron(),
                        row.zone().getId(),
                        row.reserves());
                handle.execute(
                        Sql.insert("recurrence_private", "recurrence_id, template"),
                        row.id(),
                        RequestJson.of(row.request()));
            } else if (!old.progress().equals(progress)) {
                handle.execute(
                        Sql.update("recurrence", CHANGING),
                        progress.doneUntil(),
                        jobs,
                        Absence.orEmpty(progress.problem()),
                        row.id());
            }
        }
        Sql.batch(handle, "DELETE FROM recurrence WHERE id = ?", gone.keySet(), List::of);
        Sql.batch(handle, "DELETE FROM recurrence_private WHERE recurrence_id = ?", gone.keySet(), List::of);
    }

    static List<Recurrence> read(Handle handle) {
        return handle.select("SELECT * FROM recurrence r JOIN recurrence_private p ON p.recurrence_id = r.id")
                .map((row, context) -> new Recurrence(
                        row.getLong("id"),
                        row.getString("user_name"),
                        row.getString("cron"),
                        ZoneId.of(row.getString("time_zone")),
                        row.getBoolean("reserves"),
                        RequestJson.read(row.getString("template")),
                        new Recurrence.Progress(
                                row.getLong("done_until"),
                                NodeTable.words(row.getString("job_ids"))
                                        .map(Long::valueOf)
                                        .toList(),
                                row.getString("problem"))))
                .list();
    }
}
