package dev.oarlock.server.admin;

import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.workload.Quota;
import dev.oarlock.core.workload.ShareWeights;
import dev.oarlock.server.decision.Transaction;
import dev.oarlock.server.state.IdCounters;
import dev.oarlock.server.state.Rules;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;

/** How much each user and project may have: at once, and over time. */
public final class Quotas {
    private static final long HIGHEST = 1_000_000_000;

    private static final int HEAVIEST = 1000;

    private final AuditedChanges changes;

    Quotas(AuditedChanges changes) {
        this.changes = changes;
    }

    /**
     * Sets limits of the quota that has this user, project and queue, and makes it if there is none. Jobs that run are
     * left alone.
     *
     * @param limits {@link Quota#NONE} lifts one, and a quota that has none left is removed
     */
    public CompletableFuture<Quota> set(String user, String project, String queue, Map<Quota.Measure, Long> limits) {
        AuditedChanges.name("user", user);
        AuditedChanges.name("project", project);
        if (limits.values().stream().anyMatch(limit -> limit < Quota.NONE || limit > HIGHEST)) {
            throw Refusal.malformed("a limit is a whole number from 0 to " + HIGHEST + ", or none");
        }
        return changes.controller().decide(tx -> {
            Rules rules = tx.state().rules();
            if (!queue.equals(Quota.ALL) && !queue.equals(Quota.EACH)) {
                rules.queue(queue);
            }
            Optional<Quota> was = rules.quotas().stream()
                    .filter(old -> old.user().equals(user)
                            && old.project().equals(project)
                            && old.queue().equals(queue))
                    .findFirst();
            ToLongFunction<Quota.Measure> limit = measure -> limits.getOrDefault(
                    measure, was.map(old -> old.limit(measure)).orElse(Quota.NONE));
            Quota quota = new Quota(
                    was.map(Quota::id).orElseGet(() -> tx.nextId(IdCounters.Kind.RULE)),
                    user,
                    project,
                    queue,
                    limit.applyAsLong(Quota.Measure.JOBS),
                    limit.applyAsLong(Quota.Measure.CORES),
                    limit.applyAsLong(Quota.Measure.GPUS),
                    limit.applyAsLong(Quota.Measure.GPU_HOURS));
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

    /** Entitles a user to so many usual shares. */
    public CompletableFuture<Void> weighUser(String user, int weight) {
        return weigh("user", user, weight, was -> new ShareWeights(with(was.users(), user, weight), was.projects()));
    }

    public CompletableFuture<Void> weighProject(String project, int weight) {
        return weigh(
                "project",
                project,
                weight,
                was -> new ShareWeights(was.users(), with(was.projects(), project, weight)));
    }

    private CompletableFuture<Void> weigh(String kind, String name, int weight, UnaryOperator<ShareWeights> change) {
        AuditedChanges.name(kind, name);
        if (weight < 1 || weight > HEAVIEST) {
            throw Refusal.malformed("a weight is from 1, which everyone has, to " + HEAVIEST);
        }
        return changes.change(tx -> {
            tx.put(tx.state()
                    .rules()
                    .withWeights(change.apply(tx.state().rules().weights())));
            changes.audit(tx, "set share", kind + " " + name, Integer.toString(weight));
        });
    }

    private static Map<String, Integer> with(Map<String, Integer> weights, String name, int weight) {
        Map<String, Integer> changed = new HashMap<>(weights);
        changed.put(name, weight);
        changed.remove(name, 1);
        return changed;
    }

    private void remove(Transaction tx, Quota quota) {
        Rules rules = tx.state().rules();
        tx.put(rules.withQuotas(AuditedChanges.without(rules.quotas(), quota::equals)));
        changes.audit(tx, "remove quota", quota.id(), quota.text());
    }
}
