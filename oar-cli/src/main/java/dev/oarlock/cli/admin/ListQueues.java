package dev.oarlock.cli.admin;

import dev.oarlock.cli.backend.ServerCommand;
import dev.oarlock.cli.output.Columns;
import dev.oarlock.core.request.Walltime;
import dev.oarlock.server.view.ClusterView;
import dev.oarlock.server.view.QueueView;
import dev.oarlock.wire.relay.Session;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import picocli.CommandLine.Command;

@Command(name = "queues", description = "List the queues, with their limits and jobs.", footer = "  oar queues")
public final class ListQueues extends ServerCommand {

    static List<QueueView> byPriority(ClusterView cluster) {
        return cluster.queues().stream()
                .sorted(Comparator.comparingInt(QueueView::priority).reversed())
                .toList();
    }

    @Override
    public CompletableFuture<Integer> run(Session session) {

        return Columns.print(
                session,
                List.of("QUEUE", "PRIORITY", "POLICY", "PLACEMENT", "MAX WALLTIME", "STATE", "RUNNING", "WAITING"),
                byPriority(service().cluster()).stream()
                        .map(queue -> List.of(
                                queue.name(),
                                queue.priority(),
                                queue.policy(),
                                queue.placement() == null ? "-" : queue.placement(),
                                queue.maxWalltime() == null ? "-" : Walltime.text(queue.maxWalltime()),
                                (queue.enabled() ? "enabled" : "disabled")
                                        + (queue.members().isEveryone()
                                                ? ""
                                                : ", for " + queue.members().text()),
                                queue.running(),
                                queue.waiting())),
                "there are no queues");
    }
}
