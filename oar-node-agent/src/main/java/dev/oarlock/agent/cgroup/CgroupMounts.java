package dev.oarlock.agent.cgroup;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Where a cgroup is in the file system, from {@code /proc/self/mountinfo} and {@code /proc/self/cgroup}. */
final class CgroupMounts {
    private CgroupMounts() {}

    /**
     * The folder of a cgroup in each hierarchy that shows it, by controller or {@link Cgroup#UNIFIED}.
     *
     * @param named a cgroup's path from the root, or null for the process's own
     */
    static Map<String, Path> folders(String mountinfo, String membership, @Nullable String named) {
        Map<String, Path> own = new HashMap<>();
        membership.lines().map(line -> line.split(":", 3)).forEach(fields -> {
            for (String controller : fields[1].split(",", -1)) {
                own.put(controller.isEmpty() ? Cgroup.UNIFIED : controller, Path.of(named == null ? fields[2] : named));
            }
        });
        Map<String, Path> folders = new TreeMap<>();
        for (String line :
                mountinfo.lines().filter(line -> line.contains(" - cgroup")).toList()) {
            String[] fields = line.split(" ", -1);
            // In a container a mount shows only a branch of its hierarchy.
            Path branch = Path.of(fields[3]);
            String options = line.contains(" - cgroup2 ") ? Cgroup.UNIFIED : fields[fields.length - 1];
            for (String controller : options.split(",", -1)) {
                Path cgroup = own.get(controller);
                if (cgroup != null && cgroup.startsWith(branch)) {
                    folders.putIfAbsent(controller, Path.of(fields[4]).resolve(branch.relativize(cgroup)));
                }
            }
        }
        return folders;
    }
}
