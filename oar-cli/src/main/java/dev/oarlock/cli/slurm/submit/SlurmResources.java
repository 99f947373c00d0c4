package dev.oarlock.cli.slurm.submit;

import dev.oarlock.cli.slurm.SlurmFeatures;
import dev.oarlock.core.agent.TaskLayout;
import dev.oarlock.core.cluster.Hardware;
import dev.oarlock.core.filter.Filter;
import dev.oarlock.core.filter.Term;
import dev.oarlock.core.request.Count;
import dev.oarlock.core.request.Group;
import dev.oarlock.core.request.Level;
import dev.oarlock.core.request.Request;
import dev.oarlock.core.slurm.SlurmVariables;
import dev.oarlock.core.text.Absence;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.view.ClusterView;
import dev.oarlock.server.view.NodeView;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Turns Slurm's counts into alternatives in the request language. Where Slurm would choose the number of nodes, or
 * among models of GPU, each choice is one alternative. All the nodes of one get the same, so an uneven split is rounded up.
 */
final class SlurmResources {
    private static final int MOST_CHOICES = 4;

    private final SlurmOptions options;
    private final AskedSize size;
    private final ClusterView cluster;
    private final List<String> named;
    private final Filter filter;

    SlurmResources(SlurmOptions options, ClusterView cluster) {
        this.options = options;
        this.cluster = cluster;
        size = AskedSize.of(options);
        named = nodes(SlurmOption.NODELIST);
        List<String> excluded = nodes(SlurmOption.EXCLUDE);
        String constraint = Absence.unlessEmpty(options.text(SlurmOption.CONSTRAINT));
        filter = (constraint == null ? Filter.ALWAYS : SlurmFeatures.constraint(cluster.nodes(), constraint))
                .and(excluded.isEmpty() ? Filter.ALWAYS : new Filter.Not(oneOf(excluded)));
        if (size.gpusOnOneOf(1) == 0
                && (size.coresPerGpu() != null || size.memoryMbPerGpu() != null || size.tasksPerGpu() != null)) {
            throw Refusal.impossible("--cpus-per-gpu, --mem-per-gpu and --ntasks-per-gpu need GPUs; add --gpus");
        }
    }

    private List<String> nodes(SlurmOption option) {
        return options.hosts(option).stream()
                .map(name -> cluster.requireNode(name).name())
                .distinct()
                .toList();
    }

    private static Filter oneOf(List<String> hosts) {
        return new Filter.In(
                new Term.Name(Level.HOST),
                hosts.stream().<Term>map(Term.Text::new).toList());
    }

    Filter filter() {
        return filter;
    }

    TaskLayout layout() {
        return size.layout(takesWholeNodes());
    }

    /** Those that repeat what was asked for. */
    SlurmVariables variables() {
        return new SlurmVariables()
                .set(size.memoryMb(), "MEM_PER_NODE")
                .set(size.memoryMbPerCore(), "MEM_PER_CPU")
                .set(size.memoryMbPerGpu(), "MEM_PER_GPU")
                .set(size.coresPerGpu(), "CPUS_PER_GPU")
                .set(size.tasksPerGpu(), "NTASKS_PER_GPU")
                .set(size.overcommits() ? 1 : null, "OVERCOMMIT")
                .set(options.text(SlurmOption.GPU_BIND), "GPU_BIND")
                .set(options.has(SlurmOption.GPUS) ? size.gpus() : null, "GPUS")
                .set(options.has(SlurmOption.GPUS_PER_NODE) ? size.gpusPerNode() : null, "GPUS_PER_NODE");
    }

    private boolean takesWholeNodes() {
        return options.has(SlurmOption.EXCLUSIVE) || Objects.equals(size.memoryMb(), 0L);
    }

    List<Request> alternatives(Consumer<String> notices) {
        String type = size.gpuType();
        List<Filter> models = type == null ? List.of(Filter.ALWAYS) : SlurmFeatures.models(cluster.nodes(), type);
        List<List<Group>> shapes = anywhere()
                .map(group -> List.of(List.of(group)))
                .orElseGet(() -> {
                    List<Integer> counts = nodeCounts();
                    warnOfSurprises(counts.get(0), notices);
                    return counts.stream().map(this::groups).toList();
                });
        long walltime = options.timeLimit().orElse(Request.NO_WALLTIME);
        return shapes.stream()
                .flatMap(groups -> models.stream()
                        .map(model -> new Request(
                                groups.stream().map(group -> group.where(model)).toList(), walltime)))
                .toList();
    }

    private void warnOfSurprises(int nodes, Consumer<String> notices) {
        long wanted = size.gpus() != null
                ? size.gpus()
                : (long) Absence.orZero(size.gpusPerTask()) * Absence.orZero(size.tasks());
        long held = (long) nodes * size.gpusOnOneOf(nodes);
        if (wanted > 0 && held > wanted && size.gpusPerNode() == null && !takesWholeNodes()) {
            notices.accept("each of the job's " + nodes + " nodes gets the same, so it holds " + held + " GPUs for the "
                    + wanted + " that it asks for");
        }
        if (nodes < Objects.requireNonNullElse(size.fewestNodes(), named.size())) {
            notices.accept("--ntasks is less than the number of nodes, so the job gets " + nodes);
        }
    }

    /** Single cores, or GPUs alone, may be split in any way. */
    private Optional<Group> anywhere() {
        if (size.fewestNodes() != null
                || size.tasksPerNode() != null
                || size.memoryMbPerCore() != null
                || !named.isEmpty()
                || takesWholeNodes()) {
            return Optional.empty();
        }
        int tasks = size.tasksOnOneOf(1);
        if (size.gpusOnOneOf(1) == 0 && !size.overcommits() && size.coresOnOneOf(1) == tasks) {
            return Optional.of(
                    Group.of(new Level(Level.CORE, Count.of(tasks))).withMemoryMbPerHost(size.memoryMbFor(0, 0)));
        }
        boolean onlyGpus = Absence.orZero(size.gpus()) > 0
                && size.withGpus(null)
                        .withGpuType(null)
                        .withMemoryMb(null)
                        .equals(AskedSizeBuilder.builder().build());
        return onlyGpus
                ? Optional.of(Group.of(new Level(Level.GPU, Count.of(size.gpusOnOneOf(1))))
                        .withMemoryMbPerHost(size.memoryMbFor(0, 0)))
                : Optional.empty();
    }

    /** The best first. */
    private List<Integer> nodeCounts() {
        int tasks = Objects.requireNonNullElse(size.tasks(), Integer.MAX_VALUE);
        Integer perNode = size.tasksPerNode();
        if (size.fewestNodes() != null) {
            int fewest = Math.min(tasks, size.fewestNodes());
            int most = Math.max(fewest, Math.min(tasks, Absence.orZero(size.mostNodes())));
            int top = most == fewest
                    ? most
                    : Math.max(fewest, Math.min(most, suitable().size()));
            if (perNode != null && size.tasksOnOneOf(top) > perNode) {
                throw Refusal.impossible(
                        "--ntasks is more than --nodes times --ntasks-per-node; leave one of the three out");
            }
            return IntStream.concat(
                            IntStream.iterate(top, count -> count > fewest, count -> count - 1)
                                    .limit(MOST_CHOICES - 1),
                            IntStream.of(fewest))
                    .filter(count -> perNode == null || size.tasksOnOneOf(count) <= perNode)
                    .boxed()
                    .toList();
        }
        if (perNode != null && size.tasks() != null) {
            return List.of(Math.max(named.size(), AskedSize.roundedUp(tasks, perNode)));
        }
        int divisible = size.tasks() != null ? tasks : Math.max(1, Absence.orZero(size.gpus()));
        if (divisible == 1) {
            return List.of(Math.max(1, size.tasks() == null ? named.size() : 1));
        }
        List<Hardware> hosts = suitable();
        int least = Math.max(1, Math.min(tasks, named.size()));
        List<NodeSize> kinds = hosts.stream()
                .map(host -> new NodeSize(host.cores(), host.gpus().size(), host.memoryMb()))
                .distinct()
                .toList();
        int fewest = IntStream.rangeClosed(least, divisible)
                .filter(count -> kinds.stream().anyMatch(host -> holds(host, count)))
                .findFirst()
                .orElse(Math.max(least, divisible));
        // More nodes are worth a try only if they share the same total evenly.
        boolean mayGrow = size.tasks() != null
                && size.gpusPerNode() == null
                && !size.overcommits()
                && named.isEmpty()
                && !takesWholeNodes();
        return IntStream.rangeClosed(fewest, mayGrow ? Math.max(fewest, Math.min(tasks, hosts.size())) : fewest)
                .filter(count -> count == fewest || (tasks % count == 0 && Absence.orZero(size.gpus()) % count == 0))
                .limit(MOST_CHOICES)
                .boxed()
                .toList();
    }

    private record NodeSize(int cores, int gpus, long memoryMb) {}

    private boolean holds(NodeSize host, int nodes) {
        int cores = size.coresOnOneOf(nodes);
        int gpus = size.gpusOnOneOf(nodes);
        return host.cores() >= cores && host.gpus() >= gpus && host.memoryMb() >= size.memoryMbFor(cores, gpus);
    }

    private List<Hardware> suitable() {
        String type = size.gpuType();
        Filter wanted = type == null ? filter : filter.and(Filter.anyOf(SlurmFeatures.models(cluster.nodes(), type)));
        return cluster.nodes().stream()
                .filter(node -> wanted.equals(Filter.ALWAYS) || wanted.matches(node.properties()::get))
                .map(NodeView::hardware)
                .toList();
    }

    /** The nodes that were named are among them. */
    private List<Group> groups(int nodes) {
        if (named.isEmpty() || nodes <= named.size()) {
            return List.of(group(nodes, nodes).where(named.isEmpty() ? Filter.ALWAYS : oneOf(named)));
        }
        return List.of(
                group(named.size(), nodes).where(oneOf(named)),
                group(nodes - named.size(), nodes).where(new Filter.Not(oneOf(named))));
    }

    private Group group(int hosts, int nodesInAll) {
        Level host = new Level(Level.HOST, Count.of(hosts));
        int gpus = size.gpusOnOneOf(nodesInAll);
        int cores = size.coresOnOneOf(nodesInAll);
        if (takesWholeNodes()) {
            return Group.of(host)
                    .where(atLeast("core_count", cores == 1 ? 0 : cores))
                    .where(atLeast("gpu_count", gpus))
                    .where(atLeast("memnode", size.memoryMbFor(cores, gpus)));
        }
        if (gpus == 0) {
            return Group.of(host, new Level(Level.CORE, Count.of(cores)))
                    .withMemoryMbPerHost(size.memoryMbFor(cores, 0));
        }
        if (size.coresPerTask() == null && size.coresPerGpu() == null) {
            // The share is left to the planner, which knows the host, unless it may be too small or its size is needed
            // here.
            boolean open = size.memoryMbPerCore() == null && (cores <= gpus || cores <= smallestShare(gpus));
            cores = open ? 0 : Math.max(cores, smallestShare(gpus));
        }
        return Group.of(host, new Level(Level.GPU, Count.of(gpus)))
                .withCoresPerHost(cores)
                .withMemoryMbPerHost(size.memoryMbFor(cores, gpus));
    }

    private int smallestShare(int gpus) {
        return suitable().stream()
                .filter(host -> host.gpus().size() >= gpus)
                .mapToInt(host -> gpus * (host.cores() / host.gpus().size()))
                .min()
                .orElse(0);
    }

    private static Filter atLeast(String property, long amount) {
        return amount == 0
                ? Filter.ALWAYS
                : new Filter.Comparison(new Term.Name(property), Filter.Operator.AT_LEAST, Term.Numeral.of(amount));
    }
}
