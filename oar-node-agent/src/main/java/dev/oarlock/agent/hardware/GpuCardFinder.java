package dev.oarlock.agent.hardware;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds the physical GPUs that {@code nvidia-smi} shows now, with their MIG instances and links. */
final class GpuCardFinder {
    private static final Logger LOG = LoggerFactory.getLogger(GpuCardFinder.class);
    private static final List<String> FIELDS =
            List.of("index", "pci.bus_id", "memory.total", "mig.mode.current", "name");
    private static final Pattern BUS = Pattern.compile("0{0,4}(\\p{XDigit}{4,8}:\\p{XDigit}{2}:\\p{XDigit}{2}\\.\\d)");

    private GpuCardFinder() {}

    static List<GpuCard> find(NvidiaSmi smi, DriverFiles files) {
        List<String> buses = files.buses();
        NvidiaSmi.SmiAnswer table = smi.cards(FIELDS, buses);
        if (table.failure().isPresent() && !buses.isEmpty()) {
            LOG.warn("Not every GPU answers. {}", table.failure().get());
        }
        List<List<String>> rows = table.rows().stream()
                .filter(row -> row.get(1).matches("\\d{1,4}")
                        && BUS.matcher(row.get(2)).matches())
                .toList();
        GpuTopology topology =
                new GpuTopology(rows.size() > 1 ? smi.call("topo", "-m").output() : "");
        List<GpuCard> cards = new ArrayList<>();
        for (List<String> row : rows) {
            String uuid = row.get(0);
            // nvidia-smi writes eight digits of domain and capitals, the kernel four and small letters.
            String bus = BUS.matcher(row.get(2)).replaceFirst("$1").toLowerCase(Locale.ROOT);
            long memoryMb = (long) NvidiaSmi.number(row.get(3)).orElse(0);
            String model = row.get(5).startsWith("[") ? "unknown" : row.get(5);
            GpuDevice whole = new GpuDevice(uuid, uuid, bus, model, memoryMb, files.ofCard(bus));
            try {
                if (!row.contains("[GPU is lost]")) {
                    List<GpuDevice> devices =
                            row.get(4).equals("Enabled") ? MigInstances.of(whole, smi, files) : List.of(whole);
                    cards.add(new GpuCard(uuid, bus, devices, links(row, rows, topology)));
                }
            } catch (IOException e) {
                LOG.warn("The MIG instances of {} cannot be listed: {}", uuid, e.getMessage());
            }
        }
        return cards;
    }

    private static Map<String, Integer> links(List<String> from, List<List<String>> rows, GpuTopology topology) {
        Map<String, Integer> links = new TreeMap<>();
        for (List<String> to : rows) {
            int link = topology.link(Integer.parseInt(from.get(1)), Integer.parseInt(to.get(1)));
            if (link > 0) {
                links.put(to.get(0), link);
            }
        }
        return links;
    }
}
