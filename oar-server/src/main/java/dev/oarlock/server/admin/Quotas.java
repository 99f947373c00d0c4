package dev.oarlock.server.admin;

import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.text.Spelling;
import dev.oarlock.core.workload.Boost;
import dev.oarlock.core.workload.Quota;
import dev.oarlock.core.workload.Scope;
import dev.oarlock.core.workload.ShareWeights;
import dev.oarlock.server.admission.Memberships;
import dev.oarlock.server.decision.Transaction;
import dev.oarlock.server.state.IdCounters;
import dev.oarlock.server.state.Rules;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How much each user and project may have: at once, and over time. */
public final class Quotas {

    private final AuditedChanges changes;
    private final Memberships memberships;

    Quotas(AuditedChanges changes, Memberships memberships) {
        this.memberships = memberships;
        this.changes = changes;
    }

    /**
     * Sets limits of the quota that has this scope and model, and makes it if there is none. Jobs that run are
     * left alone.
     *
     * @param limits {@link Quota#NONE} lifts one, and a quota that has none left is removed
     */
    public CompletableFuture<Quota> set(Scope typed, @Nullable String gpuModel, Map<Quota.Measure, Long> limits) {
        AuditedChanges.name("user", typed.user());
        AuditedChanges.name("project", typed.project());
        Optional.ofNullable(gpuModel).ifPresent(model -> AuditedChanges.name("GPU model", model));
        Map<String, List<String>> groups =
                memberships.ofAll(typed.group().isPresent() ? memberships.activeUsers() : List.of());
        return changes.controller().decide(tx -> {
            Rules rules = tx.state().rules().withGroups(groups);
            Scope.nameIn(typed.project()).ifPresent(rules.access()::requireProject);
            Scope scope = new Scope(
                    typed.user(),
                    typed.project(),
                    Scope.nameIn(typed.queue())
                            .map(name -> rules.queue(name).name())
                            .orElse(typed.queue()));
            Optional<Quota> was = rules.quotas().stream()
                    .filter(old -> old.isFor(scope, gpuModel))
                    .findFirst();
            Quota quota = Quota.of(
                    was.map(Quota::id).orElseGet(() -> tx.nextId(IdCounters.Kind.RULE)),
                    scope,
                    gpuModel,
                    measure -> limits.getOrDefault(
                            measure, was.map(old -> old.limit(measure)).orElse(Quota.NONE)));
            if (quota.limitsAnything()) {
                tx.put(rules.withQuotas(
                        AuditedChanges.replacing(rules.quotas(), old -> old.id() == quota.id(), quota)));
                changes.audit(tx, "set quota", quota.id(), quota.text());
            } else {
                remove(
                        tx,
                        was.orElseThrow(() ->
                                Refusal.malformed("a new quota needs a limit on jobs, cores, GPUs or GPU-hours")));
            }
            return quota;
        });
    }

    public CompletableFuture<Void> remove(long id) {
        return changes.change(tx -> remove(
                tx,
                tx.state().rules().quotas().stream()
                        .filter(quota -> quota.id() == id)
                        .findFirst()
                        .orElseThrow(() -> Refusal.notFound("there is no quota " + id + "; oar quota lists them"))));
    }

    /** Entitles a user or a project to so many usual shares, for good or up to a last day. */
    public CompletableFuture<Void> weigh(String kind, String name, int weight, @Nullable LocalDate lastDay) {
        AuditedChanges.name(kind, name);
        ShareWeights.checked(weight);
        return changes.change(tx -> {
            Rules rules = tx.state().rules();
            if (kind.equals("project")) {
                rules.access().requireProject(name);
            }
            List<Boost> boosts = new ArrayList<>(AuditedChanges.without(
                    rules.entitlements().boosts(), old -> old.kind().equals(kind) && Spelling.same(old.name(), name)));
            if (lastDay != null) {
                boosts.add(new Boost(kind, name.strip(), weight, lastDay.toString()));
            }
            tx.put(rules.withEntitlements(rules.entitlements().withBoosts(boosts))
                    .withWeights(lastDay == null ? rules.weights().with(kind, name, weight) : rules.weights()));
            changes.audit(tx, "set share", kind + " " + name, weight + (lastDay == null ? "" : " until " + lastDay));
        });
    }

    private void remove(Transaction tx, Quota quota) {
        Rules rules = tx.state().rules();
        tx.put(rules.withQuotas(AuditedChanges.without(rules.quotas(), quota::equals)));
        changes.audit(tx, "remove quota", quota.id(), quota.text());
    }

    /** The names in a quota that match nothing, and so leave it without effect. It blocks on the directory service. */
    public List<String> doubtsAbout(Scope scope, @Nullable String gpuModel) {
        NameDoubts doubts = new NameDoubts(changes.controller().committed().state());
        return Stream.concat(doubts.about(scope), Stream.ofNullable(gpuModel).flatMap(doubts::aboutModel))
                .toList();
    }
}
