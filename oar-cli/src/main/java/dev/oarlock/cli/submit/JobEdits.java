package dev.oarlock.cli.submit;

import dev.oarlock.core.agent.KeptScript;
import dev.oarlock.core.filter.Filter;
import dev.oarlock.core.request.Alternatives;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.identity.Caller;
import dev.oarlock.server.service.Amendments;
import dev.oarlock.server.service.SchedulerService;
import dev.oarlock.server.view.JobView;
import dev.oarlock.wire.relay.Session;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Turns the options that change a stored job into an edit. */
public final class JobEdits {
    private JobEdits() {}

    /** The jobs are those whose script is to be read again, or none. */
    public static CompletableFuture<Amendments.JobEdit> read(
            Session session,
            SchedulerService service,
            @Nullable List<String> resources,
            @Nullable String filter,
            @Nullable String queue,
            List<JobView> reloaded) {
        Function<@Nullable KeptScript, Amendments.JobEdit> edit = script -> new Amendments.JobEdit(
                resources == null ? List.of() : Alternatives.parse(List.of(), resources, session::notice),
                Optional.ofNullable(filter).map(Filter::parse),
                Optional.ofNullable(queue),
                script);
        Caller reader = service.caller(session.user(), session.invocation().zone());
        if (reloaded.stream()
                        .map(job -> List.of(
                                job.directory(),
                                new CommandText(job.command(reader)).program(),
                                new CommandText(job.command(reader)).end()))
                        .distinct()
                        .count()
                > 1) {
            throw Refusal.malformed(
                    "these jobs do not all run one script; reload each script with a command of its own");
        }
        return reloaded.isEmpty()
                ? CompletableFuture.completedFuture(edit.apply(null))
                : ScriptText.reload(
                                session,
                                reloaded.get(0),
                                reader,
                                service.settings().limits())
                        .thenApply(edit);
    }
}
