package dev.oarlock.core.replay;

import dev.oarlock.core.cluster.Amounts;
import dev.oarlock.core.policy.Policies;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.Arrays;
import java.util.Collection;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * How a replay went. Times are seconds, and means over time are from the first submission to the last end.
 *
 * @param meanCompletion from submission to end
 * @param utilisation the mean of the allocation of cores and, if there are any, of GPUs
 * @param fairness Jain's index of the users' mean bounded slowdowns: 1 if all fare alike, down to 1 / users
 * @param meanUserWait the mean over users of their mean wait, so that a user with many jobs counts as much as one with few
 * @param worstUserWait the highest mean wait of any user
 */
@RecordBuilder
public record Metrics(
        int jobs,
        long totalWait,
        long medianWait,
        long p99Wait,
        long maxWait,
        double meanCompletion,
        double meanBoundedSlowdown,
        long makespan,
        double cpuAllocation,
        double gpuAllocation,
        double memoryAllocation,
        double utilisation,
        double strandedGpus,
        double fragmentedGpus,
        double loadVariance,
        double meanQueueLength,
        int maxQueueLength,
        double energyKwh,
        int users,
        double fairness,
        double meanUserWait,
        double worstUserWait) {
    private static final double JOULES_PER_KWH = 3.6e6;

    private static final class UserSums {
        private int jobs;
        private long wait;
        private double slowdown;
    }

    /** From the schedule of a replay of one job or more, and the meter that observed it. */
    public static Metrics of(Schedule schedule, Meter meter) {
        int jobs = schedule.size();
        long[] waits = new long[jobs];
        long totalWait = 0;
        long totalRun = 0;
        double slowdown = 0;
        Map<String, UserSums> users = new LinkedHashMap<>();
        for (int rank = 0; rank < jobs; rank++) {
            waits[rank] = schedule.waited(rank);
            totalWait += waits[rank];
            totalRun += schedule.end(rank) - schedule.start(rank);
            slowdown += schedule.boundedSlowdown(rank);
            UserSums user = users.computeIfAbsent(schedule.job(rank).job().user(), name -> new UserSums());
            user.jobs++;
            user.wait += waits[rank];
            user.slowdown += schedule.boundedSlowdown(rank);
        }
        Arrays.sort(waits);
        DoubleSummaryStatistics userWaits = users.values().stream()
                .mapToDouble(user -> (double) user.wait / user.jobs)
                .summaryStatistics();
        Amounts capacity = schedule.cluster().capacity();
        double cores = Meter.part(meter.mean(Meter.Gauge.CORES), (double) capacity.cores());
        double gpus = Meter.part(meter.mean(Meter.Gauge.GPUS), capacity.gpus());
        return MetricsBuilder.builder()
                .jobs(jobs)
                .totalWait(totalWait)
                .medianWait(percentile(waits, 50))
                .p99Wait(percentile(waits, 99))
                .maxWait(waits[jobs - 1])
                .meanCompletion((double) (totalWait + totalRun) / jobs)
                .meanBoundedSlowdown(slowdown / jobs)
                .makespan(schedule.makespan())
                .cpuAllocation(cores)
                .gpuAllocation(gpus)
                .memoryAllocation(Meter.part(meter.mean(Meter.Gauge.MEMORY_MB), (double) capacity.memoryMb()))
                .utilisation(capacity.gpuThousandths() == 0 ? cores : (cores + gpus) / 2)
                .strandedGpus(meter.mean(Meter.Gauge.STRANDED_GPUS))
                .fragmentedGpus(meter.mean(Meter.Gauge.FRAGMENTED_GPUS))
                .loadVariance(meter.mean(Meter.Gauge.LOAD_VARIANCE))
                .meanQueueLength(meter.mean(Meter.Gauge.WAITING_JOBS))
                .maxQueueLength(meter.longestQueue())
                .energyKwh(meter.sum(Meter.Gauge.WATTS) / JOULES_PER_KWH)
                .users(users.size())
                .fairness(jain(users.values()))
                .meanUserWait(userWaits.getAverage())
                .worstUserWait(userWaits.getMax())
                .build();
    }

    /** Replays one job or more, and measures the result under the default power model. */
    public static Metrics ofReplay(Setup setup, Policies policies, long seed, List<TraceJob> jobs) {
        Meter meter = new Meter(setup.cluster(), PowerModel.DEFAULT);
        return of(new Replay(setup, policies, seed, jobs, meter).run(), meter);
    }

    public double meanWait() {
        return (double) totalWait / jobs;
    }

    /** The value at position {@code ceil(percent / 100 * n)}, counted from 1. */
    private static long percentile(long[] ascending, int percent) {
        return ascending[(int) (((long) ascending.length * percent + 99) / 100) - 1];
    }

    private static double jain(Collection<UserSums> users) {
        double sum = 0;
        double squares = 0;
        for (UserSums user : users) {
            double mean = user.slowdown / user.jobs;
            sum += mean;
            squares += mean * mean;
        }
        return sum * sum / (users.size() * squares);
    }
}
