package dev.oarlock.server.decision;

/**
 * Turns an event and the state into rows and messages, and does nothing else. If it throws, nothing that it did is
 * kept.
 */
@FunctionalInterface
public interface Decision<T> {
    T decide(Transaction tx);
}
