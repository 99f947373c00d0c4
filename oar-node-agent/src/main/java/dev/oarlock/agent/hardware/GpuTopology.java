package dev.oarlock.agent.hardware;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** How well each pair of cards is connected, from the matrix of {@code nvidia-smi topo -m}. */
final class GpuTopology {
    private static final Pattern UNDERLINING = Pattern.compile("\u001b\\[[0-9;]*m");
    private static final Pattern BLANKS = Pattern.compile("\\s+");
    private static final Pattern CARD = Pattern.compile("GPU\\d+");
    private static final Pattern NVLINKS = Pattern.compile("NV(\\d{1,3})");

    private final List<String> columns = new ArrayList<>();
    private final Map<String, List<String>> rows = new HashMap<>();

    /** The heading names the cards first, then the network adapters and the affinities, which are not read. */
    GpuTopology(String matrix) {
        for (String line : UNDERLINING.matcher(matrix).replaceAll("").lines().toList()) {
            List<String> cells = List.of(BLANKS.split(line.strip(), -1));
            if (!CARD.matcher(cells.get(0)).matches()) {
                continue;
            }
            if (cells.contains("X")) {
                rows.putIfAbsent(cells.get(0), cells.subList(1, cells.size()));
            } else if (columns.isEmpty()) {
                columns.addAll(cells);
            }
        }
    }

    /** Higher is better, and 0 is unknown. The cards go by {@code nvidia-smi}'s own indexes. */
    int link(int from, int to) {
        List<String> row = rows.getOrDefault("GPU" + from, List.of());
        int column = columns.indexOf("GPU" + to);
        return column < 0 || column >= row.size() ? 0 : score(row.get(column));
    }

    /** One NVLink beats the best PCIe path, and each further link counts as much again. */
    private static int score(String cell) {
        Matcher nvlinks = NVLINKS.matcher(cell);
        if (nvlinks.matches()) {
            return 10 * Integer.parseInt(nvlinks.group(1));
        }
        return switch (cell) {
            case "PIX" -> 5;
            case "PXB" -> 4;
            case "PHB" -> 3;
            case "NODE" -> 2;
            case "SYS", "SOC" -> 1;
            default -> 0;
        };
    }
}
