package dev.oarlock.sim.trace;

import dev.oarlock.core.cluster.ClusterFile;
import dev.oarlock.core.cluster.Hardware;
import dev.oarlock.core.replay.Setup;
import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.text.Table;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** A cluster from a file: that of {@code oar up}, Alibaba's node list, the output of Slurm's sinfo, or a history. */
public final class NodeList {
    private static final Pattern ALIBABA = Pattern.compile("(?i)cpu[_ -]milli|memory[_ -]mib");
    private static final Pattern SINFO = Pattern.compile("(?i)\\bnodelist\\b");
    private static final Pattern OTHER_GRES = Pattern.compile("|n/a|(?!gpu(:|$))[\\w-]+(:[\\w.+-]+)*");
    private static final Pattern GPU_GRES = Pattern.compile("gpu(?::([\\w.+-]+))??(?::no_consume)?:(\\d{1,3})");
    private static final String SINFO_COMMAND = "sinfo --Node --format '%N|%c|%m|%G|%R'";
    private static final int MOST_CORES = 1_000_000;
    private static final int MOST_GPUS = 256;

    private NodeList() {}

    public static Setup read(Path file) {
        try (Lines lines = Lines.open(file)) {
            return read(lines);
        }
    }

    public static Setup read(Lines lines) {
        if (HistoryFile.recognises(lines.beginning())) {
            return HistoryFile.setup(lines);
        }
        List<Hardware> nodes = ALIBABA.matcher(lines.beginning()).find()
                ? alibaba(lines)
                : SINFO.matcher(lines.beginning()).find()
                        ? sinfo(lines)
                        : ClusterFile.parse(lines.name(), lines.text());
        if (nodes.isEmpty()) {
            throw Refusal.malformed(lines.name() + " has no nodes; list one on each line");
        }
        return Setup.of(nodes);
    }

    private static List<Hardware> alibaba(Lines lines) {
        Map<String, Hardware> nodes = new LinkedHashMap<>();
        Table.scan(lines.name(), lines, List.of("sn", "cpu_milli", "memory_mib", "gpu"), row -> {
            String name = name(row, "sn");
            int cores = (int) (row.whole("cpu_milli", 1000, MOST_CORES * 1000L) / 1000);
            List<String> models = Collections.nCopies((int) row.whole("gpu", 0, MOST_GPUS), row.text("model"));
            if (nodes.put(name, node(name, cores, row.whole("memory_mib", 1, Integer.MAX_VALUE), models, Map.of()))
                    != null) {
                throw row.refusal(name + " is listed twice; give each node its own name");
            }
        });
        return List.copyOf(nodes.values());
    }

    /** sinfo lists a node once for each partition that it is in. */
    private static List<Hardware> sinfo(Lines lines) {
        Map<String, Hardware> nodes = new LinkedHashMap<>();
        Table.scan(lines.name(), lines, List.of("nodelist", "cpus", "memory"), row -> {
            if (row.text("nodelist").matches(".*[\\[,].*")) {
                throw row.refusal("NODELIST names several nodes; list one on each line, with: " + SINFO_COMMAND);
            }
            String name = name(row, "nodelist");
            Hardware earlier = nodes.get(name);
            String partitions = ((earlier == null ? "" : earlier.properties().getOrDefault(SlurmRequests.PARTITION, ""))
                            + " " + row.text("partition").replace("*", ""))
                    .strip();
            nodes.put(
                    name,
                    node(
                            name,
                            (int) row.whole("cpus", 1, MOST_CORES),
                            row.whole("memory", 1, Integer.MAX_VALUE),
                            gpuModels(row),
                            partitions.isEmpty() ? Map.of() : Map.of(SlurmRequests.PARTITION, partitions)));
        });
        return List.copyOf(nodes.values());
    }

    /** One for each GPU in {@code gpu:a100:4(S:0-1),shard:16}. To skip what cannot be read would shrink the cluster. */
    private static List<String> gpuModels(Table.Row row) {
        List<String> models = new ArrayList<>();
        String withoutSockets = row.text("gres").toLowerCase(Locale.ROOT).replaceAll("\\([^()]*\\)", "");
        for (String resource : withoutSockets.split("\\s*,\\s*", -1)) {
            Matcher gpu = GPU_GRES.matcher(resource);
            if (gpu.matches()) {
                models.addAll(Collections.nCopies(
                        Integer.parseInt(gpu.group(2)), Objects.requireNonNullElse(gpu.group(1), "")));
            } else if (!OTHER_GRES.matcher(resource).matches()) {
                throw row.refusal("GRES has " + Excerpt.of(resource)
                        + "; write GPUs as gpu:COUNT or gpu:TYPE:COUNT, as they come from: " + SINFO_COMMAND);
            }
        }
        return models;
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
