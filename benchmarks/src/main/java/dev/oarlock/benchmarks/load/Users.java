package dev.oarlock.benchmarks.load;

import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;

/** Submits a seeded mix of jobs, each with an {@code oarsub} of its own, for a hundred projects. */
final class Users {
    private static final int AT_ONCE = 128;
    /** Four cores go with each GPU, which leaves half of every node's cores for a job that fits. */
    private static final List<String> SHAPES = List.of(
            "gpu=1/core=4",
            "gpu=1/core=4",
            "gpu=1/core=4",
            "gpu=1/core=4,mem=16G",
            "gpu=0.5/core=2",
            "gpu=0.25/core=1",
            "host=1/gpu=2/core=4",
            "host=1/gpu=2/core=4",
            "host=1/gpu=4/core=4");

    private static final List<String> WIDE_SHAPES = List.of("host=1/gpu=8/core=4", "host=2/gpu=8/core=4");
    private static final int JOBS_PER_WIDE_JOB = 50;
    private static final List<String> WALLTIMES = List.of("2h", "4h", "8h", "12h", "1d");

    private final Path directory;
    private final AtomicLong drawn = new AtomicLong();
    private final AtomicLong acknowledged = new AtomicLong();

    Users(Path directory) {
        this.directory = directory;
    }

    long acknowledged() {
        return acknowledged.get();
    }

    void submit(long count) {
        AtomicLong left = new AtomicLong(count);
        submitWhile(() -> left.getAndDecrement() > 0);
    }

    /** The condition is asked before each job, from many threads. */
    void submitWhile(BooleanSupplier more) {
        Runnable user = () -> {
            while (more.getAsBoolean()) {
                Relay.run(directory, next());
                acknowledged.incrementAndGet();
            }
        };
        CompletableFuture.allOf(IntStream.range(0, AT_ONCE)
                        .mapToObj(at -> CompletableFuture.runAsync(user, task -> new Thread(task).start()))
                        .toArray(CompletableFuture<?>[]::new))
                .join();
    }

    List<String> next() {
        SplittableRandom random = new SplittableRandom(drawn.incrementAndGet());
        List<String> shapes = random.nextInt(JOBS_PER_WIDE_JOB) == 0 ? WIDE_SHAPES : SHAPES;
        String request = shapes.get(random.nextInt(shapes.size())) + ",walltime="
                + WALLTIMES.get(random.nextInt(WALLTIMES.size()));
        return List.of("oarsub", "--project", "p" + random.nextInt(100), "-l", request, "./train.sh");
    }
}
