package dev.oarlock.agent.cgroup;

import dev.oarlock.core.text.Refusal;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The parent cgroup, in each hierarchy, beneath which the agent makes its runs' cgroups, and the controllers that work
 * there. It is the agent's own cgroup or one delegated to it, and nothing outside it is changed.
 */
public final class CgroupHierarchies {
    private static final Logger LOG = LoggerFactory.getLogger(CgroupHierarchies.class);
    private static final List<String> V1_CONTROLLERS = List.of("freezer", "memory", "cpuset", "devices", "pids");
    /** Under v2 a cgroup that gives controllers to its children may hold no process, so they go to this child. */
    private static final String LEAF = "oarlock";

    private final Map<String, Path> parents;
    private final Set<String> controllers;
    private final List<Path> forSupervisors;
    private final OptionalLong mostProcesses;

    private CgroupHierarchies(Map<String, Path> parents, Set<String> controllers, List<Path> forSupervisors) {
        this.parents = parents;
        this.controllers = controllers;
        this.forSupervisors = forSupervisors;
        Path pids = parents.getOrDefault("pids", parents.get(Cgroup.UNIFIED));
        mostProcesses = pids == null || !controllers.contains("pids")
                ? OptionalLong.empty()
                : Stream.concat(
                                Stream.of(Path.of("/proc/sys/kernel/pid_max"), Path.of("/proc/sys/kernel/threads-max")),
                                Stream.iterate(pids, Objects::nonNull, Path::getParent)
                                        .map(folder -> folder.resolve("pids.max")))
                        .map(CgroupFiles::read)
                        .filter(text -> text.matches("\\d+"))
                        .mapToLong(Long::parseLong)
                        .min();
    }

    public static CgroupHierarchies none() {
        return new CgroupHierarchies(Map.of(), Set.of(), List.of());
    }

    /**
     * Finds out what this host lets the agent do.
     *
     * @param delegated a cgroup's path from the root, such as {@code /system.slice/oarlock-jobs.service}
     * @param supervisor the program, which alone can try a device filter
     */
    public static CgroupHierarchies find(@Nullable String delegated, Path supervisor) throws IOException {
        Map<String, Path> folders = folders(delegated);
        boolean v1 = V1_CONTROLLERS.stream().anyMatch(folders::containsKey);
        List<Path> forSupervisors = new ArrayList<>();
        if (delegated != null) {
            if (folders.values().stream().noneMatch(Files::isDirectory)) {
                throw Refusal.malformed("There is no cgroup " + delegated
                        + ". Start the unit that holds it first, or leave --cgroup out to use the agent's own.");
            }
            folders.values().stream().filter(Files::isDirectory).distinct().forEach(forSupervisors::add);
        }
        Path unified = folders.get(Cgroup.UNIFIED);
        if (v1) {
            return v1(folders, forSupervisors);
        }
        return unified != null && usable(unified) ? v2(unified, delegated != null, supervisor) : none();
    }

    private static Map<String, Path> folders(@Nullable String cgroup) {
        return CgroupMounts.folders(
                CgroupFiles.read(Path.of("/proc/self/mountinfo")),
                CgroupFiles.read(Path.of("/proc/self/cgroup")),
                cgroup);
    }

    private static CgroupHierarchies v1(Map<String, Path> folders, List<Path> forSupervisors) throws IOException {
        Map<String, Path> own = folders(null);
        Map<String, Path> parents = new TreeMap<>();
        for (String controller : V1_CONTROLLERS) {
            // systemd makes no cgroup for a unit in the v1 hierarchies that it leaves alone, cpuset and freezer.
            Stream.of(folders.get(controller), own.get(controller))
                    .filter(folder -> folder != null && usable(folder))
                    .findFirst()
                    .ifPresent(folder -> parents.put(controller, folder));
        }
        return new CgroupHierarchies(parents, parents.keySet(), forSupervisors);
    }

    private static CgroupHierarchies v2(Path parent, boolean delegated, Path supervisor) throws IOException {
        Set<String> controllers = new TreeSet<>();
        if (vacate(parent, delegated)) {
            for (String controller :
                    CgroupFiles.read(parent.resolve("cgroup.controllers")).split(" ", -1)) {
                if (List.of("cpuset", "memory", "pids").contains(controller)) {
                    CgroupFiles.write(parent.resolve("cgroup.subtree_control"), "+" + controller);
                    controllers.add(controller);
                }
            }
        } else {
            LOG.warn(
                    "Other programs share the cgroup {}, so it cannot limit cores or memory. Start the agent with"
                            + " its systemd unit, or under 'systemd-run --scope -p Delegate=yes'.",
                    parent);
        }
        if (canFilterDevices(parent, supervisor)) {
            controllers.add("devices");
        }
        return new CgroupHierarchies(
                Map.of(Cgroup.UNIFIED, parent), controllers, delegated ? List.of(parent.resolve(LEAF)) : List.of());
    }

    /** Returns false if the cgroup holds processes that are not the agent's to move. */
    private static boolean vacate(Path parent, boolean delegated) throws IOException {
        boolean isRoot = !Files.exists(parent.resolve("cgroup.type"));
        if (isRoot && !delegated) {
            return true;
        }
        List<Long> pids = CgroupFiles.pids(parent);
        if (!delegated && !pids.equals(List.of(ProcessHandle.current().pid()))) {
            return false;
        }
        Path leaf = Files.createDirectories(parent.resolve(LEAF));
        for (long pid : isRoot ? List.<Long>of() : pids) {
            CgroupFiles.write(leaf.resolve("cgroup.procs"), Long.toString(pid));
        }
        return true;
    }

    private static boolean usable(Path parent) {
        File probe = probe(parent).toFile();
        return probe.mkdir() && probe.delete();
    }

    private static boolean canFilterDevices(Path parent, Path supervisor) throws IOException {
        Path probe = Files.createDirectory(probe(parent));
        try {
            Process trial = new ProcessBuilder(supervisor.toString(), "can-filter", probe.toString()).start();
            return trial.onExit().join().exitValue() == 0;
        } finally {
            Files.delete(probe);
        }
    }

    private static Path probe(Path parent) {
        return parent.resolve("oar-probe-" + UUID.randomUUID());
    }

    /** Takes the spawner, and so every supervisor, out of the agent's cgroup, whose processes end with the agent. */
    public void shelter(long spawner) throws IOException {
        for (Path folder : forSupervisors) {
            CgroupFiles.write(folder.resolve("cgroup.procs"), Long.toString(spawner));
        }
    }

    public boolean limitsCores() {
        return controllers.contains("cpuset");
    }

    public boolean limitsMemory() {
        return controllers.contains("memory");
    }

    /** How many the kernel and the cgroups above allow in all. Empty if a run's cannot be limited. */
    public OptionalLong mostProcesses() {
        return mostProcesses;
    }

    public boolean limitsDevices() {
        return controllers.contains("devices");
    }

    /** The folders of a run's cgroup, by controller. Under v1 a hierarchy that would limit nothing is left out. */
    public Map<String, String> place(String name, CgroupLimits limits) {
        Map<String, String> folders = new TreeMap<>();
        parents.forEach((controller, parent) -> {
            boolean idle = (controller.equals("cpuset") && limits.cpus().isEmpty())
                    || (controller.equals("devices") && limits.forbidden().isEmpty());
            if (!idle) {
                folders.put(controller, parent.resolve(name).toString());
            }
        });
        return folders;
    }
}
