package dev.oarlock.core.workload;

import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.Optional;

/**
 * A queue. Those of higher priority are planned first, and equals by name.
 *
 * @param placement as it is stored: an empty text for the one that the policy prefers
 */
@RecordBuilder
public record Queue(String name, int priority, String policy, String placement, boolean enabled)
        implements QueueBuilder.With {
    public Optional<String> namedPlacement() {
        return placement.isEmpty() ? Optional.empty() : Optional.of(placement);
    }
}
