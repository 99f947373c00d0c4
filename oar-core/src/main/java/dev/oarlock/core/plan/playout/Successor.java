package dev.oarlock.core.plan.playout;

import dev.oarlock.core.cluster.Node;
import dev.oarlock.core.plan.cycle.PolicyDriver;
import dev.oarlock.core.plan.result.Cycle;
import dev.oarlock.core.plan.result.Start;
import dev.oarlock.core.workload.Hints;
import dev.oarlock.core.workload.Job;
import dev.oarlock.core.workload.Running;
import dev.oarlock.core.workload.Snapshot;
import dev.oarlock.core.workload.Workload;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * A waiting job that is expected to take the place of a running one. It is found by playing the likely ends through the
 * cycle itself, so it follows the queue's policy and the data, and nothing is set aside for it.
 *
 * @param soonest when its inputs should be there
 */
public record Successor(Job job, List<Node> nodes, long soonest) {
    private static final int MOST_ENDS_PLAYED = 256;

    public static List<Successor> of(PolicyDriver driver, Snapshot snapshot, long now) {
        if (snapshot.backlog().isEmpty()) {
            return List.of();
        }
        Hints hints = snapshot.hints();
        Map<Long, List<Running>> ends = new TreeMap<>();
        snapshot.holdings()
                .jobs()
                .forEach(running -> ends.computeIfAbsent(hints.likelyEnd(running, now), time -> new ArrayList<>())
                        .add(running));
        Workload workload = new Workload(snapshot);
        List<Successor> successors = new ArrayList<>();
        for (Running ending : ends.values().stream()
                .flatMap(List::stream)
                .limit(MOST_ENDS_PLAYED)
                .toList()) {
            long time = hints.likelyEnd(ending, now);
            workload.end(ending, time);
            Cycle cycle = driver.cycle(workload.snapshot(), time);
            cycle.waits().forEach(wait -> workload.setCaches(workload.caches().waiting(wait.job(), time)));
            for (Start start : cycle.starts()) {
                workload.put(start.running(time));
                if (!start.job().inputs().isEmpty()) {
                    // Other pairings mostly turn out wrong, so they are not fetched for long before.
                    boolean sure = successors.isEmpty() || isSameWork(ending.job(), start.job());
                    successors.add(new Successor(
                            start.job(),
                            snapshot.cluster().nodesOf(start.allocation()),
                            sure ? hints.soonestEnd(ending) : time));
                }
            }
        }
        return successors;
    }

    private static boolean isSameWork(Job one, Job other) {
        return one.user().equals(other.user()) && one.alternatives().equals(other.alternatives());
    }
}
