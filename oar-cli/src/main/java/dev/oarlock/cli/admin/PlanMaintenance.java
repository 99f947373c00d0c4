package dev.oarlock.cli.admin;

import dev.oarlock.cli.backend.ServerCommand;
import dev.oarlock.cli.output.Columns;
import dev.oarlock.core.text.Dates;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.workload.Maintenance;
import dev.oarlock.server.admin.MaintenanceWindows;
import dev.oarlock.server.view.NodeView;
import dev.oarlock.wire.relay.Session;
import java.time.ZoneId;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "maintenance",
        description = "List the maintenance windows or, as an administrator, plan one (default: for all nodes).",
        footer = {
            "  oar maintenance --add '2031-03-07 08:00,12:00' --reason 'power cut'",
            "  oar maintenance --add 'now,2031-03-08' -h node3"
        })
public final class PlanMaintenance extends ServerCommand {

    @Option(names = "--add", paramLabel = "START,END", description = "Start no job that would run in this time.")
    private @Nullable String added;

    @Mixin
    private final NodeChoice choice = new NodeChoice();

    @Option(names = "--reason", paramLabel = "TEXT", description = "What it is for, which every user can see.")
    private @Nullable String reason;

    @Option(names = "--force", description = "Even over accepted reservations.")
    private boolean force;

    @Option(names = "--remove", paramLabel = "ID", description = "Cancel a window, or end it early.")
    private @Nullable Long removed;

    @Override
    public CompletableFuture<Integer> run(Session session) {
        if (added == null && removed == null && reason == null && !choice.isGiven()) {
            return list(session);
        }
        MaintenanceWindows windows = administration(session).maintenance();
        requireOne("--add and --remove", added != null, removed != null);
        if (added == null) {
            long id = Objects.requireNonNull(removed);
            return say(session, windows.remove(id), done -> "Removed window " + id);
        }
        ZoneId zone = session.invocation().zone();
        Dates.Span span = Dates.parseSpan(added, zone, service().now());
        long end = span.end().orElseThrow(() -> Refusal.malformed("the window needs an end; write START,END"));
        CompletableFuture<List<NodeView>> nodes =
                choice.isGiven() ? choice.nodes(service(), session) : CompletableFuture.completedFuture(List.of());
        return say(
                session,
                nodes.thenCompose(chosen -> windows.add(
                        chosen.stream().map(NodeView::name).toList(),
                        span.start(),
                        end,
                        Objects.requireNonNullElse(reason, ""),
                        force)),
                planned -> {
                    planned.running()
                            .forEach(
                                    job -> session.notice("job " + job + " may still be running then; oardel ends it"));
                    Maintenance window = planned.window();
                    return "Window " + window.id() + " is from " + Dates.text(window.start(), zone) + " to "
                            + Dates.text(end, zone);
                });
    }

    private CompletableFuture<Integer> list(Session session) {

        ZoneId zone = session.invocation().zone();
        return Columns.print(
                session,
                List.of("ID", "START", "END", "REASON", "NODES"),
                service().cluster().maintenance().stream()
                        .filter(row -> row.end() > service().now())
                        .sorted(Comparator.comparingLong(row -> row.start()))
                        .map(row -> List.of(
                                row.id(),
                                Dates.text(row.start(), zone),
                                Dates.text(row.end(), zone),
                                row.reason(),
                                row.nodes().isEmpty() ? "all" : String.join(",", row.nodes()))),
                "no maintenance is planned");
    }
}
