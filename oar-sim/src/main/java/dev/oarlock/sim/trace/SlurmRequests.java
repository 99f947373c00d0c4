package dev.oarlock.sim.trace;

import dev.oarlock.core.cluster.Hardware;
import dev.oarlock.core.filter.Filter;
import dev.oarlock.core.request.Count;
import dev.oarlock.core.request.Group;
import dev.oarlock.core.request.Memory;
import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.text.Table;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns what a Slurm job was given into a request. Slurm records totals, which are spread evenly over the job's nodes. */
final class SlurmRequests {
    static final String PARTITION = "partition";

    /** Those that are modelled as they are, and those that only keep account of others. */
    private static final Set<String> PLAIN = Set.of("cpu", "mem", "node", "billing", "energy");

    private static final String GPU = "gres/gpu";
    private static final Pattern ZERO = Pattern.compile("[0.]*[kmgt]?");
    private static final Pattern COUNT = Pattern.compile("(\\d{1,9}(?:\\.\\d{1,3})?)([km])?");
    private static final Pattern OLD_ITEM = Pattern.compile("(?:gres[/:])?(.+?)(?:[:=](\\d+[kmgt]?))?");

    /** The nodes on which a job may have had its part of a GPU. An empty type or partition is any. */
    private record SharingNodes(GpuSharing sharing, String type, String partition) {}

    /** What a job takes of GPUs on each node, and the generic resource that says so. */
    private record GpuDemand(String resource, Count count, Filter nodes) {}

    private final List<Hardware> cluster;
    private final Map<SharingNodes, List<Long>> unitsPerGpu = new HashMap<>();
    private final Map<GpuSharing, Filter> sharingNodes = new EnumMap<>(GpuSharing.class);
    private final TraceBuilder builder;
    private final Set<String> models = new TreeSet<>();
    private final Set<String> partitionLists = new TreeSet<>();
    private final Map<Group, Group> known = new HashMap<>();

    SlurmRequests(List<Hardware> nodes, TraceBuilder builder) {
        this.cluster = nodes;
        this.builder = builder;
        for (Hardware node : nodes) {
            node.gpus().forEach(gpu -> models.add(gpu.model()));
            Optional.ofNullable(node.properties().get(PARTITION)).ifPresent(partitionLists::add);
        }
    }

    /** Empty if the row shows no processors. */
    Optional<Group> of(Table.Row row) {
        Map<String, String> asked = resources(row.text("reqtres"));
        Map<String, String> given = resources(row.text("alloctres"));
        String column = given.isEmpty() ? "ReqTRES" : "AllocTRES";
        Map<String, String> had = new LinkedHashMap<>(given.isEmpty() ? asked : given);
        oldList("gres/", row.text(row.text("allocgres").isEmpty() ? "reqgres" : "allocgres"))
                .forEach(had::putIfAbsent);
        oldList("license/", row.text("licenses")).forEach(had::putIfAbsent);
        long cores = total(row, column, had.get("cpu"), "AllocCPUS", "NCPUS", "ReqCPUS");
        long nodes = Math.max(1, total(row, column, had.get("node"), "AllocNodes", "NNodes", "ReqNodes"));
        if (cores == 0) {
            return Optional.empty();
        }
        long whole = amount(row, column, had, GPU);
        if (cores % nodes != 0 || whole % nodes != 0) {
            builder.adjust("uneven over its nodes, and rounded up to the same on each");
        }
        GpuDemand gpus = whole > 0
                ? new GpuDemand(GPU, Count.of((int) each(whole, nodes)), Filter.ALWAYS)
                : shared(row, column, had, nodes);
        leaveOut(asked, had, gpus == null ? GPU : gpus.resource);
        Group group = RequestGroups.onHosts(
                        (int) nodes,
                        (int) each(cores, nodes),
                        Math.min(Integer.MAX_VALUE, each(memory(row, column, had.get("mem"), cores, nodes), nodes)),
                        gpus == null ? null : gpus.count)
                .where(gpus == null ? Filter.ALWAYS : model(type(asked, gpus.resource)))
                .where(gpus == null ? Filter.ALWAYS : gpus.nodes)
                .where(partition(row.text(PARTITION)));
        return Optional.of(known.computeIfAbsent(group, same -> same));
    }

    /** Null if the job has no part of a GPU, or no node says how large a part that is. */
    private @Nullable GpuDemand shared(Table.Row row, String column, Map<String, String> had, long nodes) {
        for (GpuSharing sharing : GpuSharing.values()) {
            String resource = "gres/" + sharing.gres();
            long units = each(amount(row, column, had, resource), nodes);
            List<Long> perGpu = units == 0
                    ? List.of()
                    : unitsPerGpu.computeIfAbsent(
                            new SharingNodes(sharing, type(had, resource), row.text(PARTITION)), this::unitsPerGpu);
            if (!perGpu.isEmpty()) {
                builder.adjust(resource + " replayed as a share of a GPU"
                        + (perGpu.size() > 1 ? ", at the largest of the sizes that it has on different GPUs" : ""));
                long fewest = perGpu.get(0);
                // Rounded down, so that three thirds fit on one GPU.
                Count count = units < fewest
                        ? Count.share((int) Math.max(1, units * Count.WHOLE_GPU / fewest))
                        : Count.of((int) each(units, fewest));
                return new GpuDemand(resource, count, sharingNodes.computeIfAbsent(sharing, this::sharingNodes));
            }
        }
        return null;
    }

    /** In rising order. A partition or a type that no sharing node has does not narrow them down. */
    private List<Long> unitsPerGpu(SharingNodes place) {
        List<String> types = modelsOf(place.type);
        List<Hardware> nodes = cluster.stream()
                .filter(node -> !place.sharing.unitsPerGpu(node).isEmpty())
                .toList();
        nodes = narrowed(nodes, node -> isIn(node.properties().getOrDefault(PARTITION, ""), place.partition));
        nodes = narrowed(nodes, node -> node.gpus().stream().anyMatch(gpu -> types.contains(gpu.model())));
        return nodes.stream()
                .flatMap(node -> place.sharing.unitsPerGpu(node).stream())
                .distinct()
                .sorted()
                .toList();
    }

    private static List<Hardware> narrowed(List<Hardware> nodes, Predicate<Hardware> wanted) {
        return nodes.stream().anyMatch(wanted) ? nodes.stream().filter(wanted).toList() : nodes;
    }

    private Filter sharingNodes(GpuSharing sharing) {
        List<String> values = cluster.stream()
                .filter(node -> !node.gpus().isEmpty())
                .map(node -> node.properties().getOrDefault(sharing.property(), ""))
                .toList();
        return values.contains("")
                ? RequestGroups.oneOf(
                        sharing.property(),
                        values.stream().filter(value -> !value.isEmpty()).toList())
                : Filter.ALWAYS;
    }

    /** Counts each resource of the job that its request will lack. */
    private void leaveOut(Map<String, String> asked, Map<String, String> had, String modelled) {
        Stream.concat(asked.entrySet().stream(), had.entrySet().stream())
                .filter(resource -> !PLAIN.contains(resource.getKey())
                        && !ZERO.matcher(resource.getValue()).matches())
                .map(resource -> resource.getKey().split(":", 2)[0])
                .filter(name -> !name.equals(modelled))
                .distinct()
                .forEach(builder::leaveOut);
    }

    private static long each(long total, long nodes) {
        return (total + nodes - 1) / nodes;
    }

    /** Reads {@code cpu=8,mem=32G,node=1,gres/gpu=2,gres/gpu:a100=2}. */
    private static Map<String, String> resources(String text) {
        Map<String, String> resources = new LinkedHashMap<>();
        for (String part : text.toLowerCase(Locale.ROOT).split(",", -1)) {
            int equals = part.indexOf('=');
            if (equals > 0) {
                String name = part.substring(0, equals).strip();
                resources.put(
                        name.equals("gpu") || name.startsWith("gpu:") ? "gres/" + name : name,
                        part.substring(equals + 1).strip());
            }
        }
        return resources;
    }

    /** Reads {@code gpu:a100:2,mic}, as the columns that are older than TRES have it. No count means one. */
    private static Map<String, String> oldList(String prefix, String text) {
        Map<String, String> resources = new LinkedHashMap<>();
        for (String part : text.toLowerCase(Locale.ROOT).split(",", -1)) {
            Matcher item = OLD_ITEM.matcher(part.strip());
            if (item.matches() && !item.group(1).equals("(null)")) {
                resources.put(prefix + item.group(1), Objects.requireNonNullElse(item.group(2), "1"));
            }
        }
        return resources;
    }

    private static long total(Table.Row row, String column, @Nullable String listed, String... otherColumns) {
        if (listed != null) {
            return count(row, column, listed);
        }
        for (String other : otherColumns) {
            String text = row.text(other.toLowerCase(Locale.ROOT));
            if (!text.isEmpty()) {
                return count(row, other, text);
            }
        }
        return 0;
    }

    /** Slurm shortens 2048 to 2K. */
    private static long count(Table.Row row, String column, String text) {
        Matcher count = COUNT.matcher(text.toLowerCase(Locale.ROOT));
        if (!count.matches() || (count.group(2) == null && !count.group(1).matches("\\d+(\\.00?)?"))) {
            throw row.refusal(column + " has " + Excerpt.of(text) + " for a count; give a whole number");
        }
        int unit = count.group(2) == null ? 1 : count.group(2).equals("k") ? 1 << 10 : 1 << 20;
        return Math.min(Integer.MAX_VALUE, Math.round(Double.parseDouble(count.group(1)) * unit));
    }

    /** Of a generic resource. Typed ones are also in the plain count, where the site records both. */
    private static long amount(Table.Row row, String column, Map<String, String> had, String name) {
        long plain = 0;
        long typed = 0;
        for (Map.Entry<String, String> resource : had.entrySet()) {
            if (resource.getKey().equals(name)) {
                plain = count(row, column, resource.getValue());
            } else if (resource.getKey().startsWith(name + ":")) {
                typed += count(row, column, resource.getValue());
            }
        }
        return Math.min(Integer.MAX_VALUE, Math.max(plain, typed));
    }

    /** The total in MB, or 0 if it is not known. Old versions end ReqMem in n for each node, or c for each core. */
    private static long memory(Table.Row row, String column, @Nullable String listed, long cores, long nodes) {
        String text = listed != null ? listed : row.text("reqmem").toLowerCase(Locale.ROOT);
        long times = text.endsWith("c") ? cores : text.endsWith("n") ? nodes : 1;
        String amount = text.replaceFirst("[cn?]$", "");
        try {
            return ZERO.matcher(amount).matches() ? 0 : Memory.parseMb(amount) * times;
        } catch (Refusal refusal) {
            throw row.refusal((listed != null ? column : "ReqMem") + ": " + refusal.getMessage());
        }
    }

    /** The {@code a100} of {@code gres/gpu:a100}, or empty. */
    private static String type(Map<String, String> resources, String name) {
        return resources.keySet().stream()
                .filter(key -> key.startsWith(name + ":"))
                .map(key -> key.substring(name.length() + 1))
                .findFirst()
                .orElse("");
    }

    /** Only a type that was asked for binds the job. The type that it happened to get does not. */
    private Filter model(String askedType) {
        List<String> suitable = modelsOf(askedType);
        if (suitable.isEmpty() && !askedType.isEmpty()) {
            builder.adjust("asked for a type of GPU that no node has, and may use any");
        }
        return suitable.isEmpty() ? Filter.ALWAYS : RequestGroups.oneOf("gpu_model", suitable);
    }

    private List<String> modelsOf(String type) {
        if (type.isEmpty()) {
            return List.of();
        }
        Pattern word = Pattern.compile("(?i)(?<![a-z0-9])" + Pattern.quote(type) + "(?![a-z0-9])");
        List<String> same = models.stream().filter(type::equalsIgnoreCase).toList();
        return same.isEmpty() ? models.stream().filter(word.asPredicate()).toList() : same;
    }

    private static boolean isIn(String partitionList, String name) {
        return Arrays.stream(partitionList.split("[,\\s]+")).anyMatch(name::equalsIgnoreCase);
    }

    private Filter partition(String name) {
        if (partitionLists.isEmpty() || name.isEmpty()) {
            return Filter.ALWAYS;
        }
        List<String> suitable =
                partitionLists.stream().filter(list -> isIn(list, name)).toList();
        if (suitable.isEmpty()) {
            builder.adjust("in a partition that no node is in, and may use any node");
        }
        return suitable.isEmpty() || suitable.size() == partitionLists.size()
                ? Filter.ALWAYS
                : RequestGroups.oneOf(PARTITION, suitable);
    }
}
