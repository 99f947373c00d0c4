package dev.oarlock.server.state;

import dev.oarlock.core.cluster.Node;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import org.jdbi.v3.core.mapper.Nested;
import org.jdbi.v3.core.mapper.reflect.ColumnName;
import org.jspecify.annotations.Nullable;

/**
 * Whether a node can take jobs, and if not, why.
 *
 * @param silentSince when its agent was lost, or null while it is connected
 * @param asleep powered off to save energy
 * @param strays runs on it that hold no allocation, so that its resources may be in use
 */
@RecordBuilder
public record NodeStatus(
        @ColumnName("declared_as") Mode mode,
        @Nullable Long silentSince,
        boolean asleep,
        @Nested Drain drain,
        @Nested Launches launches,
        @ColumnName("stray_runs") Set<UUID> strays)
        implements NodeStatusBuilder.With {
    public static final NodeStatus NEW = new NodeStatus(Mode.ALIVE, null, false, Drain.NONE, Launches.SOUND, Set.of());

    /** What the administrator has declared. A removed node is kept only for the history of its jobs. */
    public enum Mode {
        ALIVE,
        ABSENT,
        DEAD,
        REMOVED
    }

    /**
     * The launches that have failed in a row.
     *
     * @param pausedUntil after a failure the node rests, so that the job is tried elsewhere
     */
    @RecordBuilder
    public record Launches(
            @ColumnName("launch_failures") int failures,
            @ColumnName("launch_error") String lastError,
            @Nullable Long pausedUntil)
            implements NodeStatusLaunchesBuilder.With {
        public static final Launches SOUND = new Launches(0, "", null);
        private static final int FAILURES_TO_DRAIN = 3;

        public boolean drain() {
            return failures >= FAILURES_TO_DRAIN;
        }
    }

    public NodeStatus {
        strays = strays.isEmpty() ? Set.of() : Collections.unmodifiableSet(new TreeSet<>(strays));
    }

    public boolean connected() {
        return silentSince == null;
    }

    public boolean drained() {
        return drain.isOn() || launches.drain();
    }

    /** OAR's name: Alive, Absent, Suspected or Dead. A sleeping node is Absent. */
    public String state() {
        return switch (mode) {
            case DEAD, REMOVED -> "Dead";
            case ABSENT -> "Absent";
            case ALIVE -> asleep ? "Absent" : connected() && strays.isEmpty() ? "Alive" : "Suspected";
        };
    }

    /** Why it takes no new jobs, or empty if it does. */
    public String reason() {
        List<String> reasons = new ArrayList<>();
        if (mode != Mode.ALIVE) {
            reasons.add("declared " + state());
        } else if (asleep) {
            reasons.add("powered off to save energy");
        } else if (!connected()) {
            reasons.add("its agent is not connected");
        }
        if (!strays.isEmpty()) {
            reasons.add("it runs " + strays.size() + " job(s) that hold no allocation, which oar strays lists");
        }
        if (drain.isOn()) {
            reasons.add("drained: " + drain.reason());
        }
        if (launches.drain() || launches.pausedUntil() != null) {
            reasons.add(Math.max(1, launches.failures()) + " failed launch(es) in a row: " + launches.lastError());
        }
        return String.join("; ", reasons);
    }

    public Node.Availability availability() {
        if (mode == Mode.DEAD || mode == Mode.REMOVED) {
            return Node.Availability.DEAD;
        }
        if (mode == Mode.ABSENT || drained() || launches.pausedUntil() != null || !strays.isEmpty()) {
            return Node.Availability.DOWN;
        }
        return asleep ? Node.Availability.ASLEEP : connected() ? Node.Availability.UP : Node.Availability.DOWN;
    }
}
