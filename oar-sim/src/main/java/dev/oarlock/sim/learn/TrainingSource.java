package dev.oarlock.sim.learn;

import dev.oarlock.core.replay.Setup;
import dev.oarlock.core.replay.TraceJob;
import dev.oarlock.sim.experiment.ReplayInput;
import dev.oarlock.sim.experiment.WhatIf;
import dev.oarlock.sim.generate.PodBatches;
import dev.oarlock.sim.trace.Pod;
import dev.oarlock.sim.trace.PodList;
import java.util.List;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A workload to learn from, split by time. Training sees only what {@code draw} gives.
 *
 * @param identity differs if the jobs, the cluster or the split do
 * @param heldOut may be empty
 */
public record TrainingSource(
        String name,
        String identity,
        List<String> credits,
        Function<RandomGenerator, Episode> draw,
        List<Episode> validation,
        List<Episode> heldOut) {
    private static final int WINDOW = 1500;

    /** A quiet queue teaches nothing, so arrivals are sped up, by this factor at most. */
    private static final double MOST_LOAD = 1.3;

    /** One replay is at the mercy of a few jobs. Short validations are repeated at other loads, up to so many jobs. */
    private static final int VALIDATION_JOBS = 15_000;

    private static final int MOST_VALIDATION_LOADS = 5;

    /** Windows of a log, at random offsets and loads. */
    public static TrainingSource ofLog(ReplayInput input, Split split) {
        Setup setup = input.setup();
        List<TraceJob> training = split.training(input.jobs());
        List<TraceJob> validation = split.validation(input.jobs());
        List<TraceJob> heldOut = split.heldOut(input.jobs());
        int loads = Math.max(1, Math.min(MOST_VALIDATION_LOADS, VALIDATION_JOBS / validation.size()));
        return new TrainingSource(
                fileName(input.trace().origin().name()),
                identity(input, split, List.of()),
                input.trace().origin().credits(),
                random -> new Episode(
                        setup, WhatIf.scaled(window(training, WINDOW, random), random.nextDouble(1, MOST_LOAD))),
                IntStream.range(0, loads)
                        .mapToObj(at -> new Episode(setup, WhatIf.scaled(validation, 1 + (MOST_LOAD - 1) * at / loads)))
                        .toList(),
                heldOut.isEmpty() ? List.of() : List.of(new Episode(setup, heldOut)));
    }

    /** Contended {@link PodBatches} of these sizes: at random offsets to train on, and end to end otherwise. */
    public static TrainingSource ofBatches(ReplayInput input, List<Pod> pods, Split split, List<Integer> sizes) {
        Function<List<Pod>, Episode> cut = batch -> new Episode(
                input.setup(), PodList.jobs(PodBatches.cut(batch, input.setup().nodes(), 1)));
        List<Pod> training = split.training(pods);
        return new TrainingSource(
                fileName(input.trace().origin().name()) + " on " + fileName(input.cluster()),
                identity(input, split, sizes),
                input.trace().origin().credits(),
                random -> cut.apply(window(training, sizes.get(random.nextInt(sizes.size())), random)),
                endToEnd(split.validation(pods), sizes).map(cut).toList(),
                endToEnd(split.heldOut(pods), sizes).map(cut).toList());
    }

    private static <T> List<T> window(List<T> all, int wanted, RandomGenerator random) {
        int size = Math.min(wanted, all.size());
        int from = random.nextInt(all.size() - size + 1);
        return all.subList(from, from + size);
    }

    static Stream<List<Pod>> endToEnd(List<Pod> pods, List<Integer> sizes) {
        return sizes.stream()
                .flatMap(size -> IntStream.range(0, pods.size() / size)
                        .mapToObj(at -> pods.subList(at * size, (at + 1) * size)));
    }

    private static String identity(ReplayInput input, Split split, List<Integer> sizes) {
        return String.join(
                " ",
                input.trace().origin().sha256(),
                input.jobs().get(0).name(),
                input.setup().cluster().capacity() + " on "
                        + input.setup().nodes().size(),
                split + " " + sizes);
    }

    private static String fileName(String path) {
        return path.isEmpty() ? "the nodes given" : path.substring(path.lastIndexOf('/') + 1);
    }
}
