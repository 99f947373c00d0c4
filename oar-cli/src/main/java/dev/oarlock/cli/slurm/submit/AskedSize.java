package dev.oarlock.cli.slurm.submit;

import dev.oarlock.core.agent.TaskLayout;
import dev.oarlock.core.request.Memory;
import dev.oarlock.core.text.Absence;
import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How much the options of a job or a step ask for. Whatever they leave open is null.
 *
 * @param memoryMb on each node; 0 for all of it
 * @param overcommits the tasks of a node share the cores of one
 */
@RecordBuilder
record AskedSize(
        @Nullable Integer fewestNodes,
        @Nullable Integer mostNodes,
        @Nullable Integer tasks,
        @Nullable Integer tasksPerNode,
        @Nullable Integer tasksPerGpu,
        @Nullable Integer coresPerTask,
        @Nullable Integer coresPerGpu,
        @Nullable Integer gpus,
        @Nullable Integer gpusPerNode,
        @Nullable Integer gpusPerTask,
        @Nullable String gpuType,
        @Nullable Long memoryMb,
        @Nullable Long memoryMbPerCore,
        @Nullable Long memoryMbPerGpu,
        boolean overcommits)
        implements AskedSizeBuilder.With {
    private static final Pattern GPUS = Pattern.compile("(?:([^:,]+)[:=])?(\\d+)");
    private static final Pattern GRES =
            Pattern.compile("(?i)(?:gres[:/])?gpu(?::([^:,]*[^\\d:,][^:,]*|\\d+(?=:)))?(?:[:=](\\d+))?");

    private record Gpus(@Nullable String type, int count) {}

    static AskedSize of(SlurmOptions options) {
        Gpus total = options.read(SlurmOption.GPUS, AskedSize::gpus);
        Gpus perNode = options.has(SlurmOption.GPUS_PER_NODE)
                ? options.read(SlurmOption.GPUS_PER_NODE, AskedSize::gpus)
                : options.read(SlurmOption.GRES, AskedSize::gres);
        Gpus perTask = options.read(SlurmOption.GPUS_PER_TASK, AskedSize::gpus);
        List<String> types = Stream.of(total, perNode, perTask, options.read(SlurmOption.GRES, AskedSize::gres))
                .filter(Objects::nonNull)
                .map(Gpus::type)
                .filter(Objects::nonNull)
                .distinct()
                .toList();
        if (types.size() > 1) {
            throw Refusal.malformed("the options name the GPU types " + String.join(" and ", types) + "; give one");
        }
        List<Integer> nodes = options.read(SlurmOption.NODES, AskedSize::range);
        return AskedSizeBuilder.builder()
                .fewestNodes(nodes == null ? null : nodes.get(0))
                .mostNodes(nodes == null ? null : nodes.get(nodes.size() - 1))
                .tasks(options.count(SlurmOption.NTASKS))
                .tasksPerNode(options.count(SlurmOption.TASKS_PER_NODE))
                .tasksPerGpu(options.count(SlurmOption.TASKS_PER_GPU))
                .coresPerTask(options.count(SlurmOption.CPUS_PER_TASK))
                .coresPerGpu(options.count(SlurmOption.CPUS_PER_GPU))
                .gpus(total == null ? null : total.count())
                .gpusPerNode(perNode == null ? null : perNode.count())
                .gpusPerTask(perTask == null || perTask.count() == 0 ? null : perTask.count())
                .gpuType(types.isEmpty() ? null : types.get(0))
                .memoryMb(options.read(SlurmOption.MEM, AskedSize::memory))
                .memoryMbPerCore(options.read(SlurmOption.MEM_PER_CPU, Memory::parseMb))
                .memoryMbPerGpu(options.read(SlurmOption.MEM_PER_GPU, Memory::parseMb))
                .overcommits(options.has(SlurmOption.OVERCOMMIT))
                .build()
                .completed();
    }

    /** With the counts that follow from the others. */
    private AskedSize completed() {
        boolean counted = tasks != null || tasksPerNode != null;
        if (tasksPerGpu != null && !counted && Absence.orZero(gpus) > 0) {
            return withTasks(times(tasksPerGpu, Absence.orZero(gpus)));
        }
        if (tasksPerGpu != null && tasks != null && gpus != null && tasks > times(tasksPerGpu, gpus)) {
            throw Refusal.impossible("--ntasks is more than --gpus times --ntasks-per-gpu; leave one of the three out");
        }
        if (tasksPerGpu != null && tasksPerNode == null && Absence.orZero(gpusPerNode) > 0) {
            return withTasksPerNode(times(tasksPerGpu, Absence.orZero(gpusPerNode)));
        }
        if (tasksPerGpu != null && tasks != null && !namesGpus()) {
            return withGpus(roundedUp(tasks, tasksPerGpu));
        }
        return gpusPerTask != null && gpus != null && !counted ? withTasks(Math.max(1, gpus / gpusPerTask)) : this;
    }

    private static List<Integer> range(String typed) {
        List<Integer> ends = Stream.of(typed.split("-", 2))
                .map(end -> SlurmOptions.number(end, 1))
                .toList();
        if (ends.get(ends.size() - 1) < ends.get(0)) {
            throw Refusal.malformed("give the smaller number first");
        }
        return ends;
    }

    private static Gpus gpus(String typed) {
        Matcher parts = GPUS.matcher(typed.strip());
        if (!parts.matches()) {
            throw Refusal.malformed(Excerpt.of(typed) + " is not a number of GPUs; write 2 or a100:2");
        }
        return new Gpus(parts.group(1), SlurmOptions.number(parts.group(2), 0));
    }

    private static Gpus gres(String typed) {
        if (typed.equalsIgnoreCase("none")) {
            return new Gpus(null, 0);
        }
        Matcher parts = GRES.matcher(typed.strip());
        if (typed.length() > 255 || !parts.matches()) {
            throw Refusal.impossible("only GPUs of one type can be asked for, as in gpu:2 or gpu:a100:2, and not "
                    + Excerpt.of(typed) + "; for a share of one, use oarsub -l gpu=0.25");
        }
        return new Gpus(parts.group(1), parts.group(2) == null ? 1 : SlurmOptions.number(parts.group(2), 0));
    }

    private static long memory(String typed) {
        return typed.matches("(?i)0+[kmgt]?b?") ? 0 : Memory.parseMb(typed);
    }

    boolean namesGpus() {
        return gpus != null || gpusPerNode != null || gpusPerTask != null;
    }

    /** The most on one node, if there are so many nodes. */
    int tasksOnOneOf(int nodes) {
        return tasks != null ? roundedUp(tasks, nodes) : Objects.requireNonNullElse(tasksPerNode, 1);
    }

    int gpusOnOneOf(int nodes) {
        return Math.max(
                Math.max(Absence.orZero(gpusPerNode), roundedUp(Absence.orZero(gpus), nodes)),
                times(Absence.orZero(gpusPerTask), tasksOnOneOf(nodes)));
    }

    /** What its tasks need, whatever the GPUs bring. */
    int coresOnOneOf(int nodes) {
        return Math.max(
                times(Objects.requireNonNullElse(coresPerTask, 1), overcommits ? 1 : tasksOnOneOf(nodes)),
                times(Absence.orZero(coresPerGpu), gpusOnOneOf(nodes)));
    }

    /** For a node on which it has so many of each. 0 if it has asked for no amount. */
    long memoryMbFor(int cores, int gpusThere) {
        return Math.min(
                Integer.MAX_VALUE,
                Absence.orZero(memoryMb)
                        + Absence.orZero(memoryMbPerCore) * cores
                        + Absence.orZero(memoryMbPerGpu) * gpusThere);
    }

    TaskLayout layout(boolean fillsNodes) {
        return new TaskLayout(tasks, tasksPerNode, coresPerTask, gpusPerTask, fillsNodes);
    }

    static int roundedUp(int things, int parts) {
        return (things + parts - 1) / parts;
    }

    /** A request can hold no larger count, and no cluster is near it. */
    private static int times(int one, int other) {
        return (int) Math.min(1_000_000_000L, (long) one * other);
    }
}
