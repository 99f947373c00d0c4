package dev.oarlock.cli.admin;

import dev.oarlock.cli.submit.UserText;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.service.SchedulerService;
import dev.oarlock.server.view.ClusterView;
import dev.oarlock.server.view.NodeView;
import dev.oarlock.server.view.Resource;
import dev.oarlock.wire.relay.Session;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options with which a command names its nodes. */
final class NodeChoice {
    private static final int LONGEST_FILE = 16 << 20;

    @Option(
            names = {"-h", "--hostname"},
            split = ",",
            paramLabel = "HOST",
            description = "This node. Repeatable.")
    private @Nullable List<String> hosts;

    @Option(
            names = {"-r", "--resource"},
            split = ",",
            paramLabel = "ID",
            description = "The node that has this resource. Repeatable.")
    private @Nullable List<Long> resources;

    @Option(
            names = {"-f", "--file"},
            paramLabel = "FILE",
            description = "The nodes that this file names, one on a line.")
    private @Nullable String file;

    @Option(names = "--sql", paramLabel = "CONDITION", description = "The nodes that satisfy this, as for oarnodes.")
    private @Nullable String condition;

    boolean isGiven() {
        return hosts != null || resources != null || file != null || condition != null;
    }

    /** Never empty. With no option it is the host that the command was typed on. */
    CompletableFuture<List<NodeView>> nodes(SchedulerService service, Session session) {
        String path = isGiven() ? file : "/proc/sys/kernel/hostname";
        CompletableFuture<List<String>> listed = path == null
                ? CompletableFuture.completedFuture(List.of())
                : session.readFile(path, LONGEST_FILE).thenApply(contents -> names(path, contents));
        return listed.thenApplyAsync(names -> nodes(service, names, session), session.workers());
    }

    /** A line's first word counts, so that an MPI host file or $OAR_NODEFILE will do. */
    private static List<String> names(String path, byte[] contents) {
        List<String> names = new ArrayList<>();
        UserText.lines(path, contents).forEachRemaining(line -> {
            String name = line.replace('\u00a0', ' ').strip().split("[\\s#]", 2)[0];
            if (!name.isEmpty()) {
                names.addAll(List.of(name.split("[,;]")));
            }
        });
        return names;
    }

    private List<NodeView> nodes(SchedulerService service, List<String> listed, Session session) {
        ClusterView cluster = service.cluster();
        Map<String, NodeView> nodes = new LinkedHashMap<>();
        Stream.concat(hosts == null ? Stream.empty() : hosts.stream(), listed.stream())
                .map(cluster::requireNode)
                .forEach(node -> nodes.put(node.name(), node));
        if (resources != null || condition != null) {
            Set<Long> missing = new HashSet<>(resources == null ? List.of() : resources);
            Predicate<Resource> matches =
                    condition == null ? core -> false : Resource.where(condition, cluster, session::notice);
            for (NodeView node : cluster.nodes()) {
                List<Resource> cores = node.resources().toList();
                int chosen = 0;
                for (Resource core : cores) {
                    chosen += missing.remove(core.id()) || matches.test(core) ? 1 : 0;
                }
                if (chosen > 0 && nodes.put(node.name(), node) == null && chosen < cores.size()) {
                    session.notice("a node's cores share their settings, so this is for all of " + node.name());
                }
            }
            if (!missing.isEmpty()) {
                throw Refusal.notFound("there is no resource " + Collections.min(missing) + "; oarnodes -s lists them");
            }
        }
        if (nodes.isEmpty()) {
            throw Refusal.notFound("that selects no node; oarnodes --summary lists them");
        }
        return List.copyOf(nodes.values());
    }
}
