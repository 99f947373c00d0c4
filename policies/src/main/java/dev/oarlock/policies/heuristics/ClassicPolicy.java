package dev.oarlock.policies.heuristics;

import dev.oarlock.core.policy.Backfilling;
import dev.oarlock.core.policy.Order;
import dev.oarlock.core.policy.Pass;
import dev.oarlock.core.policy.Policy;

/** The textbook policies, each of which is a fixed order, a kind of backfilling and a placement. */
public abstract class ClassicPolicy implements Policy {
    private final String name;
    private final Order order;
    private final Backfilling backfilling;
    private final String placement;

    /** By arrival, and no job overtakes one that is blocked. */
    public static final class Fifo extends ClassicPolicy {
        public Fifo() {
            super("fifo", Order.ARRIVAL, Backfilling.NONE, "first");
        }
    }

    /** By arrival. A job may overtake if it does not delay the first that is blocked. */
    public static final class Easy extends ClassicPolicy {
        public Easy() {
            super("easy", Order.ARRIVAL, Backfilling.EASY, "first");
        }
    }

    /** By arrival. A job may overtake if it delays none of those ahead of it. */
    public static final class Conservative extends ClassicPolicy {
        public Conservative() {
            super("conservative", Order.ARRIVAL, Backfilling.CONSERVATIVE, "first");
        }
    }

    /** By walltime, and no job overtakes one that is blocked. */
    public static final class ShortestJobFirst extends ClassicPolicy {
        public ShortestJobFirst() {
            super("sjf", Order.SHORTEST_WALLTIME, Backfilling.NONE, "first");
        }
    }

    /** As {@link Fifo}, on each node in turn. A baseline. */
    public static final class RoundRobin extends ClassicPolicy {
        public RoundRobin() {
            super("round-robin", Order.ARRIVAL, Backfilling.NONE, "round-robin");
        }
    }

    /** As {@link Fifo}, on a node chosen by chance. A baseline. */
    public static final class RandomNode extends ClassicPolicy {
        public RandomNode() {
            super("random", Order.ARRIVAL, Backfilling.NONE, "random");
        }
    }

    private ClassicPolicy(String name, Order order, Backfilling backfilling, String placement) {
        this.name = name;
        this.order = order;
        this.backfilling = backfilling;
        this.placement = placement;
    }

    @Override
    public final String name() {
        return name;
    }

    @Override
    public final void schedule(Pass pass) {
        pass.schedule(order, backfilling);
    }

    @Override
    public final String placement() {
        return placement;
    }
}
