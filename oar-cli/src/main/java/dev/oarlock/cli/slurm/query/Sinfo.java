package dev.oarlock.cli.slurm.query;

import dev.oarlock.cli.slurm.SlurmTimes;
import dev.oarlock.core.cluster.Pool;
import dev.oarlock.core.slurm.HostList;
import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.view.ClusterView;
import dev.oarlock.server.view.QueueView;
import dev.oarlock.wire.relay.Session;
import java.util.Collection;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "sinfo",
        description = "List the queues and their nodes, as Slurm does. Every queue has all the nodes.",
        footer = {
            "  sinfo",
            "  sinfo -N -O NodeList,Gres:30,GresUsed:30,StateLong",
            "  sinfo -R          why nodes take no jobs"
        })
public final class Sinfo extends ClusterCommand {
    static final String DEFAULT_QUEUE = "default";

    /** The fields that sum nodes up. Nodes share a line if they agree in all the others. */
    private static final String SUMS = "NDCF";

    private static final List<Field<NodeSet>> FIELDS = List.of(
            new Field<>(
                    'P',
                    "Partition",
                    "PARTITION",
                    rows -> rows.queue().name() + (rows.queue().name().equals(DEFAULT_QUEUE) ? "*" : "")),
            new Field<>('R', "PartitionName", "PARTITION", rows -> rows.queue().name()),
            new Field<>('a', "Available", "AVAIL", rows -> rows.queue().enabled() ? "up" : "down"),
            new Field<>(
                    'l',
                    "Time",
                    "TIMELIMIT",
                    rows -> Optional.ofNullable(rows.queue().maxWalltime())
                            .map(SlurmTimes::brief)
                            .orElse("infinite")),
            new Field<>('n', "NodeHost", "HOSTNAMES", ofEach(node -> node.node().name())),
            new Field<>('c', "CPUs", "CPUS", ofEach(node -> node.node().cores())),
            new Field<>(
                    'X',
                    "Sockets",
                    "SOCKETS",
                    ofEach(node -> node.node().hardware().coresPerSocket().size())),
            new Field<>(
                    'm',
                    "Memory",
                    "MEMORY",
                    ofEach(node -> node.node().hardware().memoryMb())),
            new Field<>('e', "FreeMem", "FREE_MEM", ofEach(node -> node.node().free(Pool.Kind.MEMORY))),
            new Field<>(
                    'O',
                    "CPUsLoad",
                    "CPU_LOAD",
                    ofEach(node -> Objects.toString(node.node().busyCores(), "N/A"))),
            new Field<>('G', "Gres", "GRES", ofEach(node -> node.gpus(false))),
            new Field<>(' ', "GresUsed", "GRES_USED", ofEach(node -> node.gpus(true))),
            new Field<>('f', "Features", "AVAIL_FEATURES", ofEach(SlurmNode::features)),
            new Field<>('t', "StateCompact", "STATE", ofEach(node -> node.use().brief() + node.mark())),
            new Field<>('T', "StateLong", "STATE", ofEach(node -> node.use().word() + node.mark())),
            new Field<>('E', "Reason", "REASON", ofEach(SlurmNode::reason)),
            new Field<>(
                    'N',
                    "NodeList",
                    "NODELIST",
                    rows -> HostList.fold(rows.nodes().stream()
                            .map(node -> node.node().name())
                            .toList())),
            new Field<>('D', "Nodes", "NODES", rows -> rows.nodes().size()),
            new Field<>(
                    'C',
                    "CPUsState",
                    "CPUS(A/I/O/T)",
                    rows -> rows.shares(
                            SlurmNode::held,
                            SlurmNode::idle,
                            node -> node.node().cores())),
            new Field<>(
                    'F',
                    "NodeAIOT",
                    "NODES(A/I/O/T)",
                    rows -> rows.shares(
                            node -> Math.min(1, node.held()),
                            node -> node.use() == SlurmNode.Use.IDLE ? 1 : 0,
                            node -> 1)));

    private static final Comparator<SlurmNode> BY_NAME =
            Comparator.comparing(node -> node.node().name(), HostList.ORDER);

    private record NodeSet(QueueView queue, Collection<SlurmNode> nodes) {
        /** Allocated, idle, other and all. */
        String shares(
                ToLongFunction<SlurmNode> allocated, ToLongFunction<SlurmNode> idle, ToLongFunction<SlurmNode> all) {
            long[] sums = Stream.of(allocated, idle, all)
                    .mapToLong(part -> nodes.stream().mapToLong(part).sum())
                    .toArray();
            return sums[0] + "/" + sums[1] + "/" + (sums[2] - sums[0] - sums[1]) + "/" + sums[2];
        }
    }

    @Option(
            names = {"-p", "--partition"},
            paramLabel = "QUEUES",
            description = "Only these queues.")
    private @Nullable List<String> queues;

    @Option(
            names = {"-n", "--nodes"},
            paramLabel = "HOSTS",
            description = "Only these nodes.")
    private @Nullable String hosts;

    @Option(
            names = {"-t", "--states"},
            paramLabel = "STATES",
            description = "Only nodes that are idle, mix, alloc, drain or down.")
    private @Nullable List<String> states;

    @Option(
            names = {"-N", "--Node"},
            description = "A line for each node.")
    private boolean byNode;

    @Option(
            names = {"-s", "--summarize"},
            description = "A line for each queue.")
    private boolean summary;

    @Option(
            names = {"-l", "--long"},
            description = "Also show the hardware.")
    private boolean wide;

    @Option(
            names = {"-R", "--list-reasons"},
            description = "Only the nodes that have some trouble, with what it is.")
    private boolean reasons;

    @Option(
            names = {"-o", "--format"},
            paramLabel = "FORMAT",
            description = "Fields by letter, as in \"%N %G %T\".")
    private @Nullable String letters;

    @Option(
            names = {"-O", "--Format"},
            paramLabel = "FIELDS",
            description = "Fields by name.")
    private @Nullable String fields;

    @Option(
            names = {"-h", "--noheader"},
            description = "Leave out the header.")
    private boolean bare;

    /** No queue is hidden, no size rounded, and unlike nodes never share a line, so these ask for nothing. */
    @Option(
            names = {"-a", "--all", "-e", "--exact", "--noconvert"},
            hidden = true)
    boolean @Nullable [] asAlways;

    private static Function<NodeSet, ?> ofEach(Function<SlurmNode, ?> value) {
        return rows -> rows.nodes().stream().findFirst().<Object>map(value).orElse("n/a");
    }

    /** The default first. */
    static List<QueueView> queuesOf(ClusterView cluster) {
        return cluster.queues().stream()
                .sorted(Comparator.comparing(queue -> !queue.name().equals(DEFAULT_QUEUE)))
                .toList();
    }

    @Override
    protected CompletableFuture<Integer> executeHere(Session session) {
        ClusterView cluster = service().cluster();
        Predicate<String> wanted = among(queues);
        List<QueueView> shown = queuesOf(cluster).stream()
                .filter(queue -> wanted.test(queue.name()))
                .toList();
        List<SlurmNode> nodes = nodes(cluster);
        LineFormat<NodeSet> format = fields != null
                ? LineFormat.ofNames(fields, FIELDS)
                : LineFormat.ofLetters(letters != null ? letters : usual(session, shown, nodes), FIELDS);
        List<Field<NodeSet>> keys = format.cells().stream()
                .map(LineFormat.Cell::field)
                .filter(field -> SUMS.indexOf(field.letter()) < 0)
                .distinct()
                .toList();
        Map<List<String>, NodeSet> lines = new LinkedHashMap<>();
        for (QueueView queue : shown) {
            for (SlurmNode node : nodes) {
                NodeSet alone = new NodeSet(queue, List.of(node));
                List<String> key = Stream.concat(
                                Stream.of(byNode ? node.node().name() : ""),
                                keys.stream().map(field -> field.of(alone)))
                        .toList();
                lines.computeIfAbsent(key, unseen -> new NodeSet(queue, new LinkedHashSet<>()))
                        .nodes()
                        .add(node);
            }
        }
        Stream<NodeSet> rows = cluster.nodes().isEmpty() && !byNode
                ? shown.stream().map(queue -> new NodeSet(queue, List.of()))
                : lines.values().stream();
        return format.print(
                session,
                !bare,
                byNode
                        ? rows.sorted(Comparator.comparing(
                                row -> row.nodes().iterator().next(), BY_NAME))
                        : rows);
    }

    private List<SlurmNode> nodes(ClusterView cluster) {
        Set<String> named = hosts == null ? null : Set.copyOf(HostList.expand(hosts));
        Set<SlurmNode.Use> uses = states == null
                ? EnumSet.allOf(SlurmNode.Use.class)
                : items(states).stream().flatMap(Sinfo::uses).collect(Collectors.toSet());
        return cluster.nodes().stream()
                .filter(node -> (named == null || named.contains(node.name()))
                        && (!reasons || node.troubles().findAny().isPresent()))
                .map(SlurmNode::new)
                .filter(node -> uses.contains(node.use()))
                .sorted(BY_NAME)
                .toList();
    }

    private static Stream<SlurmNode.Use> uses(String typed) {
        String word = typed.toLowerCase(Locale.ROOT);
        List<SlurmNode.Use> meant = Stream.of(SlurmNode.Use.values())
                .filter(use -> word.equals("all")
                        || use.word().startsWith(word)
                        || use.brief().equals(word))
                .toList();
        if (meant.isEmpty()) {
            throw Refusal.malformed(
                    "there is no node state " + Excerpt.of(typed) + "; give idle, mix, alloc, drain or down");
        }
        return meant.stream();
    }

    private String usual(Session session, List<QueueView> shown, List<SlurmNode> nodes) {
        String queue = "%"
                + Math.max(
                        9,
                        shown.stream()
                                .mapToInt(one -> one.name().length() + 1)
                                .max()
                                .orElse(0)) + "P";
        String node = "%"
                + Math.max(
                        8,
                        nodes.stream()
                                .mapToInt(one -> one.node().name().length())
                                .max()
                                .orElse(0)) + "N";
        if (reasons || summary) {
            return reasons ? "%60E %N" : queue + " %.5a %.12l %.16F %N";
        }
        if (byNode) {
            return node + " %.6D " + queue + (wide ? " %.11T %.4c %.8m %30G %E" : " %6t");
        }
        return wide
                ? queue + " %.5a %.12l %.4c %.8m %30G %.6D %.11T %N"
                : session.invocation().environment().getOrDefault("SINFO_FORMAT", queue + " %.5a %.10l %.6D %.6t %N");
    }
}
