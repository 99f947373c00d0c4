package dev.oarlock.core.agent;

import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The tasks that a job or a step has asked for. Whatever it has left open is null.
 *
 * @param fillsNodes the job has whole nodes, so a launcher that is given no count may use every core
 */
@RecordBuilder
public record TaskLayout(
        @Nullable Integer tasks,
        @Nullable Integer tasksPerNode,
        @Nullable Integer coresPerTask,
        @Nullable Integer gpusPerTask,
        boolean fillsNodes)
        implements TaskLayoutBuilder.With {
    public static final TaskLayout OPEN = new TaskLayout(null, null, null, null, false);

    public boolean countsTasks() {
        return tasks != null || tasksPerNode != null;
    }

    /** The most tasks for which the job's part of a host has room. */
    public int roomOn(RunSpec.HostShare host) {
        int room = host.cores().size() / Objects.requireNonNullElse(coresPerTask, 1);
        room = gpusPerTask == null ? room : Math.min(room, host.gpus().size() / gpusPerTask);
        return tasksPerNode == null ? room : Math.min(room, tasksPerNode);
    }

    /** How many each host runs: as evenly as there is room, with any odd ones first. */
    public List<Integer> spreadOver(List<RunSpec.HostShare> hosts) {
        if (tasks == null) {
            return Collections.nCopies(hosts.size(), Objects.requireNonNullElse(tasksPerNode, 1));
        }
        return deal(tasks, hosts.stream().mapToInt(this::roomOn).toArray());
    }

    /** One to each place in turn, passing over those that are full until all are. */
    public static List<Integer> deal(int things, int[] room) {
        int[] counts = new int[room.length];
        int free = IntStream.of(room).sum();
        for (int left = things, at = 0; left > 0 && counts.length > 0; at = (at + 1) % counts.length) {
            if (counts[at] < room[at] || free <= 0) {
                counts[at]++;
                left--;
                free--;
            }
        }
        return IntStream.of(counts).boxed().toList();
    }
}
