package dev.oarlock.server.state;

import dev.oarlock.core.cluster.Hardware;
import dev.oarlock.core.cluster.Node;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * A node, as its agent last described it and the administrator set it.
 *
 * @param virtual whether the hardware was declared and not found
 * @param unenforced the limits that a job here can overstep
 * @param properties set by the administrator. They override the hardware's own
 */
@RecordBuilder
public record NodeRow(
        int id,
        Hardware hardware,
        boolean virtual,
        List<String> unenforced,
        Map<String, String> properties,
        NodeStatus status)
        implements NodeRowBuilder.With {
    private static final List<String> BUILT_IN =
            List.of("host", "core_count", "memnode", "memcore", "gpu_count", "gpu_model", "gpu_mem");

    public NodeRow {
        unenforced = List.copyOf(unenforced);
        properties = Collections.unmodifiableMap(new TreeMap<>(properties));
    }

    public String name() {
        return hardware.name();
    }

    public Node planned(long wakeSeconds) {
        return new Node(id, hardware, properties, status.availability(), wakeSeconds);
    }

    /** Every property that filters see, the built-in ones included. */
    public SortedMap<String, String> allProperties() {
        SortedMap<String, String> all = new TreeMap<>(hardware.properties());
        Node node = planned(0);
        for (String name : BUILT_IN) {
            String value = node.property(name);
            if (value != null) {
                all.put(name, value);
            }
        }
        all.putAll(properties);
        return all;
    }
}
