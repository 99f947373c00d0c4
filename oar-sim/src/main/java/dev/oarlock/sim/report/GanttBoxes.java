package dev.oarlock.sim.report;

import dev.oarlock.core.cluster.Allocation;
import dev.oarlock.core.cluster.Amounts;
import dev.oarlock.core.cluster.Cluster;
import dev.oarlock.core.cluster.Pool;
import dev.oarlock.core.replay.Schedule;
import dev.oarlock.core.replay.TraceJob;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * The jobs of a stretch of time as boxes. The planner only counts, so the boxes are stacked here: each job takes the
 * lowest free ranges of its pools.
 *
 * @param height the cores or GPUs of the whole cluster
 * @param nodes where each node's range begins
 * @param jobs the name, user, wait, cores and GPUs of each job
 * @param boxes start, end, bottom, top and the index of the job, with times counted from the first submission
 */
record GanttBoxes(double height, List<Band> nodes, List<List<Object>> jobs, List<double[]> boxes) {
    private static final int JOBS_IN_WINDOW = 600;
    private static final int MOST_BOXES = 12_000;

    record Band(String name, double bottom) {}

    /** Seconds from the first submission. */
    record TimeSpan(long from, long to) {}

    private record HeldRange(long end, int pool, long from, long to) {}

    /** The whole of a short replay, and of a long one the stretch in which the jobs that waited longest were started. */
    static TimeSpan window(Schedule schedule) {
        if (schedule.size() <= 2 * JOBS_IN_WINDOW) {
            return new TimeSpan(0, Math.max(1, schedule.makespan()));
        }
        int[] byStart = byStart(IntStream.range(0, schedule.size()), schedule);
        long waited = 0;
        long most = -1;
        int last = 0;
        for (int at = 0; at < byStart.length; at++) {
            waited += schedule.waited(byStart[at])
                    - (at < JOBS_IN_WINDOW ? 0 : schedule.waited(byStart[at - JOBS_IN_WINDOW]));
            if (at >= JOBS_IN_WINDOW && waited > most) {
                most = waited;
                last = at;
            }
        }
        long from = schedule.start(byStart[last - JOBS_IN_WINDOW]) - schedule.firstSubmit();
        return new TimeSpan(from, Math.max(from + 3600, schedule.start(byStart[last]) - schedule.firstSubmit()));
    }

    private static int[] byStart(IntStream ranks, Schedule schedule) {
        return ranks.boxed()
                .sorted(Comparator.comparingLong(schedule::start))
                .mapToInt(Integer::intValue)
                .toArray();
    }

    static GanttBoxes of(Schedule schedule, TimeSpan window, Pool.Kind kind) {
        Cluster cluster = schedule.cluster();
        double unit = kind == Pool.Kind.GPU ? Pool.WHOLE_GPU : 1;
        Map<Integer, TreeMap<Long, Long>> free = new HashMap<>();
        Map<Integer, Band> bands = new LinkedHashMap<>();
        long height = 0;
        for (Pool pool : cluster.pools()) {
            if (pool.kind() == kind) {
                bands.putIfAbsent(
                        pool.node(),
                        new Band(cluster.node(pool.node()).orElseThrow().name(), height / unit));
                free.put(pool.id(), new TreeMap<>(Map.of(height, height + pool.capacity())));
                height += pool.capacity();
            }
        }
        long origin = schedule.firstSubmit();
        List<List<Object>> jobs = new ArrayList<>();
        List<double[]> boxes = new ArrayList<>();
        PriorityQueue<HeldRange> taken = new PriorityQueue<>(Comparator.comparingLong(HeldRange::end));
        IntStream shown = IntStream.range(0, schedule.size())
                .filter(rank -> schedule.end(rank) - origin > window.from && schedule.start(rank) - origin < window.to);
        for (int rank : byStart(shown, schedule)) {
            while (!taken.isEmpty() && taken.element().end <= schedule.start(rank)) {
                HeldRange over = taken.remove();
                release(Objects.requireNonNull(free.get(over.pool)), over.from, over.to);
            }
            List<HeldRange> ranges = take(schedule.allocation(rank), schedule.end(rank), free);
            if (boxes.size() + ranges.size() > MOST_BOXES) {
                break;
            }
            taken.addAll(ranges);
            for (HeldRange range : ranges) {
                boxes.add(new double[] {
                    (double) (schedule.start(rank) - origin),
                    (double) (range.end - origin),
                    range.from / unit,
                    range.to / unit,
                    jobs.size()
                });
            }
            TraceJob job = schedule.job(rank);
            Amounts held = schedule.amounts(rank);
            jobs.add(List.of(job.name(), job.job().user(), schedule.waited(rank), held.cores(), held.gpus()));
        }
        return new GanttBoxes(height / unit, List.copyOf(bands.values()), jobs, boxes);
    }

    /** Free ranges are kept for each pool, as a map from their starts to their ends. */
    private static List<HeldRange> take(Allocation allocation, long end, Map<Integer, TreeMap<Long, Long>> free) {
        List<HeldRange> ranges = new ArrayList<>();
        for (Allocation.Part part : allocation.parts()) {
            TreeMap<Long, Long> gaps = free.get(part.pool());
            long left = part.amount();
            while (gaps != null && left > 0 && !gaps.isEmpty()) {
                Map.Entry<Long, Long> gap = gaps.pollFirstEntry();
                long to = Math.min(gap.getValue(), gap.getKey() + left);
                if (to < gap.getValue()) {
                    gaps.put(to, gap.getValue());
                }
                ranges.add(new HeldRange(end, part.pool(), gap.getKey(), to));
                left -= to - gap.getKey();
            }
        }
        return ranges;
    }

    private static void release(NavigableMap<Long, Long> gaps, long from, long to) {
        Map.Entry<Long, Long> below = gaps.lowerEntry(from);
        Long above = gaps.remove(to);
        gaps.put(below != null && below.getValue() == from ? below.getKey() : from, above == null ? to : above);
    }
}
