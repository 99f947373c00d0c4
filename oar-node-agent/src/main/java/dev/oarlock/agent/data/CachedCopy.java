package dev.oarlock.agent.data;

import dev.oarlock.core.agent.CacheReport;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One input in a node's cache, complete or still being copied. Its fields are guarded by the lock of its {@link InputCache}.
 */
final class CachedCopy {
    /** What is kept on disk beside a complete copy. */
    record Label(String path, String stamp, long bytes, String boot) {}

    final Path folder;
    final Label label;

    /** The runs that use it, with their owners. */
    final Map<String, String> users = new HashMap<>();

    /** Null once it is complete. */
    @Nullable
    StagingTask maker;

    /** How many runs wait for its maker. */
    int waiters;

    long usedAtMillis;
    long written;

    /** The {@link System#nanoTime} of its last piece, or of its last waiter's coming. */
    long movedAt;

    CachedCopy(Path folder, Label label, long usedAtMillis) {
        this.folder = folder;
        this.label = label;
        this.usedAtMillis = usedAtMillis;
    }

    String path() {
        return label.path();
    }

    long bytes() {
        return label.bytes();
    }

    boolean isIdle() {
        return maker == null && users.isEmpty() && waiters == 0;
    }

    /** Whether it is being made for a job that has not started. */
    boolean isPrefetch() {
        return maker != null && maker.run() == null && waiters == 0;
    }

    CacheReport.Copy described() {
        CacheReport.State state = maker != null
                ? CacheReport.State.COPYING
                : users.isEmpty() ? CacheReport.State.IDLE : CacheReport.State.IN_USE;
        return new CacheReport.Copy(path(), bytes(), usedAtMillis / 1000, state);
    }
}
