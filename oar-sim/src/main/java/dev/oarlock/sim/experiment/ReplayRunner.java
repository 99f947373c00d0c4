package dev.oarlock.sim.experiment;

import dev.oarlock.core.policy.Placement;
import dev.oarlock.core.policy.Policies;
import dev.oarlock.core.replay.Meter;
import dev.oarlock.core.replay.Metrics;
import dev.oarlock.core.replay.PowerModel;
import dev.oarlock.core.replay.Replay;
import dev.oarlock.core.replay.Schedule;
import dev.oarlock.core.replay.UserOutcomes;
import dev.oarlock.core.text.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.DoubleConsumer;

/** Runs replays in parallel, one on each processor. They share nothing that changes, so each repeats exactly. */
public record ReplayRunner(Policies policies, long seed, PowerModel power) {
    private static final long REPORT_MILLIS = 200;

    /** The results in the variants' order. The part that is done, from 0 to 1, is reported on the calling thread. */
    public List<ReplayResult> run(List<ReplayVariant> variants, DoubleConsumer progress) throws InterruptedException {
        variants.stream().flatMap(variant -> variant.setup().queues().stream()).forEach(queue -> {
            policies.policy(queue.policy());
            policies.placement(queue.placement().isEmpty() ? Placement.FIRST.name() : queue.placement());
        });
        double jobs =
                variants.stream().mapToDouble(variant -> variant.jobs().size()).sum();
        LongAdder started = new LongAdder();
        ExecutorService threads =
                Executors.newFixedThreadPool(Runtime.getRuntime().availableProcessors());
        try {
            List<Future<ReplayResult>> futures = variants.stream()
                    .map(variant -> threads.submit(() -> replay(variant, started)))
                    .toList();
            threads.shutdown();
            while (!threads.awaitTermination(REPORT_MILLIS, TimeUnit.MILLISECONDS)) {
                progress.accept(started.sum() / jobs);
            }
            List<ReplayResult> results = new ArrayList<>();
            for (Future<ReplayResult> future : futures) {
                results.add(future.get());
            }
            return results;
        } catch (ExecutionException failure) {
            throw failure.getCause() instanceof Refusal refusal
                    ? refusal
                    : new IllegalStateException(failure.getCause());
        } finally {
            threads.shutdownNow();
        }
    }

    private ReplayResult replay(ReplayVariant variant, LongAdder started) {
        Meter meter = new Meter(variant.setup().cluster(), power);
        Replay replay = new Replay(variant.setup(), policies, seed, variant.jobs(), meter);
        variant.data().ifPresent(replay::copying);
        int counted = 0;
        while (replay.step()) {
            started.add((long) replay.started() - counted);
            counted = replay.started();
        }
        Schedule schedule = replay.run();
        return new ReplayResult(
                variant, schedule, Metrics.of(schedule, meter), UserOutcomes.of(schedule, variant.setup(), policies));
    }
}
