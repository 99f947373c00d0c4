package dev.oarlock.core.plan.cycle;

/** Runs a policy's turn. The server's runner has a time limit; a replay's has none. */
@FunctionalInterface
public interface PolicyRunner {
    PolicyRunner DIRECT = (policy, batch) -> batch.run();

    /**
     * Returns when the turn is over, and throws what it threw. To give up on a turn, throw: the planner then drops
     * everything that the turn can reach, so it may be left running.
     */
    void run(String policy, Runnable batch);
}
