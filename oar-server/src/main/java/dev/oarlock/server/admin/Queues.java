package dev.oarlock.server.admin;

import dev.oarlock.core.job.JobTypes;
import dev.oarlock.core.policy.Policies;
import dev.oarlock.core.text.Absence;
import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.text.Spelling;
import dev.oarlock.server.decision.Transaction;
import dev.oarlock.server.state.QueueRow;
import dev.oarlock.server.state.QueueRowBuilder;
import dev.oarlock.server.state.Recurrence;
import dev.oarlock.server.state.Rules;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** Queues, which can change while their jobs wait and run. */
public final class Queues {
    /** Jobs that name no queue go to one of these. */
    private static final Set<String> NEEDED = Set.of("default", JobTypes.BESTEFFORT);

    private final AuditedChanges changes;
    private final Policies policies;

    /**
     * What to set. Whatever is absent stays, or for a new queue is as in the default one.
     *
     * @param placement empty text for the one that the policy prefers
     * @param maxWalltime 0 for no limit
     */
    public record QueueEdit(
            Optional<Integer> priority,
            Optional<String> policy,
            Optional<String> placement,
            Optional<Long> maxWalltime) {}

    Queues(AuditedChanges changes, Policies policies) {
        this.changes = changes;
        this.policies = policies;
    }

    /** Answers, like a change, with the queue's settings in words. */
    public CompletableFuture<String> add(String name, QueueEdit change) {
        checkName(name);
        return changes.controller().decide(tx -> {
            Rules rules = tx.state().rules();
            if (rules.queues().stream().anyMatch(queue -> queue.name().equalsIgnoreCase(name))) {
                throw Refusal.conflict("the queue " + name + " exists already; oarqueue --change changes it");
            }
            QueueRow usual = rules.queue("default");
            return put(tx, "add queue", new QueueRow(name, usual.priority(), usual.policy(), null, true, null), change);
        });
    }

    public CompletableFuture<String> change(String name, QueueEdit change) {
        return changes.controller()
                .decide(tx -> put(tx, "change queue", tx.state().rules().queue(name), change));
    }

    /** A disabled queue takes jobs, and starts none. */
    public CompletableFuture<Void> enable(List<String> names, boolean enabled) {
        return changes.change(tx -> names.forEach(name -> {
            put(tx, tx.state().rules().queue(name).withEnabled(enabled));
            changes.audit(tx, enabled ? "enable queue" : "disable queue", name, "");
        }));
    }

    public CompletableFuture<Void> remove(String name) {
        return changes.change(tx -> {
            Rules rules = tx.state().rules();
            QueueRow queue = rules.queue(name);
            checkUnused(tx, queue.name());
            tx.put(rules.withQueues(AuditedChanges.without(rules.queues(), queue::equals))
                    .withQuotas(AuditedChanges.without(rules.quotas(), quota -> Spelling.same(quota.queue(), name)))
                    .withAccess(rules.access().withoutQueue(name)));
            AdmissionRules.checkNoneNeeds(tx, name);
            changes.audit(tx, "remove queue", name, "");
        });
    }

    static void checkName(String name) {
        if (!name.matches("\\w[\\w.-]{0,99}")) {
            throw Refusal.malformed(
                    Excerpt.of(name) + " cannot be a queue's name; use up to 100 letters, digits and _ . -");
        }
    }

    static void checkUnused(Transaction tx, String name) {
        if (NEEDED.contains(name)) {
            throw Refusal.wrongState("every site needs the queue " + name + "; disable it instead");
        }
        AuditedChanges.refuseIfAny(
                tx,
                job -> job.demand().queue().equals(name),
                "is in the queue " + name,
                "let it end, delete it, or move it with oaralter -q");
        for (Recurrence recurrence : tx.state().rules().recurrences()) {
            if (Spelling.same(name, Absence.orEmpty(recurrence.request().queue()))) {
                throw Refusal.wrongState(
                        "the recurrence " + recurrence.id() + " of " + recurrence.user() + " submits to the queue "
                                + name + "; stop it first, with oar cron --remove " + recurrence.id());
            }
        }
    }

    private String put(Transaction tx, String action, QueueRow was, QueueEdit change) {
        QueueRowBuilder changed = was.with();
        change.priority().ifPresent(changed::priority);
        change.policy().map(name -> policy(policies, name)).ifPresent(changed::policy);
        change.placement()
                .map(name -> name.isEmpty() ? name : policies.placement(name).name())
                .ifPresent(changed::placement);
        change.maxWalltime().ifPresent(changed::maxWalltime);
        QueueRow queue = changed.build();
        put(tx, queue);
        changes.audit(tx, action, queue.name(), queue.text());
        return queue.text();
    }

    private static void put(Transaction tx, QueueRow queue) {
        Rules rules = tx.state().rules();
        tx.put(rules.withQueues(
                AuditedChanges.replacing(rules.queues(), old -> old.name().equals(queue.name()), queue)));
    }

    /** OAR's schedulers all backfill conservatively, and differ in features that every policy has here. */
    static String policy(Policies policies, String name) {
        if (name.startsWith("oar_sched_gantt") || name.startsWith("kamelot")) {
            return name.contains("fairsharing") || name.equals("kamelot") ? "fairshare" : "conservative";
        }
        return policies.policy(name).name();
    }
}
