package dev.oarlock.sim.report;

import dev.oarlock.core.cluster.Amounts;
import dev.oarlock.core.replay.Schedule;
import dev.oarlock.sim.experiment.ReplayResult;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Mean waits by kind of job, which shows who gains and who loses.
 *
 * @param jobs how many there are of each kind
 * @param meanWaits for each replay, and within it for each kind
 */
record WaitBreakdown(List<String> kinds, List<Integer> jobs, List<List<Long>> meanWaits) {
    private static final int MOST_USERS = 15;

    /** By GPUs where jobs have any, and otherwise by cores, in powers of two. */
    static WaitBreakdown bySize(List<ReplayResult> results) {
        Schedule first = results.get(0).schedule();
        boolean gpus = IntStream.range(0, first.size())
                .anyMatch(rank -> first.amounts(rank).gpuThousandths() > 0);
        Map<Long, List<Integer>> sizes = IntStream.range(0, first.size())
                .boxed()
                .collect(Collectors.groupingBy(
                        rank -> size(first.amounts(rank), gpus), TreeMap::new, Collectors.toList()));
        Map<String, List<Integer>> kinds = new LinkedHashMap<>();
        sizes.forEach((size, ranks) -> kinds.put(name(size, gpus ? "GPU" : "core"), ranks));
        return of(kinds, results);
    }

    /** The users with the most jobs. */
    static WaitBreakdown byUser(List<ReplayResult> results) {
        Schedule first = results.get(0).schedule();
        Map<String, List<Integer>> kinds = new LinkedHashMap<>();
        IntStream.range(0, first.size())
                .boxed()
                .collect(Collectors.groupingBy(rank -> first.job(rank).job().user(), TreeMap::new, Collectors.toList()))
                .entrySet()
                .stream()
                .sorted(Comparator.comparingInt(user -> -user.getValue().size()))
                .limit(MOST_USERS)
                .forEach(user -> kinds.put(user.getKey().isEmpty() ? "unknown" : user.getKey(), user.getValue()));
        return of(kinds, results);
    }

    /** The next power of two, or -1 for none at all, or 0 for part of one GPU. */
    private static long size(Amounts held, boolean gpus) {
        double amount = gpus ? held.gpus() : (double) held.cores();
        return amount == 0 ? -1 : amount < 1 ? 0 : Long.highestOneBit(2 * (long) Math.ceil(amount) - 1);
    }

    private static String name(long size, String unit) {
        if (size < 1) {
            return (size < 0 ? "no " : "part of a ") + unit;
        }
        return size <= 2 ? ReportText.count(size, unit) : (size / 2 + 1) + "-" + ReportText.count(size, unit);
    }

    private static WaitBreakdown of(Map<String, List<Integer>> kinds, List<ReplayResult> results) {
        return new WaitBreakdown(
                List.copyOf(kinds.keySet()),
                kinds.values().stream().map(List::size).toList(),
                results.stream()
                        .map(result -> kinds.values().stream()
                                .map(ranks -> Math.round(ranks.stream()
                                        .mapToLong(result.schedule()::waited)
                                        .average()
                                        .orElse(0)))
                                .toList())
                        .toList());
    }
}
