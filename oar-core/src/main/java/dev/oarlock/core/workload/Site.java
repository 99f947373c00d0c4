package dev.oarlock.core.workload;

import dev.oarlock.core.cluster.Cluster;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The part of a snapshot that changes seldom: the cluster, its queues, quotas and maintenance windows, and the
 * settings of fair share.
 *
 * @param queues in the order in which they are planned
 * @param seed where the random numbers of policies come from
 */
@RecordBuilder
public record Site(
        Cluster cluster,
        List<Queue> queues,
        List<Quota> quotas,
        List<Maintenance> maintenance,
        FairShare fairShare,
        Entitlements entitlements,
        long seed)
        implements SiteBuilder.With {

    static final Site EMPTY =
            new Site(Cluster.EMPTY, List.of(), List.of(), List.of(), FairShare.DEFAULT, Entitlements.NONE, 0);

    public Site {
        queues = queues.stream()
                .sorted(Comparator.comparingInt(Queue::priority).reversed().thenComparing(Queue::name))
                .toList();
        quotas = quotas.stream().sorted(Comparator.comparingLong(Quota::id)).toList();
        maintenance = maintenance.stream()
                .sorted(Comparator.comparingLong(Maintenance::id))
                .toList();
    }

    public @Nullable Queue queue(String name) {
        for (int at = 0; at < queues.size(); at++) {
            if (queues.get(at).name().equals(name)) {
                return queues.get(at);
            }
        }
        return null;
    }

    public List<Quota> quotasOf(Tally.Owner owner) {
        List<String> groups = entitlements.groupsOf(owner.user());
        return quotas.stream()
                .filter(quota -> quota.scope().covers(owner, groups))
                .toList();
    }

    /** With the weights that hold at that time. */
    public FairShare fairShareAt(long time) {
        return entitlements.boosts().isEmpty()
                ? fairShare
                : fairShare.with(entitlements.boosted(fairShare.weights(), time));
    }
}
