package dev.oarlock.server.store;

import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.state.ChangedRows;
import dev.oarlock.server.state.IdCounters;
import dev.oarlock.server.state.Jobs;
import dev.oarlock.server.state.State;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;

/**
 * The controller's connection, and the state as it was last read through it. After a failure it is closed, which
 * rolls back, and another is opened.
 */
public final class Store implements AutoCloseable {
    /** The epoch while a backup is being restored. */
    public static final long HALF_RESTORED = -1;

    private static final List<String> COUNTERS = Arrays.stream(IdCounters.Kind.values())
            .map(kind -> "last_" + kind.name().toLowerCase(Locale.ROOT))
            .toList();
    private static final String ADVANCE =
            "UPDATE leader SET revision = ?, " + String.join(" = ?, ", COUNTERS) + " = ? WHERE epoch = ?";

    private final Database database;
    private final Handle handle;
    private final long epoch;
    private State state = State.EMPTY;
    private long revision;

    /** Another server has taken the database over. */
    public static final class Deposed extends RuntimeException {
        private static final long serialVersionUID = 1L;

        public Deposed() {
            super("another server has taken over this database");
        }
    }

    /** Becomes the only writer, and returns the epoch that shows it. */
    public static long takeOver(Database database) {
        return database.jdbi().inTransaction(handle -> {
            if (handle.execute("UPDATE leader SET epoch = epoch + 1 WHERE epoch <> ?", HALF_RESTORED) == 0) {
                throw Refusal.wrongState("a restore into this database did not finish; run it again");
            }
            return handle.select("SELECT epoch FROM leader").mapTo(Long.class).one();
        });
    }

    public Store(Database database, long epoch) {
        this.database = database;
        this.handle = database.jdbi().open();
        this.epoch = epoch;
    }

    public State state() {
        return state;
    }

    /** Sees what has been written here, committed or not. */
    public JobHistory history() {
        return new JobHistory(database, handle);
    }

    /** Reads every live row afresh, and returns them. */
    public ChangedRows readAll() {
        ChangedRows rows = new ChangedRows();
        Map<String, Object> leader =
                handle.select("SELECT * FROM leader").mapToMap().one();
        revision = (Long) Objects.requireNonNull(leader.get("revision"));
        List<Long> counters = COUNTERS.stream()
                .map(name -> (Long) Objects.requireNonNull(leader.get(name)))
                .toList();
        rows.add(RuleTables.read(handle));
        NodeTable.read(handle, 0, rows);
        PoolTable.read(handle, 0, rows);
        FairShareTable.read(handle, 0, rows);
        JobTable.read(handle, "stopped_at = 0", List.of(), Jobs.NONE).forEach(rows::add);
        state = rows.over(State.EMPTY).withCounters(new IdCounters(counters));
        return rows;
    }

    /**
     * Writes rows under a new revision, in the open transaction.
     *
     * @param decided the state that they lead to
     */
    public void write(ChangedRows rows, State decided) {
        if (!handle.isInTransaction()) {
            handle.begin();
        }
        long next = revision + 1;
        Object[] values = Stream.of(List.of(next), decided.counters().last(), List.of(epoch))
                .flatMap(List::stream)
                .toArray();
        if (handle.execute(ADVANCE, values) != 1) {
            throw new Deposed();
        }
        rows.rules().ifPresent(rules -> RuleTables.write(handle, state.rules(), rules));
        NodeTable.write(handle, rows.nodes(), state.nodes(), next);
        PoolTable.write(handle, rows.pools(), state.counters().last(IdCounters.Kind.POOL), next);
        JobTable.write(handle, rows, state, decided, next);
        FairShareTable.write(handle, rows.usage(), state, next);
        LogTables.append(handle, rows);
        NoticeTable.TABLE.insert(handle, rows.notices());
        state = state.withCounters(decided.counters());
    }

    /**
     * Reads the rows of the last write's revision into the state, and returns them. It must follow every write.
     *
     * @param written tells only which tables are worth asking
     */
    public ChangedRows readChanges(ChangedRows written) {
        ChangedRows rows = new ChangedRows();
        if (written.rules().isPresent()) {
            rows.add(RuleTables.read(handle));
        }
        if (written.touchNodes()) {
            NodeTable.read(handle, revision, rows);
            PoolTable.read(handle, revision, rows);
        }
        if (!written.usage().isEmpty()) {
            FairShareTable.read(handle, revision, rows);
        }
        if (!written.jobs().isEmpty()) {
            JobTable.read(handle, "revision > ?", List.of(revision), state.jobs())
                    .forEach(rows::add);
        }
        revision++;
        state = rows.over(state);
        return rows;
    }

    /** Returns when everything written is durable. */
    public void commit() {
        if (handle.isInTransaction()) {
            handle.commit();
            database.sync(handle);
        }
    }

    @Override
    public void close() {
        try (handle) {
            if (handle.isInTransaction()) {
                handle.rollback();
            }
        }
    }
}
