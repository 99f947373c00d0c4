package dev.oarlock.server.store;

import dev.oarlock.server.state.ChangedRows;
import dev.oarlock.server.state.IdCounters;
import dev.oarlock.server.state.Jobs;
import dev.oarlock.server.state.State;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.locks.Lock;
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
    private final Lock writing;
    private final List<SqlWriter.Executed> uncommitted = new ArrayList<>();
    private final SqlWriter out;
    private boolean begun;
    private long committedRevision;
    private State committedState = State.EMPTY;
    private State state = State.EMPTY;
    private long revision;

    /** Another server has taken the database over. */
    public static final class Deposed extends RuntimeException {
        private static final long serialVersionUID = 1L;

        public Deposed() {
            super("another server has taken over this database");
        }
    }

    public Store(Database database, long epoch) {
        this.database = database;
        database.durability().redo();
        this.handle = database.jdbi().open();
        this.writing = database.durability().controllerLock();
        this.out = new SqlWriter(handle, uncommitted);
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
        rows.setArrayTasks(ArrayTaskTables.read(handle));
        NodeTable.read(handle, 0, rows);
        PoolTable.read(handle, 0, rows);
        FairShareTable.read(handle, 0, rows);
        SpendingTable.read(handle, 0, rows);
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
        begin();
        long next = ++revision;
        Object[] values = Stream.of(List.of(next), decided.counters().last(), List.of(epoch))
                .flatMap(List::stream)
                .toArray();
        if (out.execute(ADVANCE, values) != 1) {
            throw new Deposed();
        }
        rows.rules().ifPresent(rules -> RuleTables.write(out, state.rules(), rules));
        NodeTable.write(out, rows.nodes(), state.nodes(), next);
        PoolTable.write(out, rows.pools(), state.counters().last(IdCounters.Kind.POOL), next);
        JobTable.write(out, rows, state, decided, next);
        ArrayTaskTables.write(out, rows, state.arrayTasks());
        FairShareTable.write(out, rows.usage(), state, next);
        SpendingTable.write(out, rows.spending(), next);
        LogTables.append(out, rows);
        NoticeTable.TABLE.insert(out, rows.notices());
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
        if (written.arrayTasks().isPresent()) {
            rows.setArrayTasks(ArrayTaskTables.read(handle));
        }
        if (written.touchNodes()) {
            NodeTable.read(handle, revision - 1, rows);
            PoolTable.read(handle, revision - 1, rows);
        }
        if (!written.usage().isEmpty()) {
            FairShareTable.read(handle, revision - 1, rows);
        }
        if (!written.spending().isEmpty()) {
            SpendingTable.read(handle, revision - 1, rows);
        }
        if (!written.jobs().isEmpty()) {
            JobTable.read(handle, "revision > ?", List.of(revision - 1), state.jobs())
                    .forEach(rows::add);
        }

        state = rows.over(state);
        return rows;
    }

    private void begin() {
        if (!begun) {
            writing.lock();
            begun = true;
            committedRevision = revision;
            committedState = state;
            handle.begin();
        }
    }

    /** Runs some writes and their reading back. If that fails, they alone are undone. */
    public void undoIfFailing(Runnable work) {
        begin();
        State before = state;
        long revisionBefore = revision;
        int statements = uncommitted.size();
        handle.execute("SAVEPOINT work");
        try {
            work.run();
        } catch (RuntimeException e) {
            handle.execute("ROLLBACK TO SAVEPOINT work");
            uncommitted.subList(statements, uncommitted.size()).clear();
            state = before;
            revision = revisionBefore;
            throw e;
        }
    }

    /** Returns when everything written is durable. */
    public void commit() {
        if (begun) {
            if (!uncommitted.isEmpty()) {
                database.durability().log(handle, committedRevision, revision, uncommitted);
            }
            handle.commit();
            end();
        }
    }

    /** Goes back to the last commit. */
    public void rollBack() {
        if (begun) {
            try {
                handle.rollback();
            } finally {
                state = committedState;
                revision = committedRevision;
                end();
            }
        }
    }

    private void end() {
        uncommitted.clear();
        begun = false;
        writing.unlock();
    }

    @Override
    public void close() {
        try (handle) {
            rollBack();
        }
    }

    /** For a server that has just taken the database over. */
    public static void dropLeftovers(Database database) {
        database.write(ArrayTaskTables::dropOrphans);
    }

    /** For a submission that was refused after its parameters were stored. */
    public static void dropParameters(Database database, long spec) {
        database.write(handle -> ArrayTaskTables.dropParameters(new SqlWriter(handle), List.of(spec)));
    }
}
