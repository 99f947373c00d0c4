package dev.oarlock.sim.generate;

import dev.oarlock.core.cluster.Hardware;
import dev.oarlock.core.cluster.Pool;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.sim.trace.Pod;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Cuts a contended batch from a GPU trace that was recorded on a far larger cluster. Long runs and long silences are
 * shortened, and then time is squeezed until the batch offers the load that is wanted. The trace's bursts remain.
 */
public final class PodBatches {
    private static final long LONGEST_RUN = 3600;
    private static final long LONGEST_GAP = 600;

    private PodBatches() {}

    /** The pods that are no larger than the cluster's largest GPU node. Batches are runs of these. */
    public static List<Pod> suitable(List<Pod> pods, List<Hardware> nodes) {
        Hardware largest = nodes.stream()
                .filter(node -> !node.gpus().isEmpty())
                .max(Comparator.comparingInt((Hardware node) -> node.gpus().size())
                        .thenComparingInt(Hardware::cores))
                .orElseThrow(() -> Refusal.malformed("the cluster has no GPUs; a batch is cut for one that has"));
        return pods.stream()
                .filter(pod -> pod.cores() <= largest.cores()
                        && pod.memoryMb() <= largest.memoryMb()
                        && pod.gpus() <= largest.gpus().size())
                .toList();
    }

    /** While the pods arrive, they ask for {@code load} times the GPUs of these nodes. */
    public static List<Pod> cut(List<Pod> pods, List<Hardware> nodes, double load) {
        long[] clock = new long[pods.size()];
        long work = 0;
        for (int at = 0; at < clock.length; at++) {
            Pod pod = pods.get(at);
            clock[at] = at == 0
                    ? 0
                    : clock[at - 1]
                            + Math.min(
                                    LONGEST_GAP,
                                    pod.created() - pods.get(at - 1).created());
            work += run(pod) * pod.gpus() * pod.gpuMilli();
        }
        long capacity = nodes.stream().mapToLong(node -> node.gpus().size()).sum() * Pool.WHOLE_GPU;
        long span = (long) (work / (capacity * load));
        return IntStream.range(0, clock.length)
                .mapToObj(at -> pods.get(at)
                        .at(clock[at] == 0 ? 0 : clock[at] * span / clock[clock.length - 1], run(pods.get(at))))
                .toList();
    }

    private static long run(Pod pod) {
        return Math.min(LONGEST_RUN, pod.run());
    }
}
