package dev.oarlock.server.admin;

import dev.oarlock.core.policy.Policies;
import dev.oarlock.core.site.SiteFile;
import dev.oarlock.core.site.SiteFileReader;
import dev.oarlock.core.site.SiteFileText;
import dev.oarlock.core.site.SiteRemarks;
import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.workload.Budget;
import dev.oarlock.core.workload.Entitlements;
import dev.oarlock.server.accounting.Accounting;
import dev.oarlock.server.admission.Memberships;
import dev.oarlock.server.decision.Transaction;
import dev.oarlock.server.results.GpuDay;
import dev.oarlock.server.state.State;
import dev.oarlock.wire.link.Background;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/** The whole site as one file. Its methods block, on the database and the directory service. */
public final class SiteFiles {
    private final AuditedChanges changes;
    private final Policies policies;
    private final Accounting accounting;
    private final Memberships memberships;

    /** What a file that has no mistakes would do to the site as it was when this was made. */
    public static final class Plan {
        private final String file;
        private final SiteFile present;
        private final SiteFile wanted;
        private final SiteRemarks remarks;
        private final List<SiteFileText.Change> changes;

        private Plan(
                String file,
                SiteFile present,
                SiteFile wanted,
                SiteRemarks remarks,
                List<SiteFileText.Change> changes) {
            this.file = file;
            this.present = present;
            this.wanted = wanted;
            this.remarks = remarks;
            this.changes = changes;
        }

        public List<SiteFileText.Change> changes() {
            return changes;
        }

        public List<String> warnings() {
            return remarks.warnings();
        }
    }

    SiteFiles(AuditedChanges changes, Policies policies, Accounting accounting, Memberships memberships) {
        this.changes = changes;
        this.policies = policies;
        this.accounting = accounting;
        this.memberships = memberships;
    }

    private State committed() {
        return changes.controller().committed().state();
    }

    public String export() {
        return SiteFileText.of(SiteRewrite.describe(committed()));
    }

    /** Refuses a file with mistakes, and names all of them. */
    public CompletableFuture<Plan> plan(String file, byte[] contents) {
        SiteFile present = SiteRewrite.describe(committed());
        SiteRemarks remarks = new SiteRemarks(file);
        SiteFile wanted = SiteFileReader.read(contents, present, remarks);
        return changes.controller()
                .decide(tx -> rewritten(tx, present, wanted, remarks))
                .thenApplyAsync(
                        after -> {
                            new SiteWarnings(wanted, new NameDoubts(after), remarks)
                                    .note(LocalDate.ofInstant(
                                            Instant.ofEpochSecond(
                                                    changes.controller().now()),
                                            accounting.zone()));
                            return new Plan(
                                    file,
                                    present,
                                    wanted,
                                    remarks,
                                    SiteFileText.changes(present, SiteRewrite.describe(after)));
                        },
                        Background::run);
    }

    /** On a copy of the transaction. */
    private State rewritten(Transaction tx, SiteFile present, SiteFile wanted, SiteRemarks remarks) {
        Transaction trial = new Transaction(tx.state(), tx.now(), tx.context());
        rewrite(trial, present, wanted, remarks);
        return trial.state();
    }

    private void rewrite(Transaction tx, SiteFile present, SiteFile wanted, SiteRemarks remarks) {
        if (!SiteRewrite.describe(tx.state()).equals(present)) {
            throw Refusal.conflict("someone has just changed the site; look at the differences again");
        }
        new SiteRewrite(tx, wanted, remarks, policies).run();
        remarks.refuseIfMistaken();
    }

    /** One transaction, with an audit row for each change. A new budget is charged with what its period has seen so far. */
    public CompletableFuture<Void> apply(Plan plan) {
        long now = changes.controller().now();
        long since = plan.wanted.budgets().stream()
                .flatMap(budget -> budget.periodAt(now, accounting.zone()).stream())
                .mapToLong(Budget.Period::start)
                .min()
                .orElse(Long.MAX_VALUE);
        List<GpuDay> days = accounting.gpuDays(since, Long.MAX_VALUE);
        Set<String> users = new TreeSet<>(memberships.activeUsers());
        days.forEach(day -> users.add(day.userName()));
        Map<String, List<String>> groups = memberships.ofAll(users);
        return changes.change(tx -> {
            Set<Long> old = tx.state().rules().entitlements().budgets().stream()
                    .map(Budget::id)
                    .collect(Collectors.toSet());
            rewrite(tx, plan.present, plan.wanted, plan.remarks);
            tx.put(tx.state().rules().withGroups(groups));
            Entitlements site = tx.state()
                    .rules()
                    .entitlements()
                    .withTimeZone(accounting.zone().getId());
            site.budgets().stream()
                    .filter(budget -> !old.contains(budget.id()))
                    .forEach(budget ->
                            GpuDay.spending(days, site, budget, tx.now()).forEach(tx::put));
            changes.audit(tx, "apply site file", Excerpt.of(plan.file), plan.changes.size() + " change(s)");
            plan.changes.forEach(
                    change -> changes.audit(tx, change.verb() + " in site file", change.section(), change.entry()));
        });
    }
}
