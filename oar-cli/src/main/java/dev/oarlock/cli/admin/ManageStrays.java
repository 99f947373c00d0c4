package dev.oarlock.cli.admin;

import dev.oarlock.cli.backend.JobIds;
import dev.oarlock.cli.backend.ServerCommand;
import dev.oarlock.cli.output.Columns;
import dev.oarlock.server.admin.Administration;
import dev.oarlock.wire.relay.Session;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "strays",
        description = "List or end the runs on nodes that the database lacks, as after a restore. For administrators.",
        footer = {
            "  oar strays",
            "  oar strays --end 42     end the run of job 42",
            "  oar strays --end        end them all"
        })
public final class ManageStrays extends ServerCommand {
    @Option(names = "--end", arity = "0..*", paramLabel = "ID", description = "End the runs of these jobs, or of all.")
    private @Nullable List<String> ended;

    @Override
    public CompletableFuture<Integer> run(Session session) {
        Administration administration = administration(session);
        if (ended != null) {
            return say(
                    session,
                    administration.endStrays(JobIds.parseAll(service().jobs(), ended)),
                    runs -> "Told the nodes to end " + runs.size() + " run(s).");
        }
        return Columns.print(
                session,
                List.of("JOB", "NODE", "RUN"),
                administration.strays().stream().map(stray -> List.of(stray.job(), stray.node(), stray.run())),
                "no node has a run that the database lacks");
    }
}
