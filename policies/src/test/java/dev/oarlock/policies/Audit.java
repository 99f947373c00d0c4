package dev.oarlock.policies;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oarlock.core.cluster.Allocation;
import dev.oarlock.core.cluster.Cluster;
import dev.oarlock.core.workload.Job;
import dev.oarlock.core.workload.Snapshot;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The rules, said again as naively as can be, over a list of intervals. */
final class Audit {
    private Audit() {}

    record Use(Job job, long start, long end, Allocation allocation) {
        boolean covers(long time) {
            return start <= time && time < end;
        }
    }

    static List<Use> running(Snapshot snapshot, long now) {
        return snapshot.holdings().jobs().stream()
                .map(job -> new Use(job.job(), now, job.endAsOf(now), job.allocation()))
                .collect(Collectors.toCollection(ArrayList::new));
    }

    /** For each pool, what the jobs directly within a parent hold at a time. */
    static Map<Integer, Long> held(List<Use> uses, long parent, long time) {
        Map<Object, Map<Integer, Long>> groups = new HashMap<>();
        for (Use use : uses) {
            if (use.covers(time) && use.allocation.parent() == parent) {
                String timesharing =
                        use.job.bestEffort() ? "" : use.job.sharing().timesharing();
                Map<Integer, Long> group = groups.computeIfAbsent(
                        timesharing.isEmpty() ? use.job.id() : timesharing, key -> new HashMap<>());
                use.allocation.parts().forEach(part -> group.merge(part.pool(), part.amount(), Math::max));
            }
        }
        Map<Integer, Long> held = new HashMap<>();
        groups.values().forEach(group -> group.forEach((pool, amount) -> held.merge(pool, amount, Long::sum)));
        return held;
    }

    static void assertNothingOverbooked(Cluster cluster, List<Use> uses, long time) {
        held(uses, 0, time)
                .forEach((pool, amount) -> assertThat(amount)
                        .as("pool %d at %d", pool, time)
                        .isLessThanOrEqualTo(cluster.pool(pool).orElseThrow().capacity()));
        for (Use parent : uses) {
            if (parent.job.sharing().offers()) {
                Map<Integer, Long> offered = new HashMap<>();
                parent.allocation.parts().forEach(part -> offered.put(part.pool(), part.amount()));
                held(uses, parent.job.id(), time)
                        .forEach((pool, amount) -> assertThat(amount)
                                .as("pool %d within job %d", pool, parent.job.id())
                                .isLessThanOrEqualTo(offered.getOrDefault(pool, 0L)));
            }
        }
    }
}
