package dev.oarlock.core.workload;

import dev.oarlock.core.cluster.Amounts;
import dev.oarlock.core.cluster.Cluster;
import dev.oarlock.core.data.Caches;
import dev.oarlock.core.persistent.HashTree;
import dev.oarlock.core.persistent.LongTree;
import java.util.List;

/**
 * The state that planning reads, fed row by row by one thread. A change costs O(log n) and a snapshot O(1). Putting a
 * job replaces whatever was known under its id.
 */
public final class Workload {
    private Site site;
    private Backlog backlog;
    private Holdings holdings;
    private LongTree<Reservation> reservations;
    private HashTree<Account, Usage> usage;
    private HashTree<Balances.Key, Balances.Spent> spending;
    private Hints hints;

    public Workload() {
        this(new Snapshot(
                Site.EMPTY,
                Backlog.EMPTY,
                new Holdings(Cluster.EMPTY),
                LongTree.empty(),
                HashTree.empty(),
                HashTree.empty(),
                Hints.NONE));
    }

    /** Carries on from a snapshot, which stays as it is. */
    public Workload(Snapshot from) {
        site = from.site();
        backlog = from.backlog();
        holdings = from.holdings();
        reservations = from.reservations();
        usage = from.usage();
        spending = from.spending();
        hints = from.hints();
    }

    public Snapshot snapshot() {
        return new Snapshot(site, backlog, holdings, reservations, usage, spending, hints);
    }

    /** A job that waits or is on hold. */
    public void put(Job job) {
        remove(job.id());
        backlog = backlog.with(job);
    }

    public void put(Running running) {
        if (holdings.job(running.id()) == null) {
            hints = hints.started(running, site.fairShare().ageing());
            for (String path : running.job().inputs()) {
                site.cluster()
                        .nodesOf(running.allocation())
                        .forEach(node -> setCaches(caches().expecting(node.id(), path)));
            }
        }
        remove(running.id());
        holdings = holdings.with(running);
    }

    public void put(Reservation reservation) {
        remove(reservation.id());
        reservations = reservations.with(reservation.id(), reservation);
    }

    /** Forgets a job that has ended, if it is known. */
    public void remove(long job) {
        backlog = backlog.without(job);
        holdings = holdings.without(job);
        reservations = reservations.without(job);
        if (caches().waitingSince().get(job) != null) {
            setCaches(caches().notWaiting(job));
        }
    }

    /** For a plan that plays the future: forgets a running job, and charges its account as the server would. */
    public void end(Running running, long now) {
        Balances.afterEnd(site, spending, running, now).forEach(this::setSpent);
        remove(running.id());
        if (!running.job().bestEffort()) {
            Account account = running.job().account();
            Amounts held = site.cluster().amountsOf(running.allocation());
            setUsage(
                    account,
                    usage(account)
                            .plus(held, running.start(), now, site.fairShare().halfLife()));
        }
    }

    /** Notes when a job ran, for predicted run times. */
    public void ran(Job job, long start, long end) {
        hints = hints.ran(job, start, end);
    }

    public Caches caches() {
        return hints.caches();
    }

    public void setCaches(Caches caches) {
        hints = hints.withCaches(caches);
    }

    public void setHints(Hints kept) {
        hints = kept;
    }

    public Usage usage(Account account) {
        return usage.getOrDefault(account, Usage.NONE);
    }

    /** What the account's ended jobs have used. Running jobs are added by planning. */
    public void setUsage(Account account, Usage decayed) {
        usage = usage.with(account, decayed);
    }

    public void setSpent(Balances.Key key, Balances.Spent spent) {
        spending = spending.with(key, spent);
    }

    /** Costs O(nodes), and O(running jobs) if pools have come or gone. */
    public void setCluster(Cluster cluster) {
        site = site.withCluster(cluster);
        holdings = holdings.on(cluster);
    }

    public void setQueues(List<Queue> queues) {
        site = site.withQueues(queues);
    }

    public void setQuotas(List<Quota> quotas) {
        site = site.withQuotas(quotas);
    }

    public void setEntitlements(Entitlements entitlements) {
        site = site.withEntitlements(entitlements);
    }

    public void setMaintenance(List<Maintenance> windows) {
        site = site.withMaintenance(windows);
    }

    public void setFairShare(FairShare settings) {
        site = site.withFairShare(settings);
    }

    public void setSeed(long seed) {
        site = site.withSeed(seed);
    }
}
