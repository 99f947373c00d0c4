package dev.oarlock.server.view;

import dev.oarlock.core.agent.RunSpec;
import dev.oarlock.core.filter.Filter;
import dev.oarlock.core.filter.Vocabulary;
import dev.oarlock.server.state.NodeStatus;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One core, which is what OAR calls a resource.
 *
 * @param jobs those that hold it: several, if they share time or lie in a container
 */
public record Resource(NodeView node, RunSpec.BoundCore core, List<Long> jobs) {

    /** What {@code --sql} selects: a condition on the keys of {@link #columns}. */
    public static Predicate<Resource> where(String condition, ClusterView cluster, Consumer<String> notices) {
        Map<String, Vocabulary.Type> columns =
                new HashMap<>(cluster.vocabulary().properties());
        Stream.of("resource_id", "state_num", "available_upto", "cpuset", "cpu", "core")
                .forEach(name -> columns.put(name, Vocabulary.Type.NUMBER));
        Stream.of("network_address", "type", "state", "reason", "jobs", "besteffort", "deploy", "drain", "gpu")
                .forEach(name -> columns.putIfAbsent(name, Vocabulary.Type.TEXT));
        Filter filter = Vocabulary.ofColumns(columns, cluster.aliases()).bind(Filter.parse(condition), notices);
        return resource -> {
            Map<String, Object> values = resource.columns();
            return filter.matches(name -> Objects.toString(values.get(name), null));
        };
    }

    public long id() {
        return core.resourceId();
    }

    /** Everything that is known of it, under OAR's keys and then the site's. Whole numbers are numbers. */
    public Map<String, Object> columns() {
        NodeStatus status = node.row().status();
        Map<String, Object> columns = new LinkedHashMap<>();
        columns.put("resource_id", id());
        columns.put("network_address", node.name());
        columns.put("type", "default");
        columns.put("state", status.state());
        columns.put("state_num", List.of("Alive", "Absent", "Suspected", "Dead").indexOf(status.state()) + 1);
        columns.put("next_state", "UnChanged");
        columns.put("finaud_decision", "NO");
        columns.put("next_finaud_decision", "NO");
        columns.put("suspended_jobs", "NO");
        columns.put("scheduler_priority", 0);
        columns.put("expiry_date", 0);
        columns.put("last_job_date", 0);
        columns.put("available_upto", status.mode() == NodeStatus.Mode.ALIVE ? Integer.MAX_VALUE : 0);
        columns.put("last_available_upto", 0);
        columns.put("reason", status.reason());
        columns.put("unenforced", String.join(", ", node.unenforced()));
        columns.putAll(properties());
        if (!jobs.isEmpty()) {
            columns.put("jobs", jobsText());
        }
        return columns;
    }

    public SortedMap<String, Object> properties() {
        SortedMap<String, Object> properties = new TreeMap<>(Map.of(
                "besteffort",
                "YES",
                "deploy",
                "NO",
                "desktop_computing",
                "NO",
                "drain",
                node.row().status().drained() ? "YES" : "NO",
                "gpu",
                node.hardware().gpus().isEmpty() ? "NO" : "YES",
                "cpuset",
                Integer.toString(core.number()),
                "cpu",
                core.cpuId(),
                "core",
                id()));
        node.properties().forEach((name, value) -> properties.put(name, typed(name, value)));
        return properties;
    }

    public String jobsText() {
        return jobs.stream().map(String::valueOf).collect(Collectors.joining(", "));
    }

    private static Object typed(String name, String value) {
        boolean whole = !name.equals("host")
                && !value.isEmpty()
                && value.length() < 16
                && value.chars().allMatch(digit -> digit >= '0' && digit <= '9');
        return whole && (value.length() == 1 || value.charAt(0) != '0') ? Long.valueOf(value) : value;
    }
}
