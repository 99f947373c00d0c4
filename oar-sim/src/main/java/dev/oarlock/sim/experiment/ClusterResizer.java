package dev.oarlock.sim.experiment;

import dev.oarlock.core.cluster.Hardware;
import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.text.Spelling;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Grows or shrinks a cluster. New nodes are copies of old ones, with their properties, and come last. */
public final class ClusterResizer {
    private static final Pattern COUNTED = Pattern.compile("([1-9]\\d{0,4})(?::(.+))?");

    private final List<Hardware> original;
    private final List<Hardware> nodes;
    private final OptionalInt coresPerNode;
    private final List<String> changes = new ArrayList<>();
    private int added;

    /** With {@code coresPerNode}, the cluster is one pool of processors that stands for nodes of that size. */
    public ClusterResizer(List<Hardware> nodes, OptionalInt coresPerNode) {
        this.original = nodes;
        this.nodes = new ArrayList<>(nodes);
        this.coresPerNode = coresPerNode;
    }

    public List<Hardware> nodes() {
        return List.copyOf(nodes);
    }

    /** In a few words each. */
    public List<String> changes() {
        return List.copyOf(changes);
    }

    /** {@code N} nodes of the commonest kind, or {@code N:LIKE}, which is a node's name or a GPU model. */
    public void addNodes(String typed) {
        Matcher asked = counted(typed, "--add-nodes");
        int count = Integer.parseInt(asked.group(1));
        Hardware like = commonest(original, asked.group(2));
        if (coresPerNode.isPresent()) {
            resizePool(count);
        } else {
            IntStream.range(0, count).forEach(unused -> add(like, like.gpus().size()));
        }
        changes.add("+" + phrase(asked, "node"));
    }

    /** The same in GPUs, which come in whole nodes. A remainder makes a smaller node, with its part of the rest. */
    public void addGpus(String typed) {
        Matcher asked = counted(typed, "--add-gpus");
        List<Hardware> withGpus =
                original.stream().filter(node -> !node.gpus().isEmpty()).toList();
        if (withGpus.isEmpty()) {
            throw Refusal.malformed("the cluster has no GPU node to copy; use --add-nodes, or name another --cluster");
        }
        Hardware like = commonest(withGpus, asked.group(2));
        for (int left = Integer.parseInt(asked.group(1));
                left > 0;
                left -= like.gpus().size()) {
            add(like, Math.min(left, like.gpus().size()));
        }
        changes.add("+" + phrase(asked, "GPU"));
    }

    /** The last {@code N} or {@code N:LIKE}, or one node by its name. */
    public void removeNodes(String typed) {
        if (nodes.removeIf(node -> node.name().equalsIgnoreCase(typed))) {
            changes.add("-" + typed);
        } else {
            Matcher asked = COUNTED.matcher(typed);
            if (!asked.matches()) {
                throw Refusal.notFound("there is no node " + Excerpt.of(typed) + " to remove; "
                        + Spelling.hint(
                                typed, nodes.stream().map(Hardware::name).toList()));
            }
            remove(Integer.parseInt(asked.group(1)), commonest(original, asked.group(2)));
            changes.add("-" + phrase(asked, "node"));
        }
        if (nodes.isEmpty()) {
            throw nothingLeft();
        }
    }

    private void remove(int count, Hardware like) {
        if (coresPerNode.isPresent()) {
            resizePool(-count);
            return;
        }
        List<Hardware> alike =
                nodes.stream().filter(node -> kind(node).equals(kind(like))).toList();
        if (alike.size() < count) {
            throw Refusal.malformed("the cluster has only " + alike.size() + " nodes like " + like.name()
                    + "; remove fewer, or name the others too");
        }
        nodes.removeAll(new HashSet<>(alike.subList(alike.size() - count, alike.size())));
    }

    private void resizePool(long byNodes) {
        Hardware pool = nodes.get(0);
        long cores = Math.min(Integer.MAX_VALUE, pool.cores() + byNodes * coresPerNode.orElseThrow());
        if (cores < 1) {
            throw nothingLeft();
        }
        nodes.set(0, new Hardware(pool.name(), List.of((int) cores), 0, List.of(), Map.of()));
    }

    private static Refusal nothingLeft() {
        return Refusal.malformed("that would leave no nodes; remove fewer");
    }

    private void add(Hardware like, int gpus) {
        String name = "added" + ++added;
        double part =
                gpus == like.gpus().size() ? 1 : (double) gpus / like.gpus().size();
        nodes.add(new Hardware(
                name,
                part == 1 ? like.coresPerSocket() : List.of((int) Math.max(1, like.cores() * part)),
                (long) (like.memoryMb() * part),
                like.gpus().stream()
                        .limit(gpus)
                        .map(gpu -> new Hardware.Gpu(
                                gpu.index(),
                                name + "-" + gpu.index(),
                                gpu.model(),
                                gpu.memoryMb(),
                                part == 1 ? gpu.socket() : 0,
                                part == 1 ? gpu.links() : List.of()))
                        .toList(),
                like.properties()));
    }

    private static Matcher counted(String typed, String option) {
        Matcher asked = COUNTED.matcher(typed.strip());
        if (!asked.matches()) {
            throw Refusal.malformed(
                    option + " is " + Excerpt.of(typed)
                            + "; give a number from 1 to 99999, perhaps with a node or a GPU model to copy, as in 2:node7 or 8:A100");
        }
        return asked;
    }

    private static String phrase(Matcher asked, String noun) {
        return asked.group(1) + " " + (asked.group(2) == null ? "" : asked.group(2) + " ") + noun
                + (asked.group(1).equals("1") ? "" : "s");
    }

    /** The first node of the commonest kind among those that have this name or GPU model. */
    private static Hardware commonest(List<Hardware> nodes, @Nullable String like) {
        Map<List<Object>, List<Hardware>> kinds = nodes.stream()
                .filter(node -> like == null || names(node).anyMatch(like::equalsIgnoreCase))
                .collect(Collectors.groupingBy(ClusterResizer::kind, LinkedHashMap::new, Collectors.toList()));
        if (kinds.isEmpty()) {
            String typed = String.valueOf(like);
            throw Refusal.notFound("no node is named " + Excerpt.of(typed) + " or has that GPU model; "
                    + Spelling.hint(
                            typed,
                            nodes.stream()
                                    .flatMap(ClusterResizer::names)
                                    .distinct()
                                    .toList()));
        }
        return Collections.max(kinds.values(), Comparator.comparingInt(List::size))
                .get(0);
    }

    private static Stream<String> names(Hardware node) {
        return Stream.concat(Stream.of(node.name()), node.gpus().stream().map(Hardware.Gpu::model));
    }

    private static List<Object> kind(Hardware node) {
        return List.of(
                node.cores(),
                node.memoryMb(),
                node.gpus().stream().map(Hardware.Gpu::model).toList());
    }
}
