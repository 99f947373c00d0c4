package dev.oarlock.agent.cgroup;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;

/** A run's cgroup under cgroup v2, which is one folder of the unified hierarchy. */
final class CgroupV2 extends Cgroup {
    private final Path folder;

    CgroupV2(Path folder) {
        super(List.of(folder), folder);
        this.folder = folder;
    }

    @Override
    List<String> limit(CgroupLimits limits) throws IOException {
        if (limits.cpus().isPresent()) {
            CgroupFiles.write(folder.resolve("cpuset.cpus"), limits.cpus().get());
        }
        if (limits.memoryMb().isPresent()) {
            CgroupFiles.write(
                    folder.resolve("memory.max"),
                    Long.toString(limits.memoryMb().getAsLong() << 20));
            Path swap = folder.resolve("memory.swap.max");
            if (Files.exists(swap)) {
                CgroupFiles.write(swap, "0");
            }
        }
        List<String> plan = new ArrayList<>(List.of(
                "join=" + folder.resolve("cgroup.procs"),
                "freezer=" + folder.resolve("cgroup.freeze"),
                "frozen=1",
                "thawed=0"));
        if (!limits.forbidden().isEmpty()) {
            plan.add("filter=" + folder);
            limits.forbidden().forEach(device -> plan.add("deny=" + device));
        }
        return plan;
    }

    @Override
    void thaw() throws IOException {
        CgroupFiles.write(folder.resolve("cgroup.freeze"), "0");
    }

    @Override
    public MemoryUse memory() {
        return new MemoryUse(
                CgroupFiles.number(folder.resolve("memory.peak")),
                CgroupFiles.sum(folder.resolve("memory.events"), "oom_kill").orElse(0));
    }

    @Override
    public OptionalLong memoryBytes() {
        return CgroupFiles.sum(folder.resolve("memory.stat"), "anon", "shmem");
    }

    @Override
    public OptionalLong cpuMillis() {
        return CgroupFiles.sum(folder.resolve("cpu.stat"), "usage_usec").stream()
                .map(micros -> micros / 1000)
                .findFirst();
    }
}
