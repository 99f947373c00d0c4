package dev.oarlock.server.view;

import dev.oarlock.core.filter.Vocabulary;
import dev.oarlock.core.site.Access;
import dev.oarlock.core.site.Members;
import dev.oarlock.core.workload.Maintenance;
import dev.oarlock.core.workload.Quota;
import dev.oarlock.core.workload.ShareWeights;
import dev.oarlock.server.identity.Caller;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.state.MaintenanceRow;
import dev.oarlock.server.state.NodeRow;
import dev.oarlock.server.state.Nodes;
import dev.oarlock.server.state.State;
import dev.oarlock.server.usage.Utilisation;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The nodes, queues and site rules as of one commit. It is cheap to make, and is for one command or request. */
public final class ClusterView {
    /** A maintenance window. With no nodes, it covers all. */
    public record MaintenanceWindow(long id, long start, long end, String reason, List<String> nodes) {}

    private final State state;
    private final Supplier<Vocabulary> vocabulary;
    private final Utilisation utilisation;
    private final Map<Integer, NodeView> views = new HashMap<>();

    public ClusterView(State state, Supplier<Vocabulary> vocabulary, Utilisation utilisation) {
        this.state = state;
        this.vocabulary = vocabulary;
        this.utilisation = utilisation;
    }

    /** A node has only one view here, so that views can be compared. */
    private NodeView view(NodeRow node) {
        return views.computeIfAbsent(node.id(), id -> new NodeView(node, state, utilisation));
    }

    /** In the order in which they joined. */
    public List<NodeView> nodes() {
        return state.nodes().all().stream().map(this::view).toList();
    }

    /** By a name as people type it: in any letter case, and with or without its domain. */
    public Optional<NodeView> node(String typed) {
        return state.nodes().called(typed).map(this::view);
    }

    /** Refuses an unknown name, and names the nearest. */
    public NodeView requireNode(String typed) {
        return view(state.nodes().require(typed));
    }

    /** The node that has this core, or had it before it was removed. */
    public Optional<NodeView> nodeWithResource(long id) {
        return state.nodes().withResource(id).map(this::view);
    }

    public Stream<Resource> resources() {
        return nodes().stream().flatMap(NodeView::resources);
    }

    /** The names that requests and filters may use. */
    public Vocabulary vocabulary() {
        return vocabulary.get();
    }

    public Map<String, String> aliases() {
        return state.rules().aliases();
    }

    /** The size of each pool of licence tokens. */
    public List<Map.Entry<String, Long>> tokenPools() {
        return state.nodes().poolsOf(Nodes.TOKEN_HOLDER).stream()
                .map(pool -> Map.entry(pool.name(), pool.capacity()))
                .toList();
    }

    public List<Quota> quotas() {
        return state.rules().quotas();
    }

    /** Those that hold at a time. */
    public ShareWeights weights(long time, ZoneId zone) {
        return state.rules()
                .entitlements()
                .withTimeZone(zone.getId())
                .boosted(state.rules().weights(), time);
    }

    public Access access() {
        return state.rules().access();
    }

    /** In the order in which they act. */
    public List<AdmissionRuleView> admissionRules() {
        return state.rules().admission().stream().map(AdmissionRuleView::of).toList();
    }

    public AdmissionRuleView requireAdmissionRule(long id) {
        return AdmissionRuleView.of(state.rules().admissionRule(id));
    }

    public List<RecurrenceView> recurrences(Caller reader) {
        return state.rules().recurrences().stream()
                .map(row -> RecurrenceView.of(row, reader))
                .toList();
    }

    /** Some may be over. */
    public List<MaintenanceWindow> maintenance() {
        return state.rules().maintenance().stream().map(this::window).toList();
    }

    private MaintenanceWindow window(MaintenanceRow row) {
        Maintenance window = row.window();
        List<String> nodes =
                window.nodes().stream().map(id -> state.nodes().node(id).name()).toList();
        return new MaintenanceWindow(window.id(), window.start(), window.end(), row.reason(), nodes);
    }

    /** By name. Counting their jobs costs O(jobs). */
    public List<QueueView> queues() {
        Map<String, Integer> running = new HashMap<>();
        Map<String, Integer> waiting = new HashMap<>();
        for (JobRecord job : state.jobs().all()) {
            (job.state().holdsResources() ? running : waiting)
                    .merge(job.demand().queue(), 1, Integer::sum);
        }
        return state.rules().queues().stream()
                .map(queue -> new QueueView(
                        queue.name(),
                        queue.priority(),
                        queue.policy(),
                        queue.placement(),
                        queue.maxWalltime(),
                        state.rules().access().queues().getOrDefault(queue.name(), Members.EVERYONE),
                        queue.enabled(),
                        running.getOrDefault(queue.name(), 0),
                        waiting.getOrDefault(queue.name(), 0)))
                .toList();
    }
}
