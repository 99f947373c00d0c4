package dev.oarlock.sim.experiment;

import dev.oarlock.core.policy.Policies;
import dev.oarlock.core.replay.Setup;
import dev.oarlock.core.workload.Queue;
import java.util.List;
import java.util.Locale;

/**
 * The policy and placement that a replay gives to every queue, or {@link #CURRENT} to leave each queue its own.
 *
 * @param placement empty for the one that the policy, or the queue, has
 */
public record PolicyChoice(String policy, String placement) {
    public static final PolicyChoice CURRENT = new PolicyChoice("current", "");
    public static final PolicyChoice EASY = new PolicyChoice("easy", "");

    /** Reads {@code POLICY} or {@code POLICY:PLACEMENT}, and refuses a name that is not known. */
    public static PolicyChoice parse(String typed, Policies policies) {
        String[] parts = typed.strip().toLowerCase(Locale.ROOT).split(":", 2);
        // The literature's name for it.
        String policy = parts[0].equals("easy-saf") && !policies.policyNames().contains(parts[0]) ? "saf" : parts[0];
        return new PolicyChoice(
                policy.equals(CURRENT.policy) ? policy : policies.policy(policy).name(),
                parts.length == 1 ? "" : policies.placement(parts[1]).name());
    }

    /** The choice that the queues have in common, or else {@link #CURRENT}. */
    public static PolicyChoice of(Setup setup) {
        List<PolicyChoice> all = setup.queues().stream()
                .map(queue -> new PolicyChoice(queue.policy(), queue.placement()))
                .distinct()
                .toList();
        return all.size() == 1 ? all.get(0) : CURRENT;
    }

    public Setup applyTo(Setup setup) {
        return setup.withQueues(setup.queues().stream().map(this::applyTo).toList());
    }

    Queue applyTo(Queue queue) {
        boolean current = policy.equals(CURRENT.policy);
        return new Queue(
                queue.name(),
                queue.priority(),
                current ? queue.policy() : policy,
                current && placement.isEmpty() ? queue.placement() : placement,
                true);
    }

    public String text() {
        return placement.isEmpty() ? policy : policy + ":" + placement;
    }
}
