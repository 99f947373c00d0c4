package dev.oarlock.agent.cgroup;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** A run's cgroup under cgroup v1, with a folder for each controller that the host offers. */
final class CgroupV1 extends Cgroup {
    private final @Nullable Path freezer;
    private final @Nullable Path memory;
    private final @Nullable Path cpuset;
    private final @Nullable Path devices;

    CgroupV1(Map<String, String> folders) {
        // Controllers that are mounted together share a folder.
        super(folders.values().stream().distinct().map(Path::of).toList(), folder(folders, "pids"));
        freezer = folder(folders, "freezer");
        memory = folder(folders, "memory");
        cpuset = folder(folders, "cpuset");
        devices = folder(folders, "devices");
    }

    private static @Nullable Path folder(Map<String, String> folders, String controller) {
        String folder = folders.get(controller);
        return folder == null ? null : Path.of(folder);
    }

    @Override
    List<String> limit(CgroupLimits limits) throws IOException {
        if (cpuset != null) {
            CgroupFiles.write(cpuset.resolve("cpuset.mems"), CgroupFiles.read(cpuset.resolveSibling("cpuset.mems")));
            CgroupFiles.write(cpuset.resolve("cpuset.cpus"), limits.cpus().orElse(""));
        }
        if (memory != null && limits.memoryMb().isPresent()) {
            String bytes = Long.toString(limits.memoryMb().getAsLong() << 20);
            CgroupFiles.write(memory.resolve("memory.limit_in_bytes"), bytes);
            Path withSwap = memory.resolve("memory.memsw.limit_in_bytes");
            if (Files.exists(withSwap)) {
                CgroupFiles.write(withSwap, bytes);
            } else {
                CgroupFiles.write(memory.resolve("memory.swappiness"), "0");
            }
        }
        if (devices != null) {
            for (String device : limits.forbidden()) {
                CgroupFiles.write(devices.resolve("devices.deny"), "c " + device + " rwm");
            }
        }
        List<String> plan = new ArrayList<>();
        // A lone thread that moves itself through "tasks" spares the kernel the global lock of "cgroup.procs".
        folders().forEach(folder -> plan.add("join=" + folder.resolve("tasks")));
        if (freezer != null) {
            plan.addAll(List.of("freezer=" + freezer.resolve("freezer.state"), "frozen=FROZEN", "thawed=THAWED"));
        }
        return plan;
    }

    @Override
    void thaw() throws IOException {
        if (freezer != null) {
            CgroupFiles.write(freezer.resolve("freezer.state"), "THAWED");
        }
    }

    @Override
    public MemoryUse memory() {
        return memory == null
                ? new MemoryUse(0, 0)
                : new MemoryUse(
                        CgroupFiles.number(memory.resolve("memory.max_usage_in_bytes")),
                        CgroupFiles.sum(memory.resolve("memory.oom_control"), "oom_kill")
                                .orElse(0));
    }

    @Override
    public OptionalLong memoryBytes() {
        return memory == null
                ? OptionalLong.empty()
                : CgroupFiles.sum(memory.resolve("memory.stat"), "total_rss", "total_shmem");
    }

    @Override
    public OptionalLong cpuMillis() {
        return OptionalLong.empty();
    }
}
