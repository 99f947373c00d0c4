package dev.oarlock.core.replay;

import dev.oarlock.core.workload.Job;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Works out from when each job of a replay could have started, had resources been free. */
final class EligibleTimes {
    private EligibleTimes() {}

    /** By rank: once the job was ready, its parents had ended and its array's cap had room. Never after its start. */
    static long[] times(Schedule schedule) {
        long[] times = new long[schedule.size()];
        long[] ids = new long[schedule.size()];
        Map<Long, List<Integer>> arrays = new HashMap<>();
        Map<Long, Long> arrayEnds = new HashMap<>();
        for (int rank = 0; rank < times.length; rank++) {
            Job job = schedule.job(rank).job();
            ids[rank] = job.id();
            times[rank] = job.readyTime();
            if (job.array() != 0) {
                arrays.computeIfAbsent(job.array(), array -> new ArrayList<>()).add(rank);
                arrayEnds.merge(job.array(), schedule.end(rank), Math::max);
            }
        }
        arrays.values().forEach(ranks -> applyCap(schedule, ranks, times));
        for (int rank = 0; rank < times.length; rank++) {
            Job job = schedule.job(rank).job();
            for (long parent : job.parents()) {
                int found = Arrays.binarySearch(ids, parent);
                times[rank] = Math.max(times[rank], found < 0 ? 0 : schedule.end(found));
            }
            for (long array : job.parentArrays()) {
                times[rank] = Math.max(times[rank], arrayEnds.getOrDefault(array, 0L));
            }
            times[rank] = Math.min(times[rank], schedule.start(rank));
        }
        return times;
    }

    /** Under a cap of 2, the third job to start had to wait for the first end, the fourth for the second, and so on. */
    private static void applyCap(Schedule schedule, List<Integer> ranks, long[] times) {
        int cap = schedule.job(ranks.get(0)).job().arrayCap();
        if (cap > 0) {
            long[] ends = ranks.stream().mapToLong(schedule::end).sorted().toArray();
            List<Integer> byStart = ranks.stream()
                    .sorted(Comparator.comparingLong(schedule::start))
                    .toList();
            for (int at = cap; at < ends.length; at++) {
                times[byStart.get(at)] = Math.max(times[byStart.get(at)], ends[at - cap]);
            }
        }
    }
}
