package dev.oarlock.agent.hardware;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds the physical GPUs that {@code nvidia-smi} shows now, with their MIG instances and links. */
final class GpuCardFinder {
    private static final Logger LOG = LoggerFactory.getLogger(GpuCardFinder.class);
    static final List<String> FIELDS = List.of("index", "pci.bus_id", "memory.total", "mig.mode.current", "name");
    private static final Pattern BUS = Pattern.compile("0{0,4}(\\p{XDigit}{4,8}:\\p{XDigit}{2}:\\p{XDigit}{2}\\.\\d)");

    private GpuCardFinder() {}

    /** The known cards are those that the agent found the time before. */
    static List<GpuCard> find(NvidiaSmi smi, DriverFiles files, List<GpuCard> known) {
        List<String> buses = files.buses();
        NvidiaSmi.SmiAnswer table = smi.cards(FIELDS, buses);
        if (table.failure().isPresent() && !buses.isEmpty()) {
            LOG.warn("Not every GPU answers. {}", table.failure().get());
        }
        List<List<String>> rows = table.rows().stream()
                .filter(row -> row.get(1).matches("\\d{1,4}") && !row.contains("[GPU is lost]"))
                .toList();
        GpuTopology topology =
                new GpuTopology(rows.size() > 1 ? smi.call("topo", "-m").output() : "");
        List<GpuCard> cards = new ArrayList<>();
        for (List<String> row : rows) {
            String uuid = row.get(0);
            // nvidia-smi writes eight digits of domain and capitals, the kernel four and small letters. A Jetson has no
            // address.
            Matcher address = BUS.matcher(row.get(2));
            String bus = address.matches() ? address.group(1).toLowerCase(Locale.ROOT) : "";
            String model = row.get(5).startsWith("[") ? "unknown" : row.get(5);
            GpuDevice whole =
                    new GpuDevice(uuid, uuid, bus, model, memoryMb(row.get(3), files.kernel()), files.ofCard(bus));
            List<GpuDevice> devices =
                    row.get(4).equals("Enabled") ? instances(whole, smi, files, known) : List.of(whole);
            cards.add(new GpuCard(uuid, bus, devices, links(row, rows, topology)));
        }
        return cards;
    }

    /** A GPU that shares the host's memory, as in a DGX Spark, has no figure of its own. */
    private static long memoryMb(String total, KernelFiles kernel) {
        return total.equals(NvidiaSmi.NOT_AVAILABLE) || total.equals("[Not Supported]")
                ? kernel.memoryMb("MemTotal").orElse(0L) / 1024 * 1024
                : (long) NvidiaSmi.number(total).orElse(0);
    }

    /**
     * Instances are made anew after each boot, which can take minutes. Until then the card stands as it was known, or else
     * whole, and the health check drains it. So jobs that wait for it are not refused.
     */
    private static List<GpuDevice> instances(GpuDevice whole, NvidiaSmi smi, DriverFiles files, List<GpuCard> known) {
        try {
            List<GpuDevice> found = MigInstances.of(whole, smi, files);
            if (!found.isEmpty()) {
                return found;
            }
        } catch (IOException e) {
            LOG.warn("The MIG instances of {} cannot be listed: {}", whole.uuid(), e.getMessage());
        }
        return known.stream()
                .filter(card -> card.uuid().equals(whole.uuid()))
                .map(GpuCard::devices)
                .filter(devices -> !devices.isEmpty()
                        && devices.stream()
                                .allMatch(device ->
                                        device.isMig() && device.files().containsAll(whole.files())))
                .findFirst()
                .orElse(List.of(whole));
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
