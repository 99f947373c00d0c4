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

    /** Why an input is not there. It is temporary if it is only that other jobs fill the cache. */
    public record Problem(String text, boolean temporary) {}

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
    public Optional<Problem> fetch() {
        startClock();
        try {
            return spec.command().staged().stream()
                    .flatMap(input -> fetch(input).stream())
                    .findFirst();
        } finally {
            stopClock();
        }
    }

    /** How long the copies took. The wait for room in the cache does not count against the walltime. */
    public synchronized Duration took() {
        return Duration.ofNanos(System.nanoTime() - began - task.waitedNanos());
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
        limit = Background.after(walltime.minus(took()), () -> Background.run(this::checkTime));
    }

    private void checkTime() {
        synchronized (this) {
            if (limit != null && took().compareTo(walltime) < 0) {
                setLimit();
                return;
            }
        }
        cancel("the walltime passed during the copy; ask for more");
    }

    private synchronized void stopClock() {
        Objects.requireNonNull(limit).cancel(false);
        limit = null;
    }

    private Optional<Problem> fetch(Input input) {
        try {
            Path copy = caches.of(node).obtain(task, input.path());
            Files.deleteIfExists(link(input, folder));
            Files.createSymbolicLink(link(input, folder), copy);
            return Optional.empty();
        } catch (IOException | InterruptedException | RuntimeException e) {
            String cause = e instanceof FileSystemException unwritten
                    ? "cannot write to the node's cache: "
                            + Objects.requireNonNullElse(unwritten.getReason(), e.getMessage())
                    : Objects.requireNonNullElse(e.getMessage(), e.toString());
            String text = "Cannot stage the input " + input.name() + " on " + node + ": "
                    + (cause.startsWith(input.path()) ? cause : input.path() + ": " + cause);
            return Optional.of(new Problem(Printable.line(text), e instanceof CacheFull));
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
