package dev.oarlock.server.usage;

import dev.oarlock.core.agent.UsageReport;
import dev.oarlock.core.agent.UsageReport.NodeLoad;
import dev.oarlock.server.calendar.Routines;
import dev.oarlock.server.config.UsageSettings;
import dev.oarlock.server.controller.Controller;
import dev.oarlock.server.results.RunTotals;
import dev.oarlock.server.state.NodeRow;
import dev.oarlock.server.store.Database;
import dev.oarlock.server.store.UsageTables;
import dev.oarlock.wire.link.Background;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What jobs and nodes really use. Reports are written in batches, on a thread and a connection of their own, so that
 * neither an agent nor the controller ever waits for them.
 */
public final class Utilisation implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Utilisation.class);
    private static final Duration GATHERING = Duration.ofMillis(500);
    private static final Duration PURGE_PERIOD = Duration.ofMinutes(10);
    private static final int MOST_WAITING = 50_000;

    private final UsageTables tables;
    private final Controller controller;
    private final UsageSettings settings;
    private final IdleWatch idle;
    private final Map<String, NodeLoad> loads = new ConcurrentHashMap<>();
    private final BlockingQueue<UsageReport> waiting = new LinkedBlockingQueue<>(MOST_WAITING);
    private final AtomicBoolean scheduled = new AtomicBoolean();
    private volatile boolean closed;

    public Utilisation(Database database, Controller controller, UsageSettings settings, Routines routines) {
        this.tables = new UsageTables(database);
        this.controller = controller;
        this.settings = settings;
        idle = new IdleWatch(settings, new IdleJobs(controller));
        routines.every("purge samples", PURGE_PERIOD, this::purge);
    }

    /** Never blocks. While the database is away, reports wait, up to a limit. */
    public void add(UsageReport report) {
        NodeLoad load = report.load();
        if (load != null) {
            loads.put(report.node(), load);
        }
        idle.hear(report, controller.committed().state(), controller.now());
        var unused = waiting.offer(report);
        schedule();
    }

    /** The last that a connected node reported. */
    public Optional<NodeLoad> load(NodeRow node) {
        return node.status().connected() ? Optional.ofNullable(loads.get(node.name())) : Optional.empty();
    }

    /** Present while the run is flagged. */
    public Optional<IdleGpu> idleGpu(UUID run) {
        return idle.of(run);
    }

    /** Empty until the run's first report. */
    public Optional<RunTotals> totals(UUID run) {
        return tables.totals(run);
    }

    /** Deletes the samples that are too old or too many. Totals stay. */
    void purge() {
        idle.forgetEnded(controller.committed().state());
        long before = controller.now() - settings.keepSamples();
        tables.purge(before, settings.mostSamples());
    }

    /** A batch whose commit fails is not tried again: it may have gone through, and totals must not count it twice. */
    synchronized void write() {
        scheduled.set(false);
        if (closed || waiting.isEmpty()) {
            return;
        }
        List<UsageReport> batch = new ArrayList<>();
        try {
            tables.add(
                    () -> {
                        waiting.drainTo(batch);
                        return batch;
                    },
                    controller.committed().state().nodes());
        } catch (RuntimeException e) {
            LOG.warn(
                    "Cannot store utilisation; {} reports are lost and {} wait: {}",
                    batch.size(),
                    waiting.size(),
                    e.toString());
        }
    }

    private void schedule() {
        if (scheduled.compareAndSet(false, true)) {
            var unused = Background.after(GATHERING, () -> Background.run(this::write));
        }
    }

    @Override
    public synchronized void close() {
        write();
        closed = true;
    }
}
