package dev.oarlock.agent.data;

import dev.oarlock.core.agent.RunSpec;
import dev.oarlock.core.data.Input;
import dev.oarlock.wire.link.Background;
import dev.oarlock.wire.relay.Printable;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * Brings one run's inputs into its node's cache before it starts. The job reaches each through a link in the run's
 * folder, so its path is the same on every node, and the links tell a later agent what is in use.
 */
public final class InputStaging {
    private final NodeCaches caches;
    private final String node;
    private final Path folder;
    private final RunSpec spec;
    private final String run;
    private final StagingTask task;
    private Duration walltime;
    private long began;

    /** Null unless the inputs are being fetched. */
    private @Nullable Future<?> limit;

    InputStaging(NodeCaches caches, String node, Path folder, RunSpec spec) {
        this.caches = caches;
        this.node = node;
        this.folder = folder;
        this.spec = spec;
        run = spec.run().toString();
        task = new StagingTask(spec.job().user(), run);
        walltime = Duration.ofSeconds(spec.timing().walltimeSeconds());
    }

    /** Where a run that has this folder finds an input. */
    public static Path pathOf(Input input, Path folder) {
        return link(input, folder).resolve(Input.fileName(input.path()));
    }

    private static Path link(Input input, Path folder) {
        return folder.resolve("input." + input.name());
    }

    /** Blocks until every input is there, for the walltime at most. Returns what went wrong, if anything did. */
    public Optional<String> fetch() {
        startClock();
        try {
            for (Input input : spec.command().staged()) {
                Optional<String> problem =
                        fetch(input).map(cause -> cause.startsWith(input.path()) ? cause : input.path() + ": " + cause);
                if (problem.isPresent()) {
                    return Optional.of(Printable.line(
                            "Cannot stage the input " + input.name() + " on " + node + ": " + problem.get()));
                }
            }
            return Optional.empty();
        } finally {
            stopClock();
        }
    }

    public synchronized void setWalltime(long seconds) {
        walltime = Duration.ofSeconds(seconds);
        if (limit != null) {
            stopClock();
            setLimit();
        }
    }

    private synchronized void startClock() {
        began = System.nanoTime();
        setLimit();
    }

    private void setLimit() {
        limit = Background.after(
                walltime.minusNanos(System.nanoTime() - began),
                () -> Background.run(() -> cancel("the walltime passed during the copy; ask for more")));
    }

    private synchronized void stopClock() {
        Objects.requireNonNull(limit).cancel(false);
        limit = null;
    }

    private Optional<String> fetch(Input input) {
        try {
            Path copy = caches.of(node).obtain(task, input.path());
            Files.deleteIfExists(link(input, folder));
            Files.createSymbolicLink(link(input, folder), copy);
            return Optional.empty();
        } catch (FileSystemException e) {
            return Optional.of(
                    "cannot write to the node's cache: " + Objects.requireNonNullElse(e.getReason(), e.getMessage()));
        } catch (IOException | InterruptedException | RuntimeException e) {
            return Optional.of(Objects.requireNonNullElse(e.getMessage(), e.toString()));
        }
    }

    public void cancel(String why) {
        task.cancel(why);
        caches.with(node, cache -> cache.cancel(task, why));
    }

    /** Keeps what an earlier agent staged for the run from being evicted. */
    public void adopt() throws IOException {
        for (Input input : spec.command().staged()) {
            if (Files.isSymbolicLink(link(input, folder))) {
                Path copy = Files.readSymbolicLink(link(input, folder));
                caches.with(node, cache -> cache.keep(run, spec.job().user(), copy));
            }
        }
    }

    public void release() {
        caches.with(node, cache -> cache.release(run));
    }
}
