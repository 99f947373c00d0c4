package dev.oarlock.cli.personal;

import dev.oarlock.cli.backend.ServerCommand;
import dev.oarlock.server.service.SchedulerService;
import dev.oarlock.server.view.NodeView;
import dev.oarlock.wire.relay.Session;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The server's side of {@code oar up}: says what the cluster has, once its agent has connected. */
@Command(name = "await-nodes", hidden = true)
public final class AwaitNodes extends ServerCommand {
    private static final Executor SOON = CompletableFuture.delayedExecutor(10, TimeUnit.MILLISECONDS);

    @Option(names = "--retire-others", description = "Remove the nodes that the agent no longer offers.")
    private boolean retireOthers;

    @Override
    public CompletableFuture<Integer> run(Session session) {
        SchedulerService service = service();
        CompletableFuture<Void> settled = connected(service, session)
                .thenCompose(ready -> retireOthers
                        ? service.removeSilentNodes(caller(session))
                        : CompletableFuture.<Void>completedFuture(null));
        return say(session, settled, done -> summary(service.cluster().nodes()));
    }

    /** One agent brings all the nodes of a personal cluster, in one decision. */
    static CompletableFuture<Void> connected(SchedulerService service, Session session) {
        CompletableFuture<Void> connected = new CompletableFuture<>();
        session.onClose(() -> connected.cancel(false));
        // Until the new server's first decision, the tables still show the nodes that were connected to the last.
        return service.ping().thenCompose(decided -> {
            poll(service, connected);
            return connected;
        });
    }

    private static void poll(SchedulerService service, CompletableFuture<Void> connected) {
        if (service.cluster().nodes().stream().anyMatch(NodeView::isConnected)) {
            connected.complete(null);
        } else if (!connected.isDone()) {
            SOON.execute(() -> poll(service, connected));
        }
    }

    private static String summary(List<NodeView> nodes) {
        long cores = nodes.stream().mapToLong(node -> node.cores()).sum();
        long gpus =
                nodes.stream().mapToLong(node -> node.hardware().gpus().size()).sum();
        return count(nodes.size(), nodes.stream().allMatch(NodeView::isVirtual) ? "virtual node" : "node") + ", "
                + count(cores, "core") + ", " + count(gpus, "GPU");
    }

    private static String count(long number, String noun) {
        return number + " " + noun + (number == 1 ? "" : "s");
    }
}
