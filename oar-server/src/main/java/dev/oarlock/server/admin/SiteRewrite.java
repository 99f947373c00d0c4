package dev.oarlock.server.admin;

import dev.oarlock.core.filter.Filter;
import dev.oarlock.core.filter.Vocabulary;
import dev.oarlock.core.policy.Policies;
import dev.oarlock.core.site.Members;
import dev.oarlock.core.site.SiteFile;
import dev.oarlock.core.site.SiteFile.Named;
import dev.oarlock.core.site.SiteRemarks;
import dev.oarlock.core.slurm.HostList;
import dev.oarlock.core.text.Spelling;
import dev.oarlock.core.workload.Budget;
import dev.oarlock.core.workload.Entitlements;
import dev.oarlock.core.workload.Quota;
import dev.oarlock.server.admission.Admission;
import dev.oarlock.server.admission.AdmissionContext;
import dev.oarlock.server.decision.Inventory;
import dev.oarlock.server.decision.Transaction;
import dev.oarlock.server.state.AdmissionRule;
import dev.oarlock.server.state.IdCounters;
import dev.oarlock.server.state.NodeRow;
import dev.oarlock.server.state.Nodes;
import dev.oarlock.server.state.PoolRow;
import dev.oarlock.server.state.QueueRow;
import dev.oarlock.server.state.QueueRowBuilder;
import dev.oarlock.server.state.Rules;
import dev.oarlock.server.state.State;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Makes a transaction's state what a site file says. It goes on past a mistake, so that all of them are found. */
record SiteRewrite(Transaction tx, SiteFile site, SiteRemarks remarks, Policies policies) {
    /** The present state, in the order in which it is exported. */
    static SiteFile describe(State state) {
        Rules rules = state.rules();
        return SiteFile.EMPTY
                .with(rules.quotas(), rules.weights(), rules.entitlements())
                .with()
                .queues(rules.queues().stream()
                        .map(queue -> new SiteFile.QueueEntry(
                                queue.name(),
                                queue.priority(),
                                queue.policy(),
                                queue.placement(),
                                queue.enabled(),
                                queue.maxWalltime(),
                                rules.access().queues().getOrDefault(queue.name(), Members.EVERYONE)))
                        .toList())
                .projects(Named.listOf(rules.access().projects()))
                .defaultProjects(Named.listOf(rules.access().defaultProjects()))
                .rules(rules.admission().stream().map(SiteRewrite::entry).toList())
                .properties(Named.listOf(rules.properties()).stream()
                        .filter(property -> !SiteNames.needsNoDeclaring(property.name()))
                        .toList())
                .aliases(Named.listOf(rules.aliases()))
                .tokens(Named.listOf(state.nodes().poolsOf(Nodes.TOKEN_HOLDER).stream()
                        .collect(Collectors.toMap(PoolRow::name, PoolRow::capacity, Long::sum, TreeMap::new))))
                .nodes(state.nodes().all().stream()
                        .filter(node -> !node.properties().isEmpty())
                        .sorted(Comparator.comparing(NodeRow::name, HostList.ORDER))
                        .map(node -> new Named<>(node.name(), node.properties()))
                        .toList())
                .build();
    }

    private static SiteFile.RuleEntry entry(AdmissionRule rule) {
        return new SiteFile.RuleEntry(
                rule.condition() == null
                        ? null
                        : Filter.stored(rule.condition()).text(),
                rule.action(),
                rule.message(),
                rule.priority(),
                rule.enabled());
    }

    void run() {
        State before = tx.state();
        tx.put(rules().withAccess(site.access()).withWeights(site.weights()));
        queues();
        names(before);
        nodes();
        quotas();
        budgets();
        admission();
    }

    private Rules rules() {
        return tx.state().rules();
    }

    private void queues() {
        List<QueueRow> rows = new ArrayList<>();
        for (SiteFile.QueueEntry queue : site.queues()) {
            // Jobs know a queue by the spelling that it was made with.
            String name = rules().queues().stream()
                    .map(QueueRow::name)
                    .filter(known -> Spelling.same(known, queue.name()))
                    .findFirst()
                    .orElse(queue.name());
            QueueRowBuilder row = new QueueRow(
                            name,
                            queue.priority(),
                            queue.policy(),
                            queue.placement(),
                            queue.enabled(),
                            queue.maxWalltime())
                    .with();
            if (!rules().queues().contains(row.build())) {
                remarks.check(queue, () -> Queues.checkName(name));
                remarks.check(queue, () -> row.policy(Queues.policy(policies, queue.policy())));
                remarks.check(
                        queue,
                        () -> Optional.ofNullable(queue.placement())
                                .ifPresent(placement -> row.placement(
                                        policies.placement(placement).name())));
            }
            rows.add(row.build());
        }
        for (QueueRow old : rules().queues()) {
            if (rows.stream().noneMatch(row -> row.name().equals(old.name()))) {
                remarks.check(old, () -> Queues.checkUnused(tx, old.name()));
            }
        }
        tx.put(rules().withQueues(rows));
    }

    /** Properties, tokens and aliases, which share one space of names. */
    private void names(State before) {
        Map<String, Vocabulary.Type> builtIn = new TreeMap<>(rules().properties());
        builtIn.keySet().removeIf(name -> !SiteNames.needsNoDeclaring(name));
        tx.put(rules().withProperties(builtIn).withAliases(Map.of()));
        for (PoolRow pool : tx.nodes().poolsOf(Nodes.TOKEN_HOLDER)) {
            if (site.tokens().stream().noneMatch(kept -> Spelling.same(kept.name(), pool.name()))) {
                remarks.check(
                        pool,
                        () -> AuditedChanges.refuseIfAny(
                                tx,
                                job -> SiteNames.names(job, pool.name()),
                                "asks for " + pool.name(),
                                "keep those tokens until it has ended"));
                Inventory.setTokens(tx, pool.name(), 0);
            }
        }
        Set<String> known = before.vocabulary().properties().keySet();
        for (Named<Vocabulary.Type> property : site.properties()) {
            String name = Spelling.key(property.name());
            remarks.check(property, () -> {
                if (!known.contains(name)) {
                    SiteNames.checkFree(tx, name);
                }
                SiteNames.checkNotSystem(name);
                SiteNames.declare(tx, name, SiteNames.needsNoDeclaring(name) ? Vocabulary.Type.TEXT : property.value());
            });
        }
        for (String name : before.rules().properties().keySet()) {
            if (!rules().properties().containsKey(name)) {
                remarks.check(
                        name,
                        () -> AuditedChanges.refuseIfAny(
                                tx,
                                job -> !job.state().holdsResources() && SiteNames.names(job, name),
                                "waits for resources by " + name,
                                "keep that property until it has started"));
            }
        }
        for (Named<Long> pool : site.tokens()) {
            String name = Spelling.key(pool.name());
            remarks.check(pool, () -> {
                if (SiteNames.tokens(tx, name).isEmpty()) {
                    SiteNames.checkFree(tx, name);
                }
                SiteNames.resize(tx, name, pool.value());
            });
        }
        tx.put(rules().withAliases(site.aliases().stream()
                .collect(Collectors.toMap(alias -> Spelling.key(alias.name()), Named::value))));
    }

    private void nodes() {
        tx.nodes().all().forEach(node -> tx.put(node.withProperties(Map.of())));
        for (Named<Map<String, String>> entry : site.nodes()) {
            remarks.check(entry, () -> tx.nodes().require(entry.name()));
            entry.value()
                    .forEach((name, value) -> remarks.check(entry, () -> {
                        Map<String, String> checked = SiteNames.checkedValues(tx, Map.of(name, value));
                        NodeRow node = tx.nodes().require(entry.name());
                        Map<String, String> all = new TreeMap<>(node.properties());
                        all.putAll(checked);
                        tx.put(node.withProperties(all));
                    }));
        }
        Vocabulary vocabulary = tx.state().vocabulary();
        site.aliases()
                .forEach(alias -> remarks.check(alias, () -> {
                    SiteNames.checkNotSystem(alias.name());
                    vocabulary.checkAlias(Spelling.key(alias.name()), alias.value());
                }));
    }

    private void quotas() {
        List<Quota> old = rules().quotas();
        tx.put(rules().withQuotas(site.quotas().stream()
                .map(quota -> SiteFile.numbered(
                        quota,
                        old.stream()
                                .filter(was -> was.isFor(quota.scope(), quota.gpuModel()))
                                .map(Quota::id)
                                .findFirst()
                                .orElseGet(this::nextId)))
                .toList()));
    }

    /** A budget keeps its id, and so its balance, unless what it has been charged must be worked out again. */
    private void budgets() {
        Entitlements old = rules().entitlements();
        Function<Budget, Budget> charged =
                budget -> budget.withId(0).withGpuHours(0).withDemotes(false);
        boolean same = site.entitlements(old, List.of()).gpuWeights().equals(old.gpuWeights())
                && site.budgets().stream()
                        .map(charged)
                        .collect(Collectors.toSet())
                        .equals(old.budgets().stream().map(charged).collect(Collectors.toSet()));
        List<Budget> numbered = site.budgets().stream()
                .map(budget -> budget.withId(old.budgets().stream()
                        .filter(was -> same && charged.apply(was).equals(charged.apply(budget)))
                        .map(Budget::id)
                        .findFirst()
                        .orElseGet(this::nextId)))
                .toList();
        tx.put(rules().withEntitlements(site.entitlements(old, numbered)));
    }

    /** A rule keeps its id, unless that would change the order among those of one priority. */
    private void admission() {
        List<AdmissionRule> old = new ArrayList<>(rules().admission());
        List<AdmissionRule> wanted = new ArrayList<>();
        Map<Integer, Long> lastIds = new HashMap<>();
        AdmissionContext context = AdmissionRules.site(tx);
        for (SiteFile.RuleEntry entry : site.rules()) {
            remarks.check(entry, () -> {
                AdmissionRule typed = new AdmissionRule(
                        0, entry.priority(), entry.enabled(), entry.condition(), entry.action(), entry.message());
                AdmissionRule rule = AdmissionRules.checked(typed, old, context);
                Admission.doubtAbout(rule, context).ifPresent(doubt -> remarks.warn(entry, doubt));
                long after = lastIds.getOrDefault(rule.priority(), 0L);
                long id = old.stream()
                        .filter(was -> Objects.equals(
                                        entry(was).condition(), entry(rule).condition())
                                && was.action().equals(rule.action())
                                && was.priority() == rule.priority()
                                && was.id() > after)
                        .map(AdmissionRule::id)
                        .findFirst()
                        .orElseGet(this::nextId);
                lastIds.put(rule.priority(), id);
                wanted.add(rule.withId(id));
            });
        }
        tx.put(rules().withAdmission(wanted));
    }

    private long nextId() {
        return tx.nextId(IdCounters.Kind.RULE);
    }
}
