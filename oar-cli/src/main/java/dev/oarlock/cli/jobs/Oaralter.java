package dev.oarlock.cli.jobs;

import dev.oarlock.cli.backend.ServerCommand;
import dev.oarlock.cli.output.Listing;
import dev.oarlock.cli.output.ShellWord;
import dev.oarlock.cli.submit.JobEdits;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.identity.Caller;
import dev.oarlock.server.view.JobView;
import dev.oarlock.wire.relay.Session;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "oaralter",
        description = "Change what waiting or held jobs ask for. They keep their ids and their places in line.",
        footer = {
            "  oaralter 42 -l gpu=2                 other resources, with the same walltime",
            "  oaralter 42 -l walltime=30m          only the walltime",
            "  oaralter 42 -p ''                    drop the condition",
            "  oaralter --array 42 -q besteffort    move what is left of an array"
        })
public final class Oaralter extends ServerCommand {

    @Option(
            names = {"-l", "--resource"},
            paramLabel = "REQUEST",
            description = "The new request, as for oarsub.")
    private @Nullable List<String> resources;

    @Option(
            names = {"-p", "--property"},
            paramLabel = "CONDITION",
            description = "The new condition, or '' for none.")
    private @Nullable String filter;

    @Option(
            names = {"-q", "--queue"},
            paramLabel = "QUEUE",
            description = "The new queue.")
    private @Nullable String queue;

    @Option(names = "--reload-script", description = "Run the script as it is now, and not as it was submitted.")
    private boolean reload;

    @Mixin
    private final JobSelection selection = new JobSelection();

    @Override
    public CompletableFuture<Integer> run(Session session) {
        if (resources == null && filter == null && queue == null && !reload) {
            throw Refusal.malformed("say what to change, with -l, -p, -q or --reload-script");
        }
        Caller caller = caller(session);
        return selection
                .ids(service(), caller, job -> !job.hasStarted())
                .thenCompose(ids -> {
                    if (ids.isEmpty()) {
                        throw Refusal.malformed("that selects no waiting or held job");
                    }
                    return JobEdits.read(
                                    session,
                                    service(),
                                    resources,
                                    filter,
                                    queue,
                                    reload ? service().jobs().find(ids) : List.of())
                            .thenCompose(change -> service().amendments().amend(caller, ids, change, session::notice));
                })
                .thenComposeAsync(jobs -> Listing.print(session, jobs.stream().map(Oaralter::line)), session.workers());
    }

    private static String line(JobView job) {
        String requests = job.plannedAlternatives().stream()
                .map(request -> "-l " + ShellWord.of(request.text()))
                .collect(Collectors.joining(" "));
        return "[" + job.id() + "] now asks for " + requests + " -q " + job.queue() + "\n";
    }
}
