package dev.oarlock.agent.cgroup;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One run's cgroup, which under v1 is a folder in each hierarchy. With no folder at all, it does nothing. */
public abstract sealed class Cgroup permits CgroupV1, CgroupV2 {
    /** What the kernel says of a run's memory. Either figure is 0 where it does not say. */
    public record MemoryUse(long peakBytes, long kills) {}

    static final String UNIFIED = "unified";

    private static final Set<PosixFilePermission> READABLE = PosixFilePermissions.fromString("rwxr-xr-x");

    private final List<Path> folders;

    private final @Nullable Path withPids;

    Cgroup(List<Path> folders, @Nullable Path withPids) {
        this.folders = folders;
        this.withPids = withPids;
    }

    /** Takes the folders by controller, as {@link CgroupHierarchies#place} gave them, perhaps to an earlier agent. */
    public static Cgroup at(Map<String, String> folders) {
        String unified = folders.get(UNIFIED);
        return unified == null ? new CgroupV1(folders) : new CgroupV2(Path.of(unified));
    }

    /** Makes the cgroup, and returns the entries of the supervisor's plan by which it uses it. May be repeated. */
    public final List<String> create(CgroupLimits limits) throws IOException {
        for (Path folder : folders) {
            // Whatever the umask: runtimes size themselves by the limits that they read here.
            Files.setPosixFilePermissions(Files.createDirectories(folder), READABLE);
        }
        if (withPids != null && limits.processes().isPresent()) {
            CgroupFiles.write(
                    withPids.resolve("pids.max"),
                    Long.toString(limits.processes().getAsLong()));
        }
        return limit(limits);
    }

    /** The limit, if it has refused a fork. */
    public final OptionalLong reachedProcessLimit() {
        return withPids == null
                        || CgroupFiles.sum(withPids.resolve("pids.events"), "max")
                                        .orElse(0)
                                == 0
                ? OptionalLong.empty()
                : Stream.of(CgroupFiles.read(withPids.resolve("pids.max")))
                        .filter(text -> text.matches("\\d+"))
                        .mapToLong(Long::parseLong)
                        .findFirst();
    }

    abstract List<String> limit(CgroupLimits limits) throws IOException;

    abstract void thaw() throws IOException;

    public abstract MemoryUse memory();

    /** Without the page cache that the kernel could take back. */
    public abstract OptionalLong memoryBytes();

    public abstract OptionalLong cpuMillis();

    public final boolean isEmpty() {
        return folders.isEmpty();
    }

    final List<Path> folders() {
        return folders;
    }

    public final List<Long> pids() {
        List<Long> pids = new ArrayList<>();
        for (Path folder : folders.isEmpty() ? folders : deepestFirst(folders.get(0))) {
            pids.addAll(CgroupFiles.pids(folder));
        }
        return pids;
    }

    /** Returns false if processes are still inside, after sending each a SIGKILL. */
    public final boolean remove() {
        if (removeAll(folders)) {
            return true;
        }
        pids().forEach(pid -> ProcessHandle.of(pid).ifPresent(ProcessHandle::destroyForcibly));
        try {
            thaw();
        } catch (IOException e) {
            // The freezer was empty, and is gone already.
        }
        return removeAll(folders.stream()
                .flatMap(folder -> deepestFirst(folder).stream())
                .toList());
    }

    /** Stops at the first that is busy, so that the others go on holding its processes. */
    private static boolean removeAll(List<Path> folders) {
        return folders.stream().map(Path::toFile).allMatch(folder -> folder.delete() || !folder.exists());
    }

    /** The user of an unprivileged agent can make cgroups inside the run's. */
    private static List<Path> deepestFirst(Path folder) {
        List<Path> all = new ArrayList<>();
        File[] inside = folder.toFile().listFiles(File::isDirectory);
        for (File child : inside == null ? new File[0] : inside) {
            all.addAll(deepestFirst(child.toPath()));
        }
        all.add(folder);
        return all;
    }
}
