package dev.oarlock.cli.nodes;

import dev.oarlock.cli.output.Export;
import dev.oarlock.core.text.Dates;
import dev.oarlock.server.service.SchedulerService;
import dev.oarlock.server.service.SiteLog;
import dev.oarlock.server.view.NodeView;
import dev.oarlock.wire.relay.Printable;
import dev.oarlock.wire.relay.Session;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;

/** Prints what has happened to nodes, for {@code oarnodes -e}. */
record NodeHistory(SchedulerService service, Session session, Export export) {
    private static final int RECENT = 30;

    /** With an empty date, each node's latest events. */
    CompletableFuture<Integer> print(List<NodeView> nodes, String date) {
        ZoneId zone = session.invocation().zone();
        Map<String, List<SiteLog.Incident>> byNode =
                service.log().ofNodes(date.isEmpty() ? 0 : Dates.parse(date, zone, service.now()));
        Function<NodeView, Stream<SiteLog.Incident>> events = node -> {
            List<SiteLog.Incident> all = byNode.getOrDefault(node.name(), List.of());
            return all.stream().skip(date.isEmpty() ? Math.max(0, all.size() - RECENT) : 0);
        };
        return export.printOr(
                session,
                nodes.stream()
                        .map(node -> Map.entry(
                                node.name(),
                                events.apply(node).map(NodeHistory::json).toList())),
                nodes.stream()
                        .flatMap(node -> events.apply(node)
                                .map(event -> Dates.text(event.time(), zone) + "> [" + node.name() + "] " + event.type()
                                        + ": " + Printable.line(event.description()) + "\n")));
    }

    private static Map<String, Object> json(SiteLog.Incident event) {
        return new TreeMap<>(Map.of(
                "event_id",
                event.id(),
                "date",
                event.time(),
                "type",
                event.type(),
                "description",
                event.description()));
    }
}
