package dev.oarlock.server.service;

import dev.oarlock.core.cluster.Hardware;
import dev.oarlock.core.cluster.Node;
import dev.oarlock.core.filter.Filter;
import dev.oarlock.core.plan.Planner;
import dev.oarlock.core.request.Count;
import dev.oarlock.core.request.Group;
import dev.oarlock.core.request.Level;
import dev.oarlock.core.request.Request;
import dev.oarlock.core.shape.HostFilters;
import dev.oarlock.core.workload.Snapshot;
import dev.oarlock.server.state.NodeRow;
import dev.oarlock.server.state.Nodes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;

/** Keeps the GPUs of each group of a request to one model, since the slowest would set the pace of all. */
final class GpuModels {

    private static final int MOST_VARIANTS = 16;

    /** The most plentiful first. */
    private final List<String> models;

    private final boolean mixedWithinAHost;

    GpuModels(Nodes nodes) {
        Map<String, Integer> counts = new TreeMap<>();
        boolean mixed = false;
        for (NodeRow node : nodes.all()) {
            List<Hardware.Gpu> gpus = node.hardware().gpus();
            for (Hardware.Gpu gpu : gpus) {
                counts.merge(gpu.model(), 1, Integer::sum);
                mixed |= !gpu.model().equals(gpus.get(0).model());
            }
        }
        this.models = counts.keySet().stream()
                .sorted(Comparator.comparing(counts::get).reversed())
                .toList();
        this.mixedWithinAHost = mixed;
    }

    private static boolean asksForSeveral(Group group) {
        return group.level(Level.GPU).isPresent()
                && group.levels().stream()
                        .allMatch(level -> level.count().kind() == Count.Kind.EXACTLY
                                || level.count().kind() == Count.Kind.SHARE
                                || level.property().equals(Level.CORE))
                && group.levels().stream()
                        .anyMatch(level -> !level.property().equals(Level.CORE)
                                && level.count().kind() == Count.Kind.EXACTLY
                                && level.count().amount() > 1);
    }

    /**
     * Keeps a group that wants several GPUs on one host off MIG instances, since a process sees only one of them. A filter that names MIG is taken to know that.
     */
    Request withoutMig(Request request) {
        List<String> instances =
                models.stream().filter(model -> model.contains(" MIG ")).toList();
        return instances.isEmpty()
                ? request
                : new Request(
                        request.groups().stream()
                                .map(group -> group.level(Level.GPU)
                                                        .filter(level -> level.count()
                                                                                .kind()
                                                                        == Count.Kind.EXACTLY
                                                                && level.count().amount() > 1)
                                                        .isPresent()
                                                && !group.filter()
                                                        .text()
                                                        .toUpperCase(Locale.ROOT)
                                                        .contains("MIG")
                                        ? group.where(Filter.allOf(instances.stream()
                                                .map(HostFilters::withoutModel)
                                                .toList()))
                                        : group)
                                .toList(),
                        request.walltime());
    }

    /** Alternatives that fit, in each of which every group has one model. A group that fits no single model stays as it is. */
    List<Request> variants(Planner planner, Snapshot snapshot, Request request, Predicate<Request> open) {
        Predicate<Request> fits = one -> planner.misfit(snapshot, one).isEmpty();
        List<Request> variants = List.of(request);
        for (int at = 0; at < request.groups().size(); at++) {
            int place = at;
            Group group = request.groups().get(at);
            if (mayMix(group, fits)
                    && (mixedWithinAHost
                            || planner.size(snapshot, new Request(List.of(group), 1))
                                            .hosts()
                                    > 1)) {
                List<Request> narrowed = variants.stream()
                        .flatMap(variant -> models.stream()
                                .map(model -> with(variant, place, group.where(HostFilters.withModel(model)))))
                        .filter(fits.and(open))
                        .limit(MOST_VARIANTS)
                        .toList();
                variants = narrowed.isEmpty() ? variants : narrowed;
            }
        }
        return variants;
    }

    private boolean mayMix(Group group, Predicate<Request> fits) {
        if (models.size() < 2
                || !asksForSeveral(group)
                || group.level(Node.GPU_MODEL).isPresent()) {
            return false;
        }
        Group oneGpu = Group.of(new Level(Level.GPU, Count.of(1))).where(group.filter());
        List<String> allowed = models.stream()
                .filter(model -> fits.test(new Request(List.of(oneGpu.where(HostFilters.withModel(model))), 1)))
                .toList();
        String filter = group.filter().text().toLowerCase(Locale.ROOT);
        long named = allowed.stream()
                .filter(model -> filter.contains("'" + model.toLowerCase(Locale.ROOT) + "'"))
                .count();
        return allowed.size() > 1 && named < 2;
    }

    private static Request with(Request request, int place, Group group) {
        List<Group> groups = new ArrayList<>(request.groups());
        groups.set(place, group);
        return new Request(groups, request.walltime());
    }
}
