package dev.oarlock.server.admin;

import dev.oarlock.core.policy.Policies;
import dev.oarlock.server.accounting.Accounting;
import dev.oarlock.server.admission.Memberships;
import dev.oarlock.server.controller.Controller;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** What only an administrator may change. Whatever is wrong is refused at once, and each change leaves an audit row. */
public final class Administration {
    private final AuditedChanges changes;
    private final Policies policies;
    private final Accounting accounting;
    private final Memberships memberships;

    /** The caller has checked that this user is an administrator. */
    public Administration(
            Controller controller,
            Policies policies,
            Accounting accounting,
            Memberships memberships,
            String administrator) {
        this.accounting = accounting;
        this.memberships = memberships;
        this.changes = new AuditedChanges(controller, administrator);
        this.policies = policies;
    }

    public NodeSettings nodes() {
        return new NodeSettings(changes);
    }

    public SiteFiles site() {
        return new SiteFiles(changes, policies, accounting, memberships);
    }

    public SiteNames names() {
        return new SiteNames(changes);
    }

    public Queues queues() {
        return new Queues(changes, policies);
    }

    public Quotas quotas() {
        return new Quotas(changes, memberships);
    }

    public AdmissionRules admission() {
        return new AdmissionRules(changes);
    }

    public MaintenanceWindows maintenance() {
        return new MaintenanceWindows(changes);
    }

    public List<Strays.Stray> strays() {
        return Strays.of(changes.controller().committed().state().nodes());
    }

    /** Those of these jobs, or all for an empty list. */
    public CompletableFuture<List<Strays.Stray>> endStrays(List<Long> jobs) {
        return changes.controller().decide(tx -> Strays.end(tx, changes.administrator(), jobs));
    }
}
