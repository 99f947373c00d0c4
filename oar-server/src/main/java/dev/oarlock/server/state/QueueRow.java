package dev.oarlock.server.state;

import dev.oarlock.core.request.Walltime;
import dev.oarlock.core.text.Absence;
import io.soabase.recordbuilder.core.RecordBuilder;
import org.jspecify.annotations.Nullable;

/**
 * A queue's settings, as an administrator set them.
 *
 * @param placement null for the one that the policy prefers
 * @param maxWalltime in seconds
 */
@RecordBuilder
public record QueueRow(
        String name,
        int priority,
        String policy,
        @Nullable String placement,
        boolean enabled,
        @Nullable Long maxWalltime)
        implements QueueRowBuilder.With {
    public QueueRow {
        placement = Absence.unlessEmpty(placement);
        maxWalltime = Absence.unlessZero(maxWalltime);
    }

    public String text() {
        return "priority " + priority + ", policy " + policy + (placement == null ? "" : ", placement " + placement)
                + (maxWalltime == null ? "" : ", walltime at most " + Walltime.text(maxWalltime));
    }

    public dev.oarlock.core.workload.Queue planned() {
        return new dev.oarlock.core.workload.Queue(name, priority, policy, Absence.orEmpty(placement), enabled);
    }
}
