package dev.oarlock.server.store.accounting;

import dev.oarlock.server.store.Database;
import dev.oarlock.server.store.SqlWriter;
import java.util.List;
import org.jdbi.v3.core.Handle;

/** Erases the values that ended jobs exported, which often hold secrets. Those of an array go when all of it has ended. */
public record VariableErasure(Database database) {
    private static final int AT_ONCE = 500;

    private static final String PAYLOADS = """
SELECT DISTINCT COALESCE(s.amends, s.id) FROM job j JOIN spec s ON s.id = j.spec_id WHERE j.array_id = ?
""";

    /** A command line goes too if it may spell the values out. */
    private static final String ERASE = """
UPDATE spec_private SET variables = '{}', variables_erased = TRUE,
    command_line = CASE WHEN command_line LIKE '%--ex%' THEN '' ELSE command_line END
WHERE spec_id = ? AND LENGTH(variables) > 2
""";

    record Mark(long erasedThrough, long erasingFrom) {}

    /** Of the jobs that had ended by a time. */
    public void endedBy(long time) {
        Mark mark = database.read(handle -> handle.select("SELECT erased_through, erasing_from FROM accounting_mark")
                .mapTo(Mark.class)
                .one());
        if (time < mark.erasingFrom() || time <= mark.erasedThrough()) {
            return;
        }
        List<Long> arrays = database.read(handle -> handle.select(
                        "SELECT DISTINCT array_id FROM job WHERE stopped_at > ? AND stopped_at <= ?",
                        mark.erasedThrough(),
                        time)
                .mapTo(Long.class)
                .list());
        for (int start = 0; start < arrays.size(); start += AT_ONCE) {
            List<Long> some = arrays.subList(start, Math.min(arrays.size(), start + AT_ONCE));
            List<Long> payloads = database.read(handle -> some.stream()
                    .filter(array -> hasEnded(handle, array, time))
                    .flatMap(array -> handle.select(PAYLOADS, array).mapTo(Long.class).list().stream())
                    .toList());
            database.write(handle -> new SqlWriter(handle).executeEach(ERASE, payloads, List::of));
        }
        database.write(handle -> handle.execute("UPDATE accounting_mark SET erased_through = ?", time));
    }

    private static boolean hasEnded(Handle handle, long array, long time) {
        return handle.select(
                        "SELECT id FROM job WHERE array_id = ? AND (stopped_at = 0 OR stopped_at > ?) LIMIT 1",
                        array,
                        time)
                .mapTo(Long.class)
                .findOne()
                .isEmpty();
    }
}
