package dev.oarlock.cli.personal;

import dev.oarlock.cli.backend.ServerCommand;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.identity.Caller;
import dev.oarlock.server.service.SchedulerService;
import dev.oarlock.wire.relay.RelayCommand;
import dev.oarlock.wire.relay.Session;
import java.util.concurrent.CompletableFuture;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The server's side of {@code oar down}. From here on this server starts no job. */
@Command(name = "end-jobs", hidden = true)
public final class EndJobs extends ServerCommand {

    @Option(names = "--later", description = "Only stop starting jobs, since the agent is not there yet.")
    private boolean later;

    @Override
    public CompletableFuture<Integer> run(Session session) {
        SchedulerService service = service();
        if (!service.settings().personal()) {
            throw Refusal.forbidden("this is not a personal cluster; stop its daemons where they were started");
        }
        Caller caller = caller(session);
        service.startNoMoreJobs(caller);
        return later
                ? RelayCommand.exit(0)
                : AwaitNodes.connected(service, session)
                        .thenCompose(ready -> service.endRunningJobs(caller))
                        .thenApply(done -> 0);
    }
}
