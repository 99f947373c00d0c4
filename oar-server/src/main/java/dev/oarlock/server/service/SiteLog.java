package dev.oarlock.server.service;

import dev.oarlock.server.controller.Controller;
import dev.oarlock.server.state.NodeRow;
import dev.oarlock.server.state.SiteEvent;
import dev.oarlock.server.store.JobHistory;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collector;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads what has happened to the nodes and the site, and what administrators have changed. Lists are oldest first. */
public final class SiteLog {
    /** Something that happened to a node or to the site. */
    public record Incident(long id, long time, String type, String description) {}

    /** A change that an administrator made. */
    public record AuditLine(long time, String administrator, String action, String subject, String detail) {}

    /** A spell that a node spent in another state than Alive. */
    public record Outage(long start, long end, String state) {}

    private final Controller controller;
    private final JobHistory history;

    SiteLog(Controller controller, JobHistory history) {
        this.controller = controller;
        this.history = history;
    }

    public Stream<AuditLine> audit(long since) {
        return history.audit(since).stream()
                .map(row -> new AuditLine(row.time(), row.administrator(), row.action(), row.subject(), row.detail()));
    }

    /** Those that concern no node. */
    public Stream<Incident> ofSite(long since) {
        return history.siteEvents(since).stream()
                .filter(event -> event.node() == null)
                .map(SiteLog::incident);
    }

    /** By the node's name. */
    public Map<String, List<Incident>> ofNodes(long since) {
        return byNode(since, Collectors.mapping(SiteLog::incident, Collectors.toList()));
    }

    /** Those that overlap a span, by the node's name. One that still lasts ends with the span. */
    public Map<String, List<Outage>> outages(long from, long to) {
        return byNode(0, Collectors.collectingAndThen(Collectors.toList(), events -> outages(events, from, to)));
    }

    private static List<Outage> outages(List<SiteEvent> events, long from, long to) {
        List<SiteEvent> changes =
                events.stream().filter(event -> event.state() != null).toList();
        List<Outage> outages = new ArrayList<>();
        for (int at = 0; at < changes.size(); at++) {
            long start = changes.get(at).time();
            long end = at + 1 < changes.size() ? changes.get(at + 1).time() : to;
            String state = Objects.requireNonNull(changes.get(at).state());
            if (!state.equals("Alive") && start <= to && end > Math.max(from, start)) {
                outages.add(new Outage(start, end, state));
            }
        }
        return outages;
    }

    private <T> Map<String, T> byNode(long since, Collector<SiteEvent, ?, T> ofOneNode) {
        List<SiteEvent> events = history.siteEvents(since);
        Map<Integer, String> names = controller.committed().state().nodes().all().stream()
                .collect(Collectors.toMap(NodeRow::id, NodeRow::name));
        return events.stream()
                .filter(event -> names.containsKey(event.node()))
                .collect(Collectors.groupingBy(event -> names.get(event.node()), ofOneNode));
    }

    private static Incident incident(SiteEvent event) {
        return new Incident(event.id(), event.time(), event.type(), event.description());
    }
}
