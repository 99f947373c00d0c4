package dev.oarlock.server.importing;

import dev.oarlock.core.cluster.Hardware;
import dev.oarlock.server.state.Drain;
import dev.oarlock.server.state.NodeStatus;
import dev.oarlock.server.store.oar.OarRow;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The resources of one of OAR's hosts, each of which is a core.
 *
 * @param sockets the cores of each value of {@code cpu}, by id
 * @param gpus the cores that are tied to each GPU, where the site numbers its GPUs
 */
record OarHost(String name, List<OarRow> cores, List<List<OarRow>> sockets, List<List<OarRow>> gpus) {
    /** The rows are in the order of their ids. */
    static List<OarHost> of(List<OarRow> resources) {
        return groups(
                        resources.stream()
                                .filter(row -> row.text("type").equals("default"))
                                .toList(),
                        row -> row.text("network_address"))
                .stream()
                .map(cores -> new OarHost(
                        cores.get(0).text("network_address"),
                        cores,
                        groups(cores, row -> row.text("cpu")),
                        groups(
                                cores.stream()
                                        .filter(core -> !gpuOf(core).isEmpty())
                                        .toList(),
                                OarHost::gpuOf)))
                .toList();
    }

    /** Sites number their GPUs in {@code gpu}, or say YES there and number them in {@code gpudevice}. Empty for none. */
    static String gpuOf(OarRow core) {
        return core.number("gpu") > 0 ? core.text("gpu") : core.text("gpu").equals("YES") ? core.text("gpudevice") : "";
    }

    private static List<List<OarRow>> groups(List<OarRow> rows, Function<OarRow, String> key) {
        return List.copyOf(rows.stream()
                .collect(Collectors.groupingBy(key, LinkedHashMap::new, Collectors.toList()))
                .values());
    }

    /** The different values of a column on this host, but for the empty one. */
    List<String> values(String column) {
        return cores.stream()
                .map(core -> core.text(column))
                .filter(value -> !value.isEmpty())
                .distinct()
                .toList();
    }

    /** It stands until the host's agent says what is really there. */
    Hardware hardware() {
        List<Hardware.Gpu> devices = new ArrayList<>();
        for (List<OarRow> tied : gpus) {
            OarRow first = tied.get(0);
            int socket = IntStream.range(0, sockets.size())
                    .filter(at -> sockets.get(at).contains(first))
                    .findFirst()
                    .orElse(0);
            devices.add(new Hardware.Gpu(
                    devices.size(),
                    "oar-" + name + "-gpu-" + gpuOf(first),
                    first.text("gpu_model"),
                    first.number("gpu_mem"),
                    socket,
                    List.of()));
        }
        return new Hardware(
                name,
                sockets.stream().map(List::size).toList(),
                Math.max(0, cores.get(0).number("memnode")),
                devices,
                Map.of());
    }

    /** An Absent host that OAR could wake is only asleep. */
    NodeStatus status(long now) {
        NodeStatus status = NodeStatus.NEW.withSilentSince(now);
        long wakeable = cores.get(0).number("available_upto");
        if (values("state").equals(List.of("Dead"))) {
            status = status.withMode(NodeStatus.Mode.DEAD);
        } else if (values("state").equals(List.of("Absent")) && (wakeable <= now || wakeable == Integer.MAX_VALUE)) {
            status = status.withMode(NodeStatus.Mode.ABSENT);
        }
        return values("drain").contains("YES") ? status.withDrain(new Drain("it was drained in OAR", null)) : status;
    }
}
