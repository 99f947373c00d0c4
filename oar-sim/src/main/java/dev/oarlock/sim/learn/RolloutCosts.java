package dev.oarlock.sim.learn;

import dev.oarlock.core.cluster.Amounts;
import dev.oarlock.core.cluster.Cluster;
import dev.oarlock.core.replay.Meter;
import dev.oarlock.core.replay.PowerModel;
import dev.oarlock.core.replay.Replay;
import dev.oarlock.core.replay.Schedule;
import dev.oarlock.core.replay.TraceJob;
import dev.oarlock.core.workload.Running;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * What one rollout cost, objective by objective, in cells of equal length. It is known only in hindsight, from true run
 * times, and reaches a policy only as a reward. The cells depend on the jobs alone, so rollouts can be compared.
 */
final class RolloutCosts implements Replay.Observer {
    /** In the run time of the job that a typical busy second belongs to. */
    private static final int CELLS_PER_RUN = 16;

    private static final int MOST_CELLS_PER_JOB = 4;

    /** The longest wait is stood in for by the sum of this power of the waits, which every long one adds to. */
    private static final int POWER = 4;

    private final Meter meter;
    private final Amounts capacity;
    private final long origin;
    private final long length;
    private final Map<Objective, Series> costs = new EnumMap<>(Objective.class);
    private final Map<Objective, Series> rates = new EnumMap<>(Objective.class);
    private final Series waitingWork = new Series();
    private final Series runningWork = new Series();

    /** A number for each cell, and 0 beyond the last. */
    static final class Series {
        private double[] values = new double[256];
        private int cells;
        private double total;

        private void add(int cell, double value) {
            if (cell >= values.length) {
                values = Arrays.copyOf(values, 2 * cell);
            }
            values[cell] += value;
            cells = Math.max(cells, cell + 1);
            total += value;
        }

        double at(int cell) {
            return cell < cells ? values[cell] : 0;
        }
    }

    RolloutCosts(Episode episode) {
        Cluster cluster = episode.setup().cluster();
        meter = new Meter(cluster, PowerModel.DEFAULT);
        capacity = cluster.capacity();
        List<TraceJob> jobs = episode.jobs();
        origin = jobs.get(0).submitTime();
        double runs = 0;
        double squares = 0;
        long last = origin;
        for (TraceJob job : jobs) {
            double run = (double) Math.min(job.run(), job.job().walltime());
            runs += run;
            squares += run * run;
            last = Math.max(last, job.readyTime());
        }
        length = 1
                + (long) Math.max(
                        squares / runs / CELLS_PER_RUN, (double) (last - origin) / jobs.size() / MOST_CELLS_PER_JOB);
        for (Objective objective : Objective.values()) {
            costs.put(objective, new Series());
            rates.put(objective, new Series());
        }
    }

    int cellOf(long time) {
        return (int) ((time - origin) / length);
    }

    private long startOf(int cell) {
        return origin + cell * length;
    }

    int cells() {
        return of(Objective.CPU).cells;
    }

    Series of(Objective objective) {
        return Objects.requireNonNull(costs.get(objective));
    }

    /** For the objectives that waiting jobs run up: what a cell would cost if things stayed as they are at its start. */
    Series rate(Objective objective) {
        return Objects.requireNonNull(rates.get(objective));
    }

    /** In cells of the whole cluster, at the start of each cell. */
    Series waitingWork() {
        return waitingWork;
    }

    Series runningWork() {
        return runningWork;
    }

    /** How much more of the cost would make the objective's figure worse by a factor of e, at the margin. */
    double unit(Objective objective) {
        return switch (objective) {
            case GPU, CPU -> (double) cells() * length;
            case LONGEST_WAIT -> POWER * of(objective).total;
            case WAIT, FAIRNESS, SLOWDOWN, BALANCE, COMPLETION, ENERGY, QUEUE -> of(objective).total;
        };
    }

    @Override
    public void elapsed(long from, long to) {
        double idleGpus = capacity.gpuThousandths() == 0 ? 0 : 1 - meter.now(Meter.Gauge.GPUS) / capacity.gpus();
        accrue(Objective.GPU, from, to, idleGpus);
        accrue(Objective.CPU, from, to, 1 - meter.now(Meter.Gauge.CORES) / capacity.cores());
        // On one node the variance is only the dust of rounding.
        double variance = meter.now(Meter.Gauge.LOAD_VARIANCE);
        accrue(Objective.BALANCE, from, to, variance < 1e-9 ? 0 : variance);
        accrue(Objective.ENERGY, from, to, meter.now(Meter.Gauge.WATTS));
    }

    @Override
    public void started(TraceJob job, Running running) {
        meter.started(job, running);
    }

    @Override
    public void ended(TraceJob job, Running running, long now) {
        meter.ended(job, running, now);
    }

    private void accrue(Objective objective, long from, long to, double perSecond) {
        Series series = of(objective);
        for (int cell = cellOf(from); startOf(cell) < to; cell++) {
            series.add(cell, perSecond * (Math.min(to, startOf(cell + 1)) - Math.max(from, startOf(cell))));
        }
    }

    /** Adds what each job cost, once the replay is over. */
    void close(Schedule schedule) {
        Map<String, Integer> jobsOfUser = new HashMap<>();
        for (int rank = 0; rank < schedule.size(); rank++) {
            jobsOfUser.merge(schedule.job(rank).job().user(), 1, Integer::sum);
        }
        for (int rank = 0; rank < schedule.size(); rank++) {
            long start = schedule.start(rank);
            long end = schedule.end(rank);
            long ready = Math.min(start, schedule.job(rank).readyTime());
            double perSlowdown = 1.0 / Math.max(end - start, Schedule.SHORTEST_RUN);
            double share = schedule.cluster().partOfWhole(schedule.amounts(rank));
            accrue(Objective.WAIT, ready, start, 1);
            accrue(
                    Objective.FAIRNESS,
                    ready,
                    start,
                    1.0 / jobsOfUser.getOrDefault(schedule.job(rank).job().user(), 1));
            accrue(Objective.QUEUE, ready, start, 1);
            accrue(Objective.SLOWDOWN, ready, start, perSlowdown);
            accrue(Objective.COMPLETION, ready, end, 1);
            // Every job has a slowdown of 1 to begin with.
            of(Objective.SLOWDOWN).total++;
            for (int cell = cellOf(ready); startOf(cell) < start; cell++) {
                double before = (double) Math.max(0, startOf(cell) - ready);
                double after = (double) (Math.min(start, startOf(cell + 1)) - ready);
                of(Objective.LONGEST_WAIT).add(cell, raised(after) - raised(before));
                if (before > 0) {
                    rate(Objective.WAIT).add(cell, (double) length);
                    rate(Objective.SLOWDOWN).add(cell, length * perSlowdown);
                    rate(Objective.LONGEST_WAIT).add(cell, raised(before + length) - raised(before));
                    waitingWork.add(cell, share * (end - start) / length);
                }
            }
            for (int cell = cellOf(start) + 1; startOf(cell) < end; cell++) {
                runningWork.add(cell, share * (end - startOf(cell)) / length);
            }
        }
    }

    private static double raised(double wait) {
        return Math.pow(wait, POWER);
    }
}
