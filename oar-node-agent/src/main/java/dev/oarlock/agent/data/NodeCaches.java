package dev.oarlock.agent.data;

import dev.oarlock.core.agent.CacheReport;
import dev.oarlock.core.agent.RunSpec;
import dev.oarlock.core.agent.ToAgent;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The caches of the agent's nodes. Each is made when it is first needed, so a site with no inputs pays nothing. */
public final class NodeCaches {
    private static final Logger LOG = LoggerFactory.getLogger(NodeCaches.class);

    private final CacheSettings settings;
    private final List<String> nodes;
    private final SourceReader sources;
    private final Consumer<CacheReport> reports;
    private final Map<String, InputCache> caches = new HashMap<>();
    private final Map<String, Prefetcher> prefetchers = new HashMap<>();

    public NodeCaches(CacheSettings settings, List<String> nodes, SourceReader sources, Consumer<CacheReport> reports) {
        this.settings = settings;
        this.nodes = List.copyOf(nodes);
        this.sources = sources;
        this.reports = reports;
    }

    synchronized InputCache of(String node) throws IOException {
        InputCache cache = caches.get(node);
        if (cache == null) {
            cache = new InputCache(node, settings.folder().resolve(node), settings, sources, reports);
            caches.put(node, cache);
        }
        return cache;
    }

    /** The inputs of one run, which are linked from its folder. */
    public InputStaging staging(String node, Path folder, RunSpec spec) {
        return new InputStaging(this, node, folder, spec);
    }

    /** Tells a server that has just been reached what is held. It says anew what it wants fetched. */
    public synchronized void connected() {
        prefetchers.values().forEach(prefetcher -> prefetcher.want(List.of()));
        for (String node : nodes) {
            if (Files.isDirectory(settings.folder().resolve(node))) {
                with(node, InputCache::report);
            }
        }
    }

    public synchronized void prefetch(ToAgent.Prefetch message) {
        if (nodes.contains(message.node())) {
            with(
                    message.node(),
                    cache -> prefetchers
                            .computeIfAbsent(message.node(), node -> new Prefetcher(cache))
                            .want(message.inputs()));
        }
    }

    /** For work that no job waits for. */
    void with(String node, Consumer<InputCache> action) {
        try {
            action.accept(of(node));
        } catch (IOException e) {
            LOG.warn("Cannot use the cache in {}: {}", settings.folder(), e.toString());
        }
    }
}
