package dev.oarlock.sim.report;

import dev.oarlock.core.cluster.Amounts;
import dev.oarlock.core.replay.Schedule;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** A schedule as series for plots, each of a bounded length however many jobs there are. */
final class ScheduleCurves {
    private static final int PERCENTILE_STEPS = 200;

    private ScheduleCurves() {}

    /** Means over equal slices of time: the allocated percent of the cores and GPUs, and the jobs that wait. */
    @SuppressWarnings("ArrayRecordComponent") // Only written out as JSON, never compared.
    record OverTime(double[] cores, double[] gpus, double[] waiting) {}

    static OverTime overTime(Schedule schedule, long step) {
        int slices = (int) ((schedule.makespan() + step - 1) / step);
        Slices cores = new Slices(schedule, step, slices);
        Slices gpus = new Slices(schedule, step, slices);
        Slices waiting = new Slices(schedule, step, slices);
        Amounts capacity = schedule.cluster().capacity();
        for (int rank = 0; rank < schedule.size(); rank++) {
            Amounts held = schedule.amounts(rank);
            cores.add(schedule.start(rank), schedule.end(rank), 100.0 * held.cores() / capacity.cores());
            gpus.add(
                    schedule.start(rank),
                    schedule.end(rank),
                    100.0 * held.gpuThousandths() / Math.max(1, capacity.gpuThousandths()));
            waiting.add(schedule.job(rank).readyTime(), schedule.start(rank), 1);
        }
        return new OverTime(cores.means(), gpus.means(), waiting.means());
    }

    /** Pairs of a wait and the percent of jobs that waited no longer, in finer steps through the last percent. */
    static List<double[]> waits(Schedule schedule) {
        long[] waits = IntStream.range(0, schedule.size())
                .mapToLong(schedule::waited)
                .sorted()
                .toArray();
        return DoubleStream.concat(
                        IntStream.range(0, PERCENTILE_STEPS).mapToDouble(step -> (double) step / PERCENTILE_STEPS),
                        DoubleStream.of(0.997, 0.999, 0.9999, 1))
                .mapToInt(part -> Math.max(1, (int) Math.ceil(part * waits.length)))
                .distinct()
                .mapToObj(position ->
                        new double[] {(double) waits[position - 1], twoDecimals(100.0 * position / waits.length)})
                .toList();
    }

    private static double twoDecimals(double value) {
        return Math.round(value * 100) / 100.0;
    }

    /** Sums intervals into slices, at a cost that does not depend on their length. */
    private static final class Slices {
        private final long origin;
        private final long length;
        private final long step;
        private final double[] rises;
        private final double[] corrections;

        Slices(Schedule schedule, long step, int slices) {
            this.origin = schedule.firstSubmit();
            this.length = schedule.makespan();
            this.step = step;
            rises = new double[slices + 1];
            corrections = new double[slices + 1];
        }

        void add(long from, long to, double amount) {
            rise(from - origin, amount);
            rise(to - origin, -amount);
        }

        /** Counts from the start of the slice, and takes back the part that came before the time. */
        private void rise(long time, double amount) {
            rises[(int) (time / step)] += amount;
            corrections[(int) (time / step)] -= amount * (time % step);
        }

        double[] means() {
            double[] means = new double[rises.length - 1];
            double level = 0;
            for (int slice = 0; slice < means.length; slice++) {
                level += rises[slice];
                long seconds = Math.min(step, length - slice * step);
                means[slice] = twoDecimals(level + corrections[slice] / seconds);
            }
            return means;
        }
    }
}
