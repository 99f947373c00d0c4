package dev.oarlock.cli.top;

import dev.oarlock.cli.backend.ServerCommand;
import dev.oarlock.cli.output.Listing;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.service.SchedulerService;
import dev.oarlock.server.view.SearchTerms;
import dev.oarlock.wire.relay.Session;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "top",
        description = "Watch the nodes, the GPUs and the queue. Off a terminal, print them once.",
        footer = {
            "  oar top",
            "  oar top --once vision     only the jobs with that in their user, name, project or queue"
        })
public final class Top extends ServerCommand {

    @Option(names = "--once", description = "Print everything once, with no colour.")
    private boolean once;

    @Option(
            names = {"-d", "--delay"},
            paramLabel = "SECONDS",
            description = "The time between updates (default: 2).")
    private int delay = 2;

    @Parameters(paramLabel = "WORD", description = "Show only the jobs that match these words.")
    private @Nullable List<String> words;

    @Override
    public CompletableFuture<Integer> run(Session session) {
        if (delay < 1 || delay > 3600) {
            throw Refusal.malformed("--delay takes 1 to 3600 seconds, not " + delay);
        }
        SchedulerService service = service();
        SearchTerms wanted = new SearchTerms(words == null ? "" : String.join(" ", words));
        if (once
                || session.invocation()
                        .environment()
                        .getOrDefault("TERM", "dumb")
                        .equals("dumb")) {
            return print(service, session, wanted);
        }
        TopSession watch = new TopSession(service, session, wanted, Duration.ofSeconds(delay));
        session.releaseOptions();
        return session.rawTerminal(watch::resize)
                .handle((raw, noTerminal) -> noTerminal == null)
                .thenCompose(raw -> raw ? watch.start() : print(service, session, wanted));
    }

    private static CompletableFuture<Integer> print(SchedulerService service, Session session, SearchTerms wanted) {
        return Listing.print(
                session,
                new TopScreen(service, wanted, session.invocation().zone())
                        .whole()
                        .map(line -> line.toString().stripTrailing() + "\n"));
    }
}
