package dev.oarlock.core.replay;

import dev.oarlock.core.cluster.Cluster;
import dev.oarlock.core.cluster.Node;
import dev.oarlock.core.data.Caches;
import dev.oarlock.core.plan.Planner;
import dev.oarlock.core.plan.playout.Successor;
import dev.oarlock.core.workload.Running;
import dev.oarlock.core.workload.Workload;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Stands in a replay for the agents' caches, and for the part of the server that talks to them. */
final class ModelledNodes {
    private final DataModel model;
    private final Workload workload;
    private final Cluster cluster;
    private final Map<Integer, ModelledCache> caches = new TreeMap<>();
    private final Map<Integer, Set<String>> reported = new HashMap<>();

    ModelledNodes(DataModel model, Workload workload) {
        this.model = model;
        this.workload = workload;
        cluster = workload.snapshot().cluster();
        workload.setCaches(Caches.of(model.mechanisms().include(DataModel.Mechanisms.PLACEMENT), Caches.USUAL_WAIT));
    }

    private ModelledCache cacheOf(Node node) {
        return caches.computeIfAbsent(node.id(), id -> new ModelledCache(model));
    }

    double copiedBytes() {
        return caches.values().stream().mapToDouble(ModelledCache::copiedBytes).sum();
    }

    /** Returns the seconds until the job has its inputs on all its nodes. */
    long started(Running running) {
        double ready = (double) running.start();
        for (Node node : cluster.nodesOf(running.allocation())) {
            for (String path : running.job().inputs()) {
                ready = Math.max(ready, cacheOf(node).take(path, running.start()));
            }
        }
        return Math.round(ready) - running.start();
    }

    void ended(Running running) {
        cluster.nodesOf(running.allocation())
                .forEach(node -> running.job().inputs().forEach(cacheOf(node)::release));
    }

    void elapsed(long from, long to) {
        caches.values().forEach(cache -> cache.prefetch(from, to));
        report();
    }

    /** After an instant's cycles. */
    void plan(Planner planner, long now) {
        report();
        if (!model.mechanisms().include(DataModel.Mechanisms.PREFETCH)) {
            return;
        }
        Map<ModelledCache, Map<String, Long>> wanted = new HashMap<>();
        for (Successor next : planner.successors(workload.snapshot(), now)) {
            for (Node node : next.nodes()) {
                Map<String, Long> inputs = wanted.computeIfAbsent(cacheOf(node), cache -> new LinkedHashMap<>());
                next.job().inputs().forEach(path -> inputs.merge(path, next.soonest(), Math::min));
            }
        }
        caches.values().forEach(cache -> cache.want(wanted.getOrDefault(cache, Map.of())));
    }

    private void report() {
        caches.forEach((node, cache) -> {
            if (!cache.paths().equals(reported.get(node))) {
                reported.put(node, Set.copyOf(cache.paths()));
                Map<String, Long> sizes = new HashMap<>();
                cache.paths().forEach(path -> sizes.put(path, model.inputBytes()));
                workload.setCaches(workload.caches().reported(node, sizes, model.copySpeed()));
            }
        });
    }
}
