package dev.oarlock.sim.trace;

import dev.oarlock.core.cluster.ClusterFile;
import dev.oarlock.core.cluster.Hardware;
import dev.oarlock.core.replay.Setup;
import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.text.Table;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A cluster from a file: that of {@code oar up}, Alibaba's node list, the output of Slurm's sinfo, or a history. */
public record NodeList(Setup setup, Omissions omissions) {
    private static final Pattern OTHER_GRES = Pattern.compile("|n/a|(?!gpu(:|$))[\\w-]+(:[\\w.+-]+)*");
    private static final Pattern GPU_GRES = Pattern.compile("gpu(?::([\\w.+-]+))??(?::no_consume)?:(\\d{1,3})");
    private static final Pattern UNITS_GRES = Pattern.compile("(\\w+)(?::([\\w.+-]+))?:(\\d{1,9})(k?)");
    private static final int MOST_CORES = 1_000_000;
    private static final int MOST_GPUS = 256;

    public static NodeList of(InputLines lines) {
        if (lines.beginning().isBlank()) {
            throw Refusal.malformed(lines.name() + " is empty; list a node on each line, under a header");
        }
        if (HistoryFile.recognises(lines.beginning())) {
            return new NodeList(HistoryFile.setup(lines), Omissions.NONE);
        }
        TableHeader header = TableHeader.find(lines)
                .orElseThrow(() -> Refusal.malformed(lines.name()
                        + " has no header line that is known here. For a cluster file, "
                        + TableKind.CLUSTER_FILE.remedy()
                        + ". From Slurm, " + TableKind.SINFO.remedy()));
        if (header.kind().listsJobs()) {
            throw Refusal.malformed(
                    lines.name() + " looks like " + header.kind().description()
                            + ", which lists jobs; give it to --trace, and the nodes to --cluster");
        }
        header.check(lines);
        NodeList read = header.kind() == TableKind.SINFO
                ? sinfo(lines, header)
                : header.kind() == TableKind.ALIBABA_NODES
                        ? alibaba(lines, header)
                        : listing(
                                ClusterFile.parse(lines.name(), lines.text()),
                                Map.of(),
                                header.lacking("gpus", "no node has GPUs"));
        if (read.setup.nodes().isEmpty()) {
            throw Refusal.malformed(lines.name() + " has no nodes; list one on each line");
        }
        return read;
    }

    private static NodeList listing(
            Collection<Hardware> nodes, Map<String, List<String>> leftOutByNode, Stream<Omissions.Column> missing) {
        Map<String, Long> counts = leftOutByNode.values().stream()
                .flatMap(resources -> resources.stream().distinct())
                .collect(Collectors.groupingBy(resource -> resource, Collectors.counting()));
        return new NodeList(Setup.of(List.copyOf(nodes)), new Omissions(counts, missing.toList()));
    }

    private static NodeList alibaba(InputLines lines, TableHeader header) {
        Map<String, Hardware> nodes = new LinkedHashMap<>();
        Map<String, List<String>> leftOut = new HashMap<>();
        List<String> unknown = header.unknown();
        Table.scan(lines.name(), lines, TableKind.ALIBABA_NODES.needed(), row -> {
            String name = name(row, "sn");
            int cores = (int) (row.whole("cpu_milli", 1000, MOST_CORES * 1000L) / 1000);
            List<String> models = Collections.nCopies((int) row.whole("gpu", 0, MOST_GPUS), row.text("model"));
            if (nodes.put(name, node(name, cores, row.whole("memory_mib", 1, Integer.MAX_VALUE), models, Map.of()))
                    != null) {
                throw row.refusal(name + " is listed twice; give each node its own name");
            }
            leftOut.put(name, Omissions.withAmounts(row, unknown));
        });
        return listing(
                nodes.values(), leftOut, header.lacking("model", "a job that asks for a model of GPU fits no node"));
    }

    /** sinfo lists a node once for each partition that it is in. */
    private static NodeList sinfo(InputLines lines, TableHeader header) {
        Map<String, List<String>> leftOut = new HashMap<>();
        List<String> unknown = header.unknown();
        Map<String, Hardware> nodes = new LinkedHashMap<>();
        Table.scan(lines.name(), lines, List.of("nodelist", "cpus", "memory"), row -> {
            if (row.text("nodelist").matches(".*[\\[,].*")) {
                throw row.refusal("NODELIST names several nodes; for one on each line, " + TableKind.SINFO.remedy());
            }
            String name = name(row, "nodelist");
            Hardware earlier = nodes.get(name);
            String partitions = ((earlier == null ? "" : earlier.properties().getOrDefault(SlurmRequests.PARTITION, ""))
                            + " " + row.text("partition").replace("*", ""))
                    .strip();
            List<String> gres = List.of(row.text("gres")
                    .toLowerCase(Locale.ROOT)
                    .replaceAll("\\([^()]*\\)", "")
                    .split("\\s*,\\s*", -1));
            List<String> models = gpuModels(row, gres);
            Map<String, String> properties =
                    new HashMap<>(partitions.isEmpty() ? Map.of() : Map.of(SlurmRequests.PARTITION, partitions));
            List<String> modelled = new ArrayList<>(List.of("", "n/a", "gpu"));
            for (GpuSharing sharing : GpuSharing.values()) {
                String units = unitsPerGpu(sharing, gres, models);
                if (!units.isEmpty()) {
                    properties.put(sharing.property(), units);
                    modelled.add(sharing.gres());
                }
            }
            Stream<String> others = gres.stream()
                    .filter(resource -> !resource.endsWith(":0"))
                    .map(resource -> resource.split(":", 2)[0])
                    .filter(resource -> !modelled.contains(resource))
                    .map(resource -> "gres/" + resource);
            leftOut.put(
                    name,
                    Stream.concat(others, Omissions.withAmounts(row, unknown).stream())
                            .toList());
            int cores = (int) row.whole("cpus", 1, MOST_CORES);
            nodes.put(name, node(name, cores, row.whole("memory", 1, Integer.MAX_VALUE), models, properties));
        });
        return listing(
                nodes.values(),
                leftOut,
                Stream.concat(
                        header.lacking("GRES", "no node has GPUs"),
                        header.lacking("PARTITION", "a job may use any node")));
    }

    /** One for each GPU in {@code gpu:a100:4,shard:16}. To skip what cannot be read would shrink the cluster. */
    private static List<String> gpuModels(Table.Row row, List<String> gres) {
        List<String> models = new ArrayList<>();
        for (String resource : gres) {
            Matcher gpu = GPU_GRES.matcher(resource);
            if (gpu.matches()) {
                models.addAll(Collections.nCopies(
                        Integer.parseInt(gpu.group(2)), Objects.requireNonNullElse(gpu.group(1), "")));
            } else if (!OTHER_GRES.matcher(resource).matches()) {
                throw row.refusal("GRES has " + Excerpt.of(resource)
                        + "; write GPUs as gpu:COUNT or gpu:TYPE:COUNT, or " + TableKind.SINFO.remedy());
            }
        }
        return models;
    }

    /** Slurm spreads {@code shard:a100:16} evenly over the node's GPUs of that type. Empty if there are no such units. */
    private static String unitsPerGpu(GpuSharing sharing, List<String> gres, List<String> models) {
        Map<String, Long> byType = new HashMap<>();
        for (String resource : gres) {
            Matcher units = UNITS_GRES.matcher(resource);
            if (units.matches() && units.group(1).equals(sharing.gres())) {
                long count = Long.parseLong(units.group(3)) * (units.group(4).isEmpty() ? 1 : 1024);
                byType.merge(Objects.requireNonNullElse(units.group(2), ""), count, Long::sum);
            }
        }
        Set<Long> perGpu = new TreeSet<>();
        byType.forEach((type, count) -> {
            int gpus = !type.isEmpty() && models.contains(type) ? Collections.frequency(models, type) : models.size();
            if (gpus > 0 && count > 0) {
                perGpu.add(Math.max(1, count / gpus));
            }
        });
        return perGpu.stream().map(String::valueOf).collect(Collectors.joining(" "));
    }

    private static String name(Table.Row row, String column) {
        String name = row.text(column);
        if (!name.matches("[A-Za-z0-9][\\w.-]{0,252}") || name.matches("(?i)totals?|sum")) {
            throw row.refusal(column + " is " + Excerpt.of(name)
                    + ", which is not a node's name; remove the line, or start it with #");
        }
        return name;
    }

    private static Hardware node(
            String name, int cores, long memoryMb, List<String> models, Map<String, String> properties) {
        List<Hardware.Gpu> gpus = IntStream.range(0, models.size())
                .mapToObj(index -> new Hardware.Gpu(index, name + "-" + index, models.get(index), 0, 0, List.of()))
                .toList();
        return new Hardware(name, List.of(cores), memoryMb, gpus, properties);
    }
}
