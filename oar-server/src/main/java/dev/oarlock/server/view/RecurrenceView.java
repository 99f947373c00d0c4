package dev.oarlock.server.view;

import dev.oarlock.server.identity.Caller;
import dev.oarlock.server.request.PublicCommand;
import dev.oarlock.server.state.Recurrence;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A job or a reservation that is submitted again and again.
 *
 * @param jobs the first job of its latest occurrence, last, and of those that were unfinished then
 * @param problem why an occurrence was last left out
 */
public record RecurrenceView(
        long id,
        String user,
        String cron,
        ZoneId zone,
        boolean reserves,
        String command,
        List<Long> jobs,
        @Nullable String problem) {
    public static RecurrenceView of(Recurrence row, Caller reader) {
        String command = row.request().program().command();
        return new RecurrenceView(
                row.id(),
                row.user(),
                row.cron(),
                row.zone(),
                row.reserves(),
                reader.seesAllOf(row.user()) ? command : PublicCommand.of(command),
                row.progress().jobs(),
                row.progress().problem());
    }
}
