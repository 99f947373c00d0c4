package dev.oarlock.server.data;

import dev.oarlock.core.agent.CacheReport;
import dev.oarlock.server.controller.Controller;
import dev.oarlock.server.store.CacheTables;
import dev.oarlock.server.store.Database;
import dev.oarlock.wire.link.Background;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What the nodes say of their caches: kept for listings, passed to the planner, and stored off the controller's thread. */
public final class CacheReports implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(CacheReports.class);
    private static final Duration GATHERING = Duration.ofMillis(500);
    private static final Duration RETRY = Duration.ofSeconds(10);

    private final CacheTables tables;
    private final Controller controller;
    private final Map<String, CacheReport> last = new ConcurrentHashMap<>();

    /** The ids of the nodes whose rows are behind. */
    private final Map<String, Integer> unstored = new ConcurrentHashMap<>();

    private final AtomicBoolean scheduled = new AtomicBoolean();
    private boolean closed;

    /** The rows of an earlier server go, since every agent reports afresh. */
    public CacheReports(Database database, Controller controller) {
        this.tables = new CacheTables(database);
        this.controller = controller;
        tables.clear();
    }

    /** Empty for a node that has never had an input. */
    public Optional<CacheReport> of(String node) {
        return Optional.ofNullable(last.get(node)).filter(report -> report.limitBytes() > 0);
    }

    /** The node may have come back without its cache, and then reports none. */
    public void connected(String node) {
        if (last.containsKey(node)) {
            add(CacheReport.empty(node));
        }
    }

    /** Never blocks. */
    public void add(CacheReport report) {
        last.put(report.node(), report);
        Map<String, Long> sizes = new HashMap<>();
        report.copies().forEach(copy -> sizes.put(copy.path(), copy.bytes()));
        // The controller has the node's row by then, even if the Hello is still in its queue.
        controller.change(tx -> tx.nodes().named(report.node()).ifPresent(node -> {
            tx.context().changeCaches(caches -> caches.reported(node.id(), sizes, report.bytesPerSecond()));
            unstored.put(node.name(), node.id());
            storeAfter(GATHERING);
        }));
    }

    private void storeAfter(Duration delay) {
        if (scheduled.compareAndSet(false, true)) {
            var unused = Background.after(delay, () -> Background.run(this::store));
        }
    }

    private synchronized void store() {
        scheduled.set(false);
        if (closed || unstored.isEmpty()) {
            return;
        }
        Map<String, Integer> nodes = Map.copyOf(unstored);
        unstored.keySet().removeAll(nodes.keySet());
        try {
            tables.replace(nodes.entrySet().stream()
                    .collect(Collectors.toMap(Map.Entry::getValue, node -> of(node.getKey()))));
        } catch (RuntimeException e) {
            LOG.warn("Cannot store what the nodes' caches hold: {}", e.toString());
            unstored.putAll(nodes);
            storeAfter(RETRY);
        }
    }

    @Override
    public synchronized void close() {
        store();
        closed = true;
    }
}
