package dev.oarlock.core.plan.cycle;

/** Calls a policy for one pass. The server's runner has a time limit; a replay's has none. */
@FunctionalInterface
public interface PolicyRunner {
    PolicyRunner DIRECT = (policy, batch) -> batch.run();

    /**
     * Returns when the pass is over, and throws what it threw. To give up on a pass, throw: the planner then drops
     * everything that the pass can reach, so it may be left running.
     */
    void run(String policy, Runnable batch);
}
