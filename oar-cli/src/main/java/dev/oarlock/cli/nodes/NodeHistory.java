package dev.oarlock.cli.nodes;

import dev.oarlock.cli.output.Export;
import dev.oarlock.cli.output.Listing;
import dev.oarlock.core.text.Dates;
import dev.oarlock.server.service.SchedulerService;
import dev.oarlock.server.state.NodeRow;
import dev.oarlock.server.state.SiteEvent;
import dev.oarlock.wire.relay.Printable;
import dev.oarlock.wire.relay.Session;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** {@code oarnodes -e}. */
record NodeHistory(SchedulerService service, Session session, Export export) {
    private static final int RECENT = 30;

    /** With an empty date, each node's latest events. */
    CompletableFuture<Integer> print(List<NodeRow> nodes, String date) {
        ZoneId zone = session.invocation().zone();
        Map<Integer, List<SiteEvent>> byNode =
                service.history().siteEvents(date.isEmpty() ? 0 : Dates.parse(date, zone, service.now())).stream()
                        .collect(Collectors.groupingBy(SiteEvent::node));
        Function<NodeRow, Stream<SiteEvent>> events = node -> {
            List<SiteEvent> all = byNode.getOrDefault(node.id(), List.of());
            return all.stream().skip(date.isEmpty() ? Math.max(0, all.size() - RECENT) : 0);
        };
        if (export.isWanted()) {
            return export.print(
                    session,
                    nodes.stream()
                            .map(node -> Map.entry(
                                    node.name(),
                                    events.apply(node)
                                            .map(event -> new TreeMap<>(Map.of(
                                                    "event_id",
                                                    event.id(),
                                                    "date",
                                                    event.time(),
                                                    "type",
                                                    event.type(),
                                                    "description",
                                                    event.description())))
                                            .toList())));
        }
        return Listing.print(
                session,
                nodes.stream()
                        .flatMap(node -> events.apply(node)
                                .map(event -> Dates.text(event.time(), zone) + "> [" + node.name() + "] " + event.type()
                                        + ": " + Printable.line(event.description()) + "\n")));
    }
}
