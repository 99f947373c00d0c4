package dev.oarlock.agent.run;

import dev.oarlock.agent.hardware.KernelFiles;
import java.util.Arrays;
import java.util.List;

/** Reads a run's processes, CPU time and memory from {@code /proc}, where no cgroup gives them. */
final class ProcessTable {
    /** USER_HZ is 100 on every architecture that Linux and Java share. */
    private static final long MILLIS_PER_TICK = 10;

    private static final int USER_TIME = 11;
    private static final int CHILDRENS_USER_TIME = 13;
    private static final int CHILDRENS_SYSTEM_TIME = 14;

    private ProcessTable() {}

    static List<Long> descendants(long supervisor) {
        return ProcessHandle.of(supervisor).stream()
                .flatMap(ProcessHandle::descendants)
                .map(ProcessHandle::pid)
                .toList();
    }

    /** A process that has ended counts with the parent that waited for it, in the end the supervisor. */
    static long cpuMillis(long supervisor, List<Long> pids) {
        long ticks = ticks(supervisor, CHILDRENS_USER_TIME);
        for (long pid : pids) {
            ticks += ticks(pid, USER_TIME);
        }
        return ticks * MILLIS_PER_TICK;
    }

    private static long ticks(long pid, int firstField) {
        String stat = read(pid, "stat");
        String[] fields = stat.substring(stat.lastIndexOf(')') + 1).strip().split(" ", -1);
        return fields.length <= CHILDRENS_SYSTEM_TIME
                ? 0
                : Arrays.stream(fields, firstField, CHILDRENS_SYSTEM_TIME + 1)
                        .mapToLong(Long::parseLong)
                        .sum();
    }

    static long memoryBytes(List<Long> pids) {
        return pids.stream()
                .flatMap(pid -> read(pid, "status").lines())
                .filter(line -> line.startsWith("RssAnon:") || line.startsWith("RssShmem:"))
                .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")) << 10)
                .sum();
    }

    /** With neither cgroup nor supervisor, a variable that only this run has is the last trace of its processes. */
    static boolean killMarked(String variable) {
        List<ProcessHandle> marked = ProcessHandle.allProcesses()
                .filter(process -> ("\0" + read(process.pid(), "environ")).contains("\0" + variable + "\0"))
                .toList();
        marked.forEach(ProcessHandle::destroyForcibly);
        return !marked.isEmpty();
    }

    private static String read(long pid, String file) {
        return KernelFiles.running().read("proc/" + pid + "/" + file).orElse("");
    }
}
