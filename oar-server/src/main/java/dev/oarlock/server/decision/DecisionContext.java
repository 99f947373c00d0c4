package dev.oarlock.server.decision;

import dev.oarlock.core.data.Caches;
import dev.oarlock.core.plan.Planner;
import dev.oarlock.core.workload.Hints;
import dev.oarlock.core.workload.Snapshot;
import dev.oarlock.server.config.Settings;
import dev.oarlock.server.store.JobHistory;
import java.util.function.UnaryOperator;

/** What a decision may ask besides the state. The answers take in every earlier decision, and not the one at hand. */
public interface DecisionContext {
    Settings settings();

    Planner planner();

    Snapshot snapshot();

    JobHistory history();

    /** Changes what the planner believes, but cannot rely on. That is in no table, and so no part of a transaction. */
    void changeHints(UnaryOperator<Hints> change);

    default void changeCaches(UnaryOperator<Caches> change) {
        changeHints(hints -> hints.withCaches(change.apply(hints.caches())));
    }

    /** Random bits for a run's UUID. */
    long nonce();
}
