package dev.oarlock.core.workload;

import dev.oarlock.core.cluster.Cluster;
import dev.oarlock.core.persistent.HashTree;
import dev.oarlock.core.persistent.LongTree;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Everything that planning reads, at one moment. Immutable, and safe to share between threads. */
public record Snapshot(
        Site site,
        Backlog backlog,
        Holdings holdings,
        LongTree<Reservation> reservations,
        HashTree<Account, Usage> usage,
        HashTree<Balances.Key, Balances.Spent> spending,
        Hints hints) {

    public Cluster cluster() {
        return site.cluster();
    }

    /** Whether a job waits, is on hold, is reserved or runs. */
    public boolean isUnfinished(long job) {
        return backlog.job(job) != null || holdings.job(job) != null || reservations.get(job) != null;
    }

    public boolean isUnfinishedArray(long array) {
        return backlog.inArray(array) > 0
                || holdings.inArray(array) > 0
                || reservations.values().stream()
                        .anyMatch(reserved -> reserved.job().array() == array);
    }

    /** Hints are left out, since they depend on the order in which rows were read. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Snapshot that
                && site.equals(that.site)
                && backlog.equals(that.backlog)
                && holdings.equals(that.holdings)
                && reservations.equals(that.reservations)
                && usage.equals(that.usage)
                && spending.equals(that.spending);
    }

    @Override
    public int hashCode() {
        return Objects.hash(site, backlog, holdings, reservations, usage, spending);
    }
}
