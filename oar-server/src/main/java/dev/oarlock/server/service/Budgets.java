package dev.oarlock.server.service;

import dev.oarlock.core.workload.Account;
import dev.oarlock.core.workload.Balances;
import dev.oarlock.core.workload.Budget;
import dev.oarlock.core.workload.Entitlements;
import dev.oarlock.core.workload.Scope;
import dev.oarlock.core.workload.Snapshot;
import dev.oarlock.core.workload.Tally;
import dev.oarlock.server.accounting.Accounting;
import dev.oarlock.server.admission.Memberships;
import dev.oarlock.server.controller.Controller;
import dev.oarlock.server.results.GpuDay;
import dev.oarlock.server.state.Rules;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** What anyone may know of the site's projects and budgets. The methods may block on the directory service or the database. */
public final class Budgets {
    private final Controller controller;
    private final Accounting accounting;
    private final Memberships memberships;

    /** What the ended jobs of a user, a project or a group took from a budget, in weighted GPU-hours. */
    public record Use(Budget budget, Scope holder, double gpuHours) {}

    Budgets(Controller controller, Accounting accounting, Memberships memberships) {
        this.controller = controller;
        this.accounting = accounting;
        this.memberships = memberships;
    }

    /** Empty if the site lists none. */
    public List<String> projectsOf(String user) {
        return controller.committed().state().rules().access().projectsOf(user, memberships.of(user));
    }

    /** Those that this user's jobs would pay into, in any project that is open to them or in which they have jobs. */
    public List<Balances.Balance> of(String user) {
        return of(user, balances());
    }

    private List<Balances.Balance> of(String user, Balances balances) {
        Rules rules = controller.committed().state().rules();
        List<String> groups = memberships
                .ofAll(rules.namesGroups() ? List.of(user) : List.of())
                .getOrDefault(user, List.of());
        Stream<String> projects = rules.access().projects().isEmpty()
                ? Stream.concat(
                        rules.entitlements().budgets().stream()
                                .flatMap(budget -> Scope.nameIn(budget.project()).stream()),
                        usedBy(user))
                : rules.access().projectsOf(user, groups).stream();
        // A job can still wait in a project that has since been closed to its owner.
        Stream<String> waitedIn = controller.committed().state().jobs().all().stream()
                .filter(job -> job.user().equals(user))
                .map(job -> job.spec().project());
        return Stream.of(Stream.of(rules.access().defaultOf(user, groups)), projects, waitedIn)
                .flatMap(some -> some)
                .distinct()
                .flatMap(project -> balances.of(new Tally.Owner(user, project, "default", false), groups).stream())
                .distinct()
                .toList();
    }

    private Stream<String> usedBy(String user) {
        Snapshot snapshot = controller.committed().snapshot();
        List<Account> accounts = new ArrayList<>();
        controller.committed().state().usage().forEach((account, used) -> accounts.add(account));
        snapshot.holdings()
                .tallies()
                .forEach((owner, held) -> accounts.add(new Account(owner.user(), owner.project())));
        return accounts.stream()
                .filter(account -> account.user().equals(user))
                .map(Account::project)
                .sorted();
    }

    /** Everyone's, the caller's own among them even if they are unused. */
    public List<Balances.Balance> all(String caller) {
        Balances balances = balances();
        return Stream.concat(of(caller, balances).stream(), balances.all().stream())
                .distinct()
                .toList();
    }

    private Balances balances() {
        return new Balances(controller.committed().snapshot(), controller.now());
    }

    /** Under today's budgets, in the period of each that has this moment in it, and up to the day of that moment. */
    public List<Use> useUntil(long time) {
        Entitlements site = controller.committed().snapshot().site().entitlements();
        List<Use> uses = new ArrayList<>();
        for (Budget budget : site.budgets()) {
            budget.periodAt(time, site.zone()).ifPresent(period -> {
                Map<Balances.Key, Balances.Spent> spending =
                        GpuDay.spending(accounting.gpuDays(period.start(), time + 1), site, budget, time);
                spending.forEach((key, spent) -> uses.add(new Use(
                        budget,
                        new Scope(key.user(), key.project(), Scope.ALL),
                        spent.amount() / Balances.UNITS_PER_GPU_HOUR)));
                if (spending.isEmpty()) {
                    uses.add(new Use(budget, budget.scope(), 0));
                }
            });
        }
        uses.sort(Comparator.comparing(use -> use.holder.brief()));
        return uses;
    }
}
