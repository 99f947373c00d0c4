package dev.oarlock.cli.split;

import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;

/**
 * The output while it is being written: a hidden folder beside the real one. The shards all appear by one rename, or
 * none does.
 */
final class PendingOutput implements AutoCloseable {
    private static final Pattern SHARD = Pattern.compile("shard-\\d{4}(\\.csv|\\.jsonl)?");

    private final Path typed;
    private final Path out;
    private final boolean replace;
    private final Path scratch;
    private final Path shards;
    private final CompletableFuture<Void> closed = new CompletableFuture<>();
    private volatile boolean stopped;

    PendingOutput(Path typed, Path input, boolean replace) throws IOException {
        this.typed = typed;
        this.replace = replace;
        out = Files.exists(typed) ? typed.toRealPath() : typed.toAbsolutePath().normalize();
        if (input.toRealPath().startsWith(out)) {
            throw Refusal.malformed("the shards need a folder of their own, and " + input + " is in " + typed
                    + "; name a new one with --out");
        }
        checkFree();
        Path parent = Objects.requireNonNull(out.getParent());
        if (!Files.isDirectory(parent)) {
            Files.createDirectories(parent);
        }
        if (!Files.isWritable(parent)) {
            throw Refusal.malformed(
                    "you cannot write in " + parent + "; give --out a new folder within one of your own");
        }
        scratch = Files.createTempDirectory(parent, ".oarsplit-");
        shards = Files.createDirectory(scratch.resolve("shards"));
    }

    /** Even with --force, nothing is deleted but shards. */
    private void checkFree() throws IOException {
        if (!Files.exists(out, LinkOption.NOFOLLOW_LINKS)) {
            return;
        }
        if (!Files.isDirectory(out)) {
            throw Refusal.malformed(typed + " is not a folder; name a new one with --out");
        }
        // The rename would leave the user's shell in a folder that is gone, and cannot replace a mount point.
        boolean current = out.equals(Path.of("").toAbsolutePath());
        if (current || !device(out).equals(device(Objects.requireNonNull(out.getParent())))) {
            throw Refusal.malformed("the shards take the place of --out, and " + typed + " is "
                    + (current ? "the current folder" : "a mount point") + "; name a new folder within it");
        }
        List<String> names;
        try (Stream<Path> entries = Files.list(out)) {
            names = entries.limit(3L * ShardProportions.MOST + 1)
                    .map(entry -> String.valueOf(entry.getFileName()))
                    .toList();
        }
        for (String name : names) {
            if (!SHARD.matcher(name).matches()) {
                throw Refusal.malformed(
                        typed + " holds " + Excerpt.of(name) + ", which is no shard; name a new folder with --out");
            }
        }
        if (!names.isEmpty() && !replace) {
            throw Refusal.malformed(typed + " already holds shards; add --force to replace them, or name a new folder");
        }
    }

    private static Object device(Path folder) throws IOException {
        return Files.getAttribute(folder, "unix:dev");
    }

    Path shard(String name) {
        return shards.resolve(name);
    }

    /** A file for the source's own use. */
    Path notes() {
        return scratch.resolve("notes");
    }

    /** Whether this is the folder that the shards are made in, or the one that they will replace. */
    boolean isAt(Path folder) throws IOException {
        return Files.isSameFile(folder, scratch) || (Files.exists(out) && Files.isSameFile(folder, out));
    }

    /** For another thread: makes the work fail at its next step, and waits until it has cleaned up. */
    void stop() {
        stopped = true;
        closed.join();
    }

    void checkNotStopped() {
        if (stopped) {
            throw Refusal.unavailable("stopped; nothing was written");
        }
    }

    void publish() throws IOException {
        checkFree();
        if (!Files.exists(out)) {
            Files.move(shards, out, StandardCopyOption.ATOMIC_MOVE);
            return;
        }
        // Whoever made the folder private meant its contents.
        Files.setPosixFilePermissions(shards, Files.getPosixFilePermissions(out));
        Path old = Files.move(out, scratch.resolve("old"), StandardCopyOption.ATOMIC_MOVE);
        try {
            Files.move(shards, out, StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException failure) {
            Files.move(old, out, StandardCopyOption.ATOMIC_MOVE);
            throw failure;
        }
    }

    @Override
    public void close() throws IOException {
        try {
            PathUtils.deleteDirectory(scratch);
        } finally {
            closed.complete(null);
        }
    }
}
