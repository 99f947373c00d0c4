package dev.oarlock.core.agent;

import java.util.List;
import java.util.UUID;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What a node and its runs used since its last report. Null stands for what could not be measured.
 *
 * @param atMillis when the period ended, by the node's clock. It rises from one report of a node to the next
 * @param load null in a report that only closes the accounts of runs that ended
 */
public record UsageReport(
        String node, long atMillis, @Nullable NodeLoad load, List<RunUse> runs) implements FromAgent {

    public UsageReport {
        runs = List.copyOf(runs);
    }

    /**
     * The whole node, jobs or not, as means over the period.
     *
     * @param cores how many were busy
     */
    public record NodeLoad(double cores, long memoryMb, List<GpuLoad> gpus) {
        public NodeLoad {
            gpus = List.copyOf(gpus);
        }
    }

    /**
     * One GPU.
     *
     * @param busy the part of the time that a kernel ran on it, from 0 to 1
     */
    public record GpuLoad(
            String uuid,
            @Nullable Double busy,
            @Nullable Long memoryMb,
            @Nullable Double watts) {}

    /**
     * One run's part of the node.
     *
     * @param seconds how much of the period it was watched for; 0 if it only ended
     * @param cpuSeconds since the run began, so that a lost report loses none
     * @param cores how many it kept busy during the period
     * @param memoryMb the most that was seen in the period
     */
    public record RunUse(
            UUID run, double seconds, double cpuSeconds, double cores, long memoryMb, GpuUse gpu, Idle idle) {}

    /**
     * What a run did with its GPUs. Times are in GPU-seconds, of which a quarter of a GPU counts a quarter.
     *
     * @param measured the time that they were held and their load was known
     * @param busy the time that they computed for this run
     * @param idle the measured time at which they had no load from it at all
     * @param memoryMb the most that was seen, over all of them together
     */
    public record GpuUse(
            double measured,
            double busy,
            double idle,
            @Nullable Long memoryMb,
            @Nullable Double joules) {
        public static final GpuUse NONE = new GpuUse(0, 0, 0, null, null);

        /** This period followed by another. */
        public GpuUse then(GpuUse next) {
            return new GpuUse(
                    measured + next.measured,
                    busy + next.busy,
                    idle + next.idle,
                    combined(memoryMb, next.memoryMb, Math::max),
                    combined(joules, next.joules, Double::sum));
        }

        /** This GPU and another, in the same period. */
        public GpuUse beside(GpuUse other) {
            GpuUse sum = then(other);
            return new GpuUse(
                    sum.measured, sum.busy, sum.idle, combined(memoryMb, other.memoryMb, Long::sum), sum.joules);
        }

        private static <T> @Nullable T combined(@Nullable T one, @Nullable T other, BinaryOperator<T> both) {
            return one == null ? other : other == null ? one : both.apply(one, other);
        }
    }

    /**
     * The GPU that a run has left idle the longest, without a break and up to now.
     *
     * @param gpu its index on the node
     * @param seconds 0 if none is idle
     */
    public record Idle(int gpu, long seconds) {
        public static final Idle NONE = new Idle(0, 0);
    }
}
