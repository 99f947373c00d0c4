package dev.oarlock.cli.admin;

import dev.oarlock.cli.backend.Backend;
import dev.oarlock.cli.output.Columns;
import dev.oarlock.core.request.Walltime;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.state.QueueRow;
import dev.oarlock.server.state.State;
import dev.oarlock.wire.relay.RelayCommand;
import dev.oarlock.wire.relay.Session;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;

@Command(name = "queues", description = "List the queues, with their limits and jobs.", footer = "  oar queues")
public final class ListQueues implements RelayCommand {
    private final Backend backend;

    public ListQueues(Backend backend) {
        this.backend = backend;
    }

    static List<QueueRow> byPriority(State state) {
        return state.rules().queues().stream()
                .sorted(Comparator.comparingInt(QueueRow::priority).reversed())
                .toList();
    }

    @Override
    public CompletableFuture<Integer> run(Session session) {
        State state = backend.service().state();
        Map<Boolean, Map<String, Long>> jobs = state.jobs().all().stream()
                .collect(Collectors.partitioningBy(
                        (JobRecord job) -> job.state().holdsResources(),
                        Collectors.groupingBy(job -> job.demand().queue(), Collectors.counting())));
        return Columns.print(
                session,
                List.of("QUEUE", "PRIORITY", "POLICY", "PLACEMENT", "MAX WALLTIME", "STATE", "RUNNING", "WAITING"),
                byPriority(state).stream()
                        .map(queue -> List.of(
                                queue.name(),
                                queue.priority(),
                                queue.policy(),
                                queue.placement() == null ? "-" : queue.placement(),
                                queue.maxWalltime() == null ? "-" : Walltime.text(queue.maxWalltime()),
                                queue.enabled() ? "enabled" : "disabled",
                                jobs.getOrDefault(true, Map.of()).getOrDefault(queue.name(), 0L),
                                jobs.getOrDefault(false, Map.of()).getOrDefault(queue.name(), 0L))),
                "there are no queues");
    }
}
