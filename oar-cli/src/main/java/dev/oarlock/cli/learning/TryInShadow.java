package dev.oarlock.cli.learning;

import dev.oarlock.cli.backend.ServerCommand;
import dev.oarlock.cli.output.Columns;
import dev.oarlock.core.request.Walltime;
import dev.oarlock.core.text.Dates;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.identity.Caller;
import dev.oarlock.server.learning.Shadows;
import dev.oarlock.server.results.Shadow;
import dev.oarlock.server.results.ShadowComparison;
import dev.oarlock.wire.link.Background;
import dev.oarlock.wire.relay.RelayCommand;
import dev.oarlock.wire.relay.Session;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "shadow",
        description = "Try a policy on a queue's history every day, and change nothing. Alone, it shows the results.",
        footer = {
            "  oar shadow default ppo             compare now, and then every day",
            "  oar shadow                         each cell reads: the queue's policy -> the candidate",
            "  oar shadow default ppo --stop"
        })
public final class TryInShadow extends ServerCommand {
    private static final long SHOWN_SECONDS = 30 * 86_400;
    private static final List<String> HEADER = List.of(
            "DATE", "QUEUE", "POLICIES", "DAYS", "JOBS", "MEAN WAIT", "LONGEST WAIT", "SLOWDOWN", "OTHER QUEUES' WAIT");

    @Parameters(index = "0", arity = "0..1", paramLabel = "QUEUE", description = "It keeps its policy.")
    private @Nullable String queue;

    @Parameters(index = "1", arity = "0..1", paramLabel = "POLICY", description = "The candidate.")
    private @Nullable String candidate;

    @Option(names = "--days", paramLabel = "N", description = "How much history each comparison replays (default: 7).")
    private int days = 7;

    @Option(names = "--stop", description = "Compare it no more. Its results stay.")
    private boolean stop;

    @Override
    public CompletableFuture<Integer> run(Session session) {
        Shadows shadows = server().shadows();
        if (queue == null && !stop) {
            shadows.list().forEach(shadow -> session.notice(shadow.candidate() + " is in shadow on " + shadow.queue()));
            return print(
                    session,
                    shadows.resultsSince(service().now() - SHOWN_SECONDS).stream(),
                    "nothing was compared in the last 30 days; start with: oar shadow QUEUE POLICY");
        }
        if (queue == null || candidate == null) {
            throw Refusal.malformed("name a queue and a policy, as in: oar shadow default ppo");
        }
        Caller caller = caller(session);
        Shadow shadow = new Shadow(queue, candidate, days);
        if (stop) {
            shadows.stop(caller, queue, candidate);
            session.println(candidate + " is no longer in shadow on " + queue);
            return RelayCommand.exit(0);
        }
        shadows.start(caller, shadow);
        session.notice(candidate + " is in shadow on " + queue + ", and will be compared every day");
        session.flush();
        return CompletableFuture.supplyAsync(() -> shadows.compareNow(caller, shadow), Background::run)
                .thenCompose(result -> print(session, result.stream(), "no job of the queue has run in those days"));
    }

    private static CompletableFuture<Integer> print(Session session, Stream<ShadowComparison> results, String ifEmpty) {
        return Columns.print(
                session,
                HEADER,
                results.map(result -> List.of(
                        Dates.text(result.time(), session.invocation().zone()),
                        result.shadow().queue(),
                        result.policy() + " -> " + result.shadow().candidate(),
                        result.shadow().days(),
                        result.jobs(),
                        both(result, waits -> Walltime.clock(Math.round(waits.meanWait()))),
                        both(result, waits -> Walltime.clock(waits.maxWait())),
                        both(result, waits -> String.format(Locale.ROOT, "%.1f", waits.slowdown())),
                        both(result, waits -> Walltime.clock(Math.round(waits.othersMeanWait()))))),
                ifEmpty);
    }

    private static String both(ShadowComparison result, Function<ShadowComparison.Waits, String> figure) {
        return figure.apply(result.own()) + " -> " + figure.apply(result.tried());
    }
}
