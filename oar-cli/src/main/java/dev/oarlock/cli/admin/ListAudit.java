package dev.oarlock.cli.admin;

import dev.oarlock.cli.backend.ServerCommand;
import dev.oarlock.cli.output.Columns;
import dev.oarlock.core.text.Dates;
import dev.oarlock.server.service.SchedulerService;
import dev.oarlock.wire.relay.Session;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "audit",
        description = "List what administrators have changed. For administrators.",
        footer = "  oar audit --since 2031-03-01")
public final class ListAudit extends ServerCommand {
    private static final long USUAL_SECONDS = Duration.ofDays(30).toSeconds();

    @Option(names = "--since", paramLabel = "DATE", description = "From this date on (default: 30 days ago).")
    private @Nullable String since;

    @Option(names = "--events", description = "List what happened to queues, plugins and the site instead.")
    private boolean events;

    @Override
    public CompletableFuture<Integer> run(Session session) {
        caller(session).checkAdministrator("read the audit log");
        SchedulerService service = service();
        ZoneId zone = session.invocation().zone();
        long from = since == null ? service.now() - USUAL_SECONDS : Dates.parse(since, zone, service.now());
        if (events) {
            return Columns.print(
                    session,
                    List.of("DATE", "TYPE", "DESCRIPTION"),
                    service.log()
                            .ofSite(from)
                            .map(event -> List.of(Dates.text(event.time(), zone), event.type(), event.description())),
                    "nothing has happened since then; oarnodes -e has the nodes' events");
        }
        return Columns.print(
                session,
                List.of("DATE", "WHO", "ACTION", "SUBJECT", "DETAIL"),
                service.log()
                        .audit(from)
                        .map(entry -> List.of(
                                Dates.text(entry.time(), zone),
                                entry.administrator(),
                                entry.action(),
                                entry.subject(),
                                entry.detail())),
                "nothing has been changed since then");
    }
}
