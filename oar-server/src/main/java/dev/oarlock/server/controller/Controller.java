package dev.oarlock.server.controller;

import dev.oarlock.core.plan.Planner;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.concurrent.Threads;
import dev.oarlock.server.config.Settings;
import dev.oarlock.server.decision.AgentConnections;
import dev.oarlock.server.decision.ArrayTasks;
import dev.oarlock.server.decision.Decision;
import dev.oarlock.server.decision.Timers;
import dev.oarlock.server.decision.Transaction;
import dev.oarlock.server.state.ArrayTask;
import dev.oarlock.server.state.ChangedRows;
import dev.oarlock.server.store.Database;
import dev.oarlock.server.store.JobHistory;
import dev.oarlock.server.store.Store;
import dev.oarlock.server.store.embedded.DamagedDatabase;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The one writer. Its thread takes all the events that have come, decides them, runs a cycle, and commits the lot.
 * Replies and messages to agents leave only after that.
 */
public final class Controller implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Controller.class);
    private static final int LARGEST_BATCH = 4096;

    /** Bounds how long a jump of the clock goes unnoticed. */
    private static final long LONGEST_WAIT_SECONDS = 10;

    private static final long LINGER_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

    private static final long STUCK_NANOS = TimeUnit.SECONDS.toNanos(5);

    private static final String STOPPING = "the server is stopping; try again when it is back";

    private final Database database;
    private final Settings settings;
    private final Planner planner;
    private final InstantSource clock;
    private final long epoch;
    private final BlockingQueue<PendingDecision<?>> events = new LinkedBlockingQueue<>();
    private final List<Consumer<Commit>> listeners = new CopyOnWriteArrayList<>();
    private final CycleRunner cycles = new CycleRunner();
    private final CompletableFuture<Boolean> stopped = new CompletableFuture<>();

    /** What callers chain to a reply must not run on the controller's thread. */
    private final ExecutorService replies = Executors.newFixedThreadPool(4, Threads.named("reply"));

    private @Nullable ControllerSession session;
    private @Nullable Thread thread;
    /** The last batch did an instalment of some larger work, so the next need not wait for an event. */
    private boolean moreToDo;

    private long lastCommit = System.nanoTime();
    private volatile long nextWake;
    private final AtomicInteger recoveries = new AtomicInteger();
    private volatile @Nullable Long busySince;
    private volatile CommittedState view;
    private volatile boolean closing;

    /** Takes the database over, and reads it. */
    public Controller(Database database, Settings settings, Planner planner, InstantSource clock) {
        this.database = database;
        this.settings = settings;
        this.planner = planner;
        this.clock = clock;
        this.epoch = database.takeOver();
        Store.dropLeftovers(database);
        ControllerSession first = new ControllerSession(new Store(database, epoch), settings, planner);
        this.session = first;
        try {
            first.open();
        } catch (RuntimeException e) {
            dropSession();
            throw Database.isOutage(e)
                    ? e
                    : DamagedDatabase.behind(e)
                            .orElseGet(() -> new DamagedDatabase("a row cannot be read (" + e.getMessage() + ")"));
        }
        // Nobody may see a part of an array that a crash has cut short.
        while (first.state().arrayTasks().stream().anyMatch(task -> task.jobsToStore() > 0)
                && doInstalment(first, now())) {
            first.commit(first.write(), (message, jobs) -> {});
        }
        this.view = first.view();
        events.add(PendingDecision.of(AgentConnections::allLost));
    }

    /** Until then events only queue up. */
    public void start(AgentSender agents) {
        thread = Threads.named("controller").newThread(() -> run(new Outbox(agents, new JobHistory(database), this)));
        thread.start();
    }

    public long epoch() {
        return epoch;
    }

    public long now() {
        return clock.instant().getEpochSecond();
    }

    /** When time alone next gives it something to do. */
    public long nextWake() {
        return nextWake;
    }

    /** How often it has had to read the tables afresh. What was read before one of those times may have lacked a commit. */
    public int recoveries() {
        return recoveries.get();
    }

    /** Whether one batch has taken so long that the database must be hanging. */
    public boolean isStuck() {
        Long since = busySince;
        return since != null && System.nanoTime() - since > STUCK_NANOS;
    }

    /** As of the last commit, which takes in everything that has been answered. */
    public CommittedState committed() {
        return view;
    }

    /** The listener is called after each commit, on the controller's thread, and must not block. */
    public void onCommit(Consumer<Commit> listener) {
        listeners.add(listener);
    }

    /** The answer comes once the decision is durable, or is its {@link Refusal}. */
    public <T> CompletableFuture<T> decide(Decision<T> decision) {
        PendingDecision<T> pending = new PendingDecision<>(decision, true);
        events.add(pending);
        if (stopped.isDone()) {
            pending.refuse(STOPPING);
        }
        return pending.reply();
    }

    /** For a decision that nobody waits for. It is lost if the commit fails, so its source must repeat it. */
    public void change(Consumer<Transaction> change) {
        events.add(PendingDecision.of(change));
    }

    /** No job starts from now on, until the next server. */
    public void haltCycles() {
        cycles.halt();
    }

    /** True after {@link #close}; false if it stopped by itself, having logged why. */
    public CompletableFuture<Boolean> stopped() {
        return stopped.copy();
    }

    private void run(Outbox outbox) {
        try {
            while (!closing) {
                List<PendingDecision<?>> batch = nextBatch();
                busySince = System.nanoTime();
                process(batch, outbox);
                busySince = null;
            }
        } catch (Store.Deposed e) {
            LOG.error("Stopping: {}", e.getMessage());
        } catch (InterruptedException | RuntimeException | Error e) {
            LOG.error("The controller has failed", e);
        } finally {
            dropSession();
            stopped.complete(closing);
            events.forEach(pending -> pending.refuse(STOPPING));
        }
    }

    private List<PendingDecision<?>> nextBatch() throws InterruptedException {
        List<PendingDecision<?>> batch = new ArrayList<>();
        long wake = Math.min(nextWake, now() + LONGEST_WAIT_SECONDS);
        long untilWake = moreToDo ? 0 : TimeUnit.MILLISECONDS.toNanos(wake * 1000 - clock.millis());
        PendingDecision<?> first = events.poll(
                Math.min(untilWake, session == null ? untilWake : cycles.nanosUntilDue()), TimeUnit.NANOSECONDS);
        if (first != null) {
            batch.add(first);
            linger(batch);
            events.drainTo(batch, LARGEST_BATCH);
        }
        return batch;
    }

    /** Just after a commit, events that nobody waits for can share the next one with those that follow them. */
    private void linger(List<PendingDecision<?>> batch) throws InterruptedException {
        PendingDecision<?> last = batch.get(0);
        while (!last.isAwaited() && batch.size() < LARGEST_BATCH) {
            last = events.poll(lastCommit + LINGER_NANOS - System.nanoTime(), TimeUnit.NANOSECONDS);
            if (last == null) {
                return;
            }
            batch.add(last);
        }
    }

    private void process(List<PendingDecision<?>> batch, Outbox outbox) {
        long now = now();
        try {
            ControllerSession open = session != null ? session : reopen(outbox.agents(), batch);
            ChangedRows last;
            try {
                last = decide(batch, open, now);
            } catch (RuntimeException e) {
                if (Database.isOutage(e) || isDeposed(e)) {
                    throw e;
                }
                open.startOverCarefully();
                last = decide(batch, open, now);
                // What failed may well fail again, and must not do so at full speed.
                moreToDo = false;
            }
            ChangedRows rows = open.commit(last, outbox::send);
            lastCommit = System.nanoTime();
            // The cycle's own starts call for no other.
            open.takePlanChanged();
            publish(open.view(), rows);
            nextWake = Math.max(now + 1, Math.min(cycles.next(), Timers.next(open.state(), settings)));
            batch.stream().filter(PendingDecision::isAwaited).forEach(pending -> replies.execute(pending::answer));
        } catch (Error e) {
            batch.forEach(pending -> pending.refuse(STOPPING));
            throw e;
        } catch (RuntimeException e) {
            batch.forEach(pending -> pending.refuse("the server cannot write to its database; its log says why"));
            if (isDeposed(e)) {
                throw new Store.Deposed();
            }
            if (Database.isOutage(e)) {
                // Once a second for as long as it lasts, perhaps to the very disk that is full.
                LOG.error("The database is away, and will be read again when it is back: {}", e.getMessage());
            } else {
                LOG.error("A transaction failed, and the state will be read again", e);
            }
            dropSession();
            moreToDo = false;
            nextWake = now + 1;
        }
    }

    private static boolean isDeposed(RuntimeException failure) {
        return failure instanceof Store.Deposed || failure.getCause() instanceof Store.Deposed;
    }

    /** Returns the rows that were written last. */
    private ChangedRows decide(List<PendingDecision<?>> batch, ControllerSession open, long now) {
        batch.forEach(pending -> pending.decide(open, now));
        moreToDo = doInstalment(open, now);
        List<Consumer<Transaction>> timers = Timers.due(open.state(), settings, now);
        timers.forEach(timer -> PendingDecision.of(timer).decide(open, now));
        moreToDo |= timers.size() >= ArrayTask.INSTALMENT;
        cycles.runIfDue(open, now);

        return open.write();
    }

    /** Whether there was one, and it was done. */
    private static boolean doInstalment(ControllerSession open, long now) {
        return !open.state().arrayTasks().isEmpty()
                && (PendingDecision.of(ArrayTasks::doInstalment).decide(open, now)
                        || PendingDecision.of(ArrayTasks::giveUp).decide(open, now));
    }

    /** After a failure, from the tables. */
    private ControllerSession reopen(AgentSender agents, List<PendingDecision<?>> batch) {
        ControllerSession open = new ControllerSession(new Store(database, epoch), settings, planner);
        session = open;
        open.open();
        recoveries.incrementAndGet();
        publish(open.view(), new ChangedRows());
        // Reports were lost with the failed transaction, and each agent's next Hello repeats them.
        agents.disconnectAll();
        batch.add(0, PendingDecision.of(AgentConnections::allLost));
        return open;
    }

    private void publish(CommittedState after, ChangedRows rows) {
        Commit commit = new Commit(view, after, rows);
        view = after;
        if (rows.isEmpty() && Objects.equals(commit.before().state(), after.state())) {
            return;
        }
        for (Consumer<Commit> listener : listeners) {
            try {
                listener.accept(commit);
            } catch (RuntimeException e) {
                LOG.error("A listener to commits failed", e);
            }
        }
    }

    private void dropSession() {
        ControllerSession lost = session;
        session = null;
        try {
            if (lost != null) {
                lost.close();
            }
        } catch (RuntimeException e) {
            LOG.debug("The connection was already broken", e);
        }
    }

    /** Finishes the batch at hand, and refuses what comes after it. */
    @Override
    public void close() {
        closing = true;
        if (thread == null) {
            dropSession();
        } else {
            events.add(PendingDecision.of(tx -> {}));
            stopped.join();
        }
        replies.shutdown();
    }
}
