package dev.oarlock.cli.jobs;

import dev.oarlock.cli.backend.ServerCommand;
import dev.oarlock.cli.output.Columns;
import dev.oarlock.core.text.Absence;
import dev.oarlock.core.text.Dates;
import dev.oarlock.core.text.Excerpt;
import dev.oarlock.server.calendar.Cron;
import dev.oarlock.server.view.RecurrenceView;
import dev.oarlock.wire.relay.Session;
import java.time.ZoneId;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "cron",
        description = "List or remove recurring jobs and reservations. oarsub --cron adds one.",
        footer = {"  oarsub --cron '30 2 * * *' ./nightly.sh", "  oar cron --remove 7"})
public final class ListRecurrences extends ServerCommand {

    @Option(
            names = "--remove",
            paramLabel = "RECURRENCE",
            description = "Stop it, and give up the reservations that it has booked.")
    private @Nullable Long removed;

    @Override
    public CompletableFuture<Integer> run(Session session) {
        if (removed != null) {
            long id = removed;
            return say(
                    session,
                    service().recurrences().remove(caller(session), id),
                    jobs -> "Removed recurrence " + id + (jobs.isEmpty() ? "" : ", and its reservations " + jobs));
        }
        return Columns.print(
                session,
                List.of("ID", "USER", "KIND", "WHEN", "ZONE", "NEXT", "LAST JOB", "COMMAND", "LAST PROBLEM"),
                service().cluster().recurrences(caller(session)).stream()
                        .map(row -> row(row, session.invocation().zone())),
                "nothing recurs; oarsub --cron adds a recurring job");
    }

    private List<?> row(RecurrenceView row, ZoneId zone) {
        long next = Cron.parse(row.cron(), row.zone()).next(service().now());
        List<Long> jobs = row.jobs();
        return List.of(
                row.id(),
                row.user(),
                row.reserves() ? "reservation" : "job",
                row.cron(),
                row.zone(),
                next == Cron.NEVER ? "never" : Dates.text(next, zone),
                jobs.isEmpty() ? "-" : jobs.get(jobs.size() - 1),
                Excerpt.of(row.command()),
                Absence.orEmpty(row.problem()));
    }
}
