package dev.oarlock.core.cluster;

import dev.oarlock.core.filter.Vocabulary;
import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.text.Spelling;
import dev.oarlock.core.text.Table;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Declared hardware, for virtual nodes and replays. The file is CSV with the columns
 * {@code name,cpus,cores,memory_mb,gpus,gpu_model}, and optionally {@code gpu_mem}. Any others are site properties.
 */
public final class ClusterFile {
    private static final List<String> REQUIRED = List.of("name", "cores", "memory_mb");
    private static final List<String> OPTIONAL = List.of("cpus", "gpus", "gpu_model", "gpu_mem");
    private static final int MOST_NODES = 100_000;
    private static final int MOST_CORES = 1_000_000;
    private static final int MOST_SOCKETS = 256;
    private static final int MOST_GPUS = 256;
    private static final int LONGEST_VALUE = 255;
    private static final long UNIFORM_MB_PER_CORE = 4096;
    private static final String VIRTUAL_MODEL = "virtual";

    private ClusterFile() {}

    public static List<Hardware> parse(String text) {
        return parse("the cluster file", text);
    }

    /** Reads the text of a file, which messages call {@code source}. */
    public static List<Hardware> parse(String source, String text) {
        Table table = Table.parse(source, text, REQUIRED);
        List<String> properties = siteProperties(source, table.columns());
        List<Table.Row> rows = table.rows();
        if (rows.isEmpty() || rows.size() > MOST_NODES) {
            throw Refusal.malformed(
                    source + " has " + rows.size() + " nodes; list from 1 to " + MOST_NODES + ", one a line");
        }
        Map<String, Long> lines = new HashMap<>();
        List<Hardware> nodes = new ArrayList<>();
        for (Table.Row row : rows) {
            Hardware node = node(row, properties);
            Long earlier = lines.put(node.name().toLowerCase(Locale.ROOT), row.line());
            if (earlier != null) {
                throw row.refusal(node.name() + " is already on line " + earlier + "; give each node its own name");
            }
            nodes.add(node);
        }
        return List.copyOf(nodes);
    }

    /** Nodes named node1 to nodeN, each with one socket, and 4 GB for each core. */
    public static List<Hardware> uniform(int nodes, int cores, int gpus) {
        requireRange("nodes", nodes, 1, MOST_NODES);
        requireRange("cores", cores, 1, MOST_CORES);
        requireRange("GPUs", gpus, 0, MOST_GPUS);
        return IntStream.rangeClosed(1, nodes)
                .mapToObj(number -> "node" + number)
                .map(name -> new Hardware(
                        name,
                        List.of(cores),
                        cores * UNIFORM_MB_PER_CORE,
                        gpus(name, gpus, VIRTUAL_MODEL, 0, 1),
                        Map.of()))
                .toList();
    }

    private static void requireRange(String what, int number, int least, int most) {
        if (number < least || number > most) {
            throw Refusal.malformed(
                    "the number of " + what + " must be from " + least + " to " + most + ", not " + number);
        }
    }

    private static List<String> siteProperties(String source, List<String> columns) {
        List<String> properties = new ArrayList<>(columns);
        properties.removeAll(REQUIRED);
        properties.removeAll(OPTIONAL);
        List<String> absent =
                OPTIONAL.stream().filter(name -> !columns.contains(name)).toList();
        for (String property : properties) {
            // Read as a site property, a misspelled column would leave the nodes without their GPUs, unnoticed.
            Spelling.nearest(property, absent)
                    .filter(name -> !name.equals("gpu_mem"))
                    .ifPresent(meant -> {
                        throw Refusal.malformed(source + " has a column " + Excerpt.of(property) + " but none named "
                                + meant + "; rename it, or add " + meant + " too");
                    });
            try {
                Vocabulary.checkNewName(property);
            } catch (Refusal refusal) {
                throw Refusal.malformed(source + ", header: " + refusal.getMessage());
            }
        }
        return properties;
    }

    private static Hardware node(Table.Row row, List<String> siteProperties) {
        String name = row.text("name");
        if (!name.matches("[A-Za-z0-9][\\w.-]{0,252}")) {
            throw row.refusal(Excerpt.of(name) + " is not a host name; use letters, digits, dots and hyphens");
        }
        if (name.matches("(?i)totals?|sum")) {
            throw row.refusal("this looks like a row of totals, not a node; remove it, or start it with #");
        }
        int cores = (int) row.whole("cores", 1, MOST_CORES);
        int sockets = row.text("cpus").isEmpty() ? 1 : (int) row.whole("cpus", 1, MOST_SOCKETS);
        if (sockets > cores) {
            throw row.refusal("there are more cpus than cores; cpus is the sockets, and cores the node's total");
        }
        List<Integer> coresPerSocket = IntStream.range(0, sockets)
                .mapToObj(socket -> cores / sockets + (socket < cores % sockets ? 1 : 0))
                .toList();
        if (!row.has("gpus") && !row.text("gpu_model").isEmpty()) {
            throw row.refusal("there is a gpu_model, but no column gpus; add it, with the number of each node's GPUs");
        }
        int gpus = row.text("gpus").isEmpty() ? 0 : (int) row.whole("gpus", 0, MOST_GPUS);
        long gpuMemory = row.text("gpu_mem").isEmpty() ? 0 : row.whole("gpu_mem", 0, Integer.MAX_VALUE);
        String model = row.text("gpu_model").isEmpty() ? VIRTUAL_MODEL : value(row, "gpu_model");
        Map<String, String> properties = new HashMap<>();
        for (String property : siteProperties) {
            if (!row.text(property).isEmpty()) {
                properties.put(property, value(row, property));
            }
        }
        return new Hardware(
                name,
                coresPerSocket,
                row.whole("memory_mb", 1, Integer.MAX_VALUE),
                gpus(name, gpus, model, gpuMemory, sockets),
                properties);
    }

    private static String value(Table.Row row, String column) {
        String value = row.textOrNumber(column);
        if (value.length() > LONGEST_VALUE || value.chars().anyMatch(Character::isISOControl)) {
            throw row.refusal(column + " must be one line of at most " + LONGEST_VALUE + " characters");
        }
        return value;
    }

    /** As on real boards, neighbouring GPUs share a socket. */
    private static List<Hardware.Gpu> gpus(String host, int count, String model, long memoryMb, int sockets) {
        return IntStream.range(0, count)
                .mapToObj(index -> new Hardware.Gpu(
                        index, "virtual-" + host + "-" + index, model, memoryMb, index * sockets / count, List.of()))
                .toList();
    }
}
