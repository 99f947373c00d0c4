package dev.oarlock.benchmarks.plan;

import dev.oarlock.core.cluster.Hardware;
import java.util.List;
import java.util.Map;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/** What the jobs of a benchmark ask for. Every node has 8 cores on two sockets. */
public enum Mix {
    /** Cores on one node, cores anywhere, sockets, and up to 64 whole nodes. */
    CORES {
        @Override
        List<String> requests(RandomGenerator random) {
            int die = random.nextInt(100);
            return List.of(
                    die < 45
                            ? "host=1/core=" + random.nextInt(1, 9)
                            : die < 60
                                    ? "core=" + random.nextInt(1, 65)
                                    : die < 65
                                            ? "cpu=" + random.nextInt(1, 5)
                                            : die < 75
                                                    ? "host=" + random.nextInt(2, 9) + "/core=" + random.nextInt(1, 5)
                                                    : die < 97
                                                            ? "host=" + random.nextInt(1, 9)
                                                            : "host=" + random.nextInt(9, 65));
        }
    },

    /** Half as above. The rest have GPUs and shares of them, memory, filters, racks, two groups or alternatives. */
    EVERYTHING {
        @Override
        List<String> requests(RandomGenerator random) {
            return switch (random.nextInt(20)) {
                case 0, 1, 2 -> List.of("gpu=" + random.nextInt(1, 5));
                case 3 -> List.of("gpu=" + 0.25 * random.nextInt(1, 3));
                case 4 -> List.of("host=" + random.nextInt(2, 5) + "/gpu=4");
                case 5 -> List.of("host=1/core=" + random.nextInt(1, 5) + ",mem=" + (4 << random.nextInt(4)) + "G");
                case 6 -> List.of("{gpu_model='A100'}/host=1/gpu=" + random.nextInt(1, 3));
                case 7 -> List.of("rack=1/host=" + random.nextInt(2, 5));
                case 8 -> List.of("host=1/gpu=1+core=" + random.nextInt(1, 9));
                case 9 -> List.of("host=2", "host=4");
                default -> CORES.requests(random);
            };
        }
    };

    private static final int NODES_PER_RACK = 40;

    /** A job's alternatives, without their walltime. */
    abstract List<String> requests(RandomGenerator random);

    /** With GPUs, every other node has four, of one of two models. */
    Hardware node(int index) {
        int gpus = this == EVERYTHING && index % 2 == 0 ? 4 : 0;
        return new Hardware(
                "node" + index,
                List.of(4, 4),
                64 * 1024,
                IntStream.range(0, gpus)
                        .mapToObj(gpu -> new Hardware.Gpu(
                                gpu, index + "-" + gpu, index % 4 == 0 ? "A100" : "V100", 40_000, gpu / 2, List.of()))
                        .toList(),
                Map.of("rack", "r" + index / NODES_PER_RACK));
    }
}
