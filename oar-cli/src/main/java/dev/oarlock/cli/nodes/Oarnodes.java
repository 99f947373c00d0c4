package dev.oarlock.cli.nodes;

import dev.oarlock.cli.backend.ServerCommand;
import dev.oarlock.cli.output.Export;
import dev.oarlock.cli.output.Listing;
import dev.oarlock.cli.usage.GpuListing;
import dev.oarlock.cli.usage.NodeLoadText;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.view.ClusterView;
import dev.oarlock.server.view.NodeView;
import dev.oarlock.server.view.Resource;
import dev.oarlock.wire.relay.Printable;
import dev.oarlock.wire.relay.Session;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "oarnodes",
        description = "Describe the nodes. As in OAR, a resource is one core.",
        footer = {
            "  oarnodes --summary                        one line for each node, with what is free",
            "  oarnodes node1                            each of its cores, with the properties that -p can use",
            "  oarnodes -l --sql \"gpu_model='A100'\"      the hosts that have one"
        })
public final class Oarnodes extends ServerCommand {

    @Parameters(paramLabel = "HOST", description = "Only these hosts.")
    private @Nullable List<String> hosts;

    @Option(
            names = {"-r", "--resource"},
            paramLabel = "ID",
            description = "Only this resource. Repeatable.")
    private @Nullable List<Long> resourceIds;

    @Option(names = "--sql", paramLabel = "CONDITION", description = "Only the resources that satisfy this.")
    private @Nullable String condition;

    @Option(
            names = {"-S", "--summary"},
            description = "One line for each node, with its free cores, memory and GPUs.")
    private boolean summary;

    @Option(
            names = {"-g", "--gpus"},
            description = "One line for each GPU, with its jobs, load, memory and power.")
    private boolean gpus;

    @Option(names = "--cache", description = "One line for each input that a node holds in its cache.")
    private boolean cache;

    @Option(
            names = {"-l", "--list"},
            description = "Only the hosts' names.")
    private boolean list;

    @Option(
            names = {"-s", "--state"},
            description = "Only the state of each resource.")
    private boolean states;

    @Option(
            names = {"-e", "--events"},
            arity = "0..1",
            paramLabel = "DATE",
            description = "What has happened to the nodes since then (default: the last 30 events of each).")
    private @Nullable String events;

    @Mixin
    private final Export export = new Export();

    @Override
    public CompletableFuture<Integer> run(Session session) {
        ClusterView cluster = service().cluster();
        Predicate<Resource> wanted = wanted(cluster, session);
        Function<NodeView, Stream<Resource>> resources =
                node -> node.resources().filter(wanted);
        if (events != null && cluster.node(events).isPresent()) {
            // In "oarnodes -e node1", the host has been taken for the option's date.
            hosts = Stream.concat(Stream.of(events), Stream.ofNullable(hosts).flatMap(List::stream))
                    .toList();
            events = "";
        }
        List<NodeView> nodes = named(cluster, session).stream()
                .filter(node -> (resourceIds == null && condition == null)
                        || resources.apply(node).findAny().isPresent())
                .toList();
        if (list) {
            return Listing.print(session, nodes.stream().map(node -> node.name() + "\n"));
        }
        if (events != null) {
            return new NodeHistory(service(), session, export).print(nodes, events);
        }
        if (cache) {
            CacheListing listing = new CacheListing(nodes.stream()
                    .flatMap(node -> service().caches().of(node.name()).stream())
                    .toList());
            return export.isWanted() ? export.print(session, listing.json()) : listing.print(session);
        }

        if (gpus) {
            GpuListing listing = new GpuListing(nodes);
            return export.isWanted() ? export.print(session, listing.json()) : Listing.print(session, listing.lines());
        }
        if (summary && !export.isWanted()) {
            return Listing.print(session, NodeSummary.lines(nodes));
        }
        if (states) {
            return export.printOr(
                    session,
                    nodes.stream().map(node -> Map.entry(node.name(), states(resources.apply(node)))),
                    nodes.stream().map(node -> stateLines(node, resources.apply(node))));
        }

        return export.printOr(
                session,
                nodes.stream().flatMap(resources).map(core -> Map.entry(core.id(), json(core))),
                nodes.stream().flatMap(resources).map(this::text));
    }

    private static Map<Long, String> states(Stream<Resource> cores) {
        Map<Long, String> states = new TreeMap<>();
        cores.forEach(core -> states.put(core.id(), core.node().state()));
        return states;
    }

    private static String stateLines(NodeView node, Stream<Resource> cores) {
        return cores.map(core -> "    " + core.id() + " : " + shownState(node) + "\n")
                .collect(Collectors.joining("", node.name() + "\n", ""));
    }

    /** As in OAR, an unknown host is no error. */
    private Collection<NodeView> named(ClusterView cluster, Session session) {
        if (hosts == null) {
            return cluster.nodes();
        }
        Set<NodeView> nodes = new LinkedHashSet<>();
        for (String host : hosts) {
            try {
                nodes.add(cluster.requireNode(host));
            } catch (Refusal unknown) {
                session.notice(unknown.getMessage());
            }
        }
        return nodes;
    }

    private Predicate<Resource> wanted(ClusterView cluster, Session session) {
        Set<Long> ids = resourceIds == null ? null : Set.copyOf(resourceIds);
        Predicate<Resource> chosen = core -> ids == null || ids.contains(core.id());
        return condition == null ? chosen : chosen.and(Resource.where(condition, cluster, session::notice));
    }

    private Map<String, Object> json(Resource core) {
        Map<String, Object> keys = core.columns();
        core.node().load().ifPresent(load -> keys.put("live_load", NodeLoadText.json(load)));
        return keys;
    }

    private String text(Resource core) {
        NodeView node = core.node();
        List<String> lines = new ArrayList<>(List.of(
                "network_address : " + node.name(), "resource_id : " + core.id(), "state : " + shownState(node)));
        node.troubles().forEach(reason -> lines.add("reason : " + reason));
        if (!core.jobs().isEmpty()) {
            lines.add("jobs: " + core.jobsText());
        }
        node.load().ifPresent(load -> lines.add("node load : " + NodeLoadText.text(load)));
        service().caches().of(node.name()).ifPresent(held -> lines.add("cache : " + CacheListing.summary(held)));
        if (!node.unenforced().isEmpty()) {
            lines.add("cannot enforce : " + String.join(", ", node.unenforced()));
        }
        lines.add(core.properties().entrySet().stream()
                .map(String::valueOf)
                .collect(Collectors.joining(", ", "properties : ", "")));
        return lines.stream().map(Printable::line).collect(Collectors.joining("\n", "", "\n\n"));
    }

    private static String shownState(NodeView node) {
        return node.state() + (node.isOnStandby() ? " (standby)" : "");
    }
}
