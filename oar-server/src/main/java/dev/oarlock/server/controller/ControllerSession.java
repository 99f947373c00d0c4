package dev.oarlock.server.controller;

import dev.oarlock.core.plan.Planner;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.workload.Hints;
import dev.oarlock.core.workload.RecentJobs;
import dev.oarlock.core.workload.Snapshot;
import dev.oarlock.server.config.Settings;
import dev.oarlock.server.decision.Decision;
import dev.oarlock.server.decision.DecisionContext;
import dev.oarlock.server.decision.Transaction;
import dev.oarlock.server.state.ChangedRows;
import dev.oarlock.server.state.Jobs;
import dev.oarlock.server.state.State;
import dev.oarlock.server.store.Database;
import dev.oarlock.server.store.JobHistory;
import dev.oarlock.server.store.Store;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import java.util.random.RandomGenerator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The controller's work on one database connection: decisions go in, and one commit takes them all. If a method
 * throws, the session is lost, and a new one starts from the tables.
 */
final class ControllerSession implements DecisionContext, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ControllerSession.class);
    private static final long SECONDS_BETWEEN_FAULT_EVENTS = 60;

    private final Store store;
    private final Settings settings;
    private final Planner planner;
    private final RandomGenerator random = new SecureRandom();
    private PlanningFeed feed;
    private long nextFaultEvent;
    /** As of the last commit. */
    private Snapshot committedSnapshot;
    /** Whether each decision is written on its own, to find the one that the database refuses. */
    private boolean careful;

    /** With every decision so far, whereas the store's state is as far as the tables have got. */
    private State decided = State.EMPTY;

    private ChangedRows unwritten = new ChangedRows();
    private ChangedRows uncommitted = new ChangedRows();
    private List<Transaction.Message> unsent = new ArrayList<>();

    /** A decision has asked a question, and the database has failed under it. */
    static final class Lost extends RuntimeException {
        private static final long serialVersionUID = 1L;

        Lost(RuntimeException cause) {
            super(cause);
        }
    }

    ControllerSession(Store store, Settings settings, Planner planner) {
        this.store = store;
        this.settings = settings;
        this.planner = planner;
        this.feed = new PlanningFeed(settings.planning());
        this.committedSnapshot = feed.snapshot();
    }

    /** Reads all that is unfinished, and the last runs that ended, so that predicted run times outlast a restart. */
    void open() {
        feed.recall(store.history().lastRuns(RecentJobs.KEPT));
        ChangedRows all = store.readAll();
        decided = store.state();
        feed.feed(all, decided);
        committedSnapshot = feed.snapshot();
    }

    /** Forgets all since the last commit. Until the next, a decision that cannot be written fails alone. */
    void startOverCarefully() {
        store.rollBack();
        decided = store.state();
        feed = new PlanningFeed(settings.planning(), committedSnapshot);
        unwritten = new ChangedRows();
        uncommitted = new ChangedRows();
        unsent = new ArrayList<>();
        careful = true;
    }

    State state() {
        return decided;
    }

    CommittedState view() {
        return new CommittedState(store.state(), feed.snapshot());
    }

    /** If the decision throws, nothing of it is kept. */
    <T> T apply(Decision<T> decision, long now) {
        Transaction tx = new Transaction(decided, now, this);
        T result = decision.decide(tx);
        if (careful && !tx.rows().isEmpty()) {
            writeAlone(tx);
        } else if (!tx.rows().isEmpty()) {
            decided = tx.state();
            unwritten.addAll(tx.rows());
        }
        unsent.addAll(tx.messages());
        return result;
    }

    private void writeAlone(Transaction tx) {
        try {
            store.undoIfFailing(() -> store.write(tx.rows(), tx.state()));
        } catch (RuntimeException e) {
            if (Database.isOutage(e) || e instanceof Store.Deposed) {
                throw new Lost(e);
            }
            LOG.error("A decision could not be written, and was dropped", e);
            throw Refusal.wrongState("the database would not store this; the server's log says why");
        }
        uncommitted.addAll(tx.rows());
        asPartOfTheSession(() -> readBack(tx.rows()));
    }

    /** A fault of our own goes to the log, and now and then to the table that administrators look at. */
    void fault(String what, Throwable cause, long now) {
        LOG.error("{}", what, cause);
        if (now >= nextFaultEvent) {
            nextFaultEvent = now + SECONDS_BETWEEN_FAULT_EVENTS;
            apply(
                    tx -> {
                        tx.siteEvent("INTERNAL_ERROR", what + ": " + cause);
                        return true;
                    },
                    now);
        }
    }

    /** Writes what has been decided, and reads it back, so that the snapshot comes from the tables alone. */
    void sync() {
        readBack(write());
    }

    boolean takePlanChanged() {
        return feed.takeChanged();
    }

    /** Writes what is left, and returns it for {@link #commit}. Up to here a failure can be taken back. */
    ChangedRows write() {
        ChangedRows rows = unwritten;
        if (!rows.isEmpty()) {
            unwritten = new ChangedRows();
            store.write(rows, decided);
            uncommitted.addAll(rows);
        }
        return rows;
    }

    /** Makes everything durable, sends the messages, and returns the rows. */
    ChangedRows commit(ChangedRows last, BiConsumer<Transaction.Message, Jobs> send) {
        store.commit();
        careful = false;
        List<Transaction.Message> messages = unsent;
        unsent = new ArrayList<>();
        messages.forEach(message -> send.accept(message, decided.jobs()));
        readBack(last);
        committedSnapshot = feed.snapshot();
        ChangedRows committed = uncommitted;
        uncommitted = new ChangedRows();
        return committed;
    }

    private void readBack(ChangedRows written) {
        if (!written.isEmpty()) {
            ChangedRows read = store.readChanges(written);
            decided = store.state();
            feed.feed(read, decided);
        }
    }

    @Override
    public Settings settings() {
        return settings;
    }

    @Override
    public Planner planner() {
        return planner;
    }

    @Override
    public Snapshot snapshot() {
        asPartOfTheSession(this::sync);
        return feed.snapshot();
    }

    @Override
    public JobHistory history() {
        asPartOfTheSession(this::sync);
        return store.history();
    }

    /** For work within a decision whose failure is not that decision's own. */
    private static void asPartOfTheSession(Runnable work) {
        try {
            work.run();
        } catch (RuntimeException e) {
            throw new Lost(e);
        }
    }

    @Override
    public void changeHints(UnaryOperator<Hints> change) {
        feed.changeHints(change);
    }

    @Override
    public long nonce() {
        return random.nextLong();
    }

    @Override
    public void close() {
        store.close();
    }
}
