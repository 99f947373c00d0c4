package dev.oarlock.sim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oarlock.core.plan.Planner;
import dev.oarlock.core.plan.cycle.PolicyRunner;
import dev.oarlock.core.plan.forecast.Prediction;
import dev.oarlock.core.plan.playout.LikelyStart;
import dev.oarlock.core.policy.Policies;
import dev.oarlock.core.replay.Replay;
import dev.oarlock.core.replay.Schedule;
import dev.oarlock.core.replay.TraceJob;
import dev.oarlock.core.workload.Snapshot;
import dev.oarlock.sim.trace.Trace;
import dev.oarlock.sim.trace.TraceFiles;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Compares what waiting jobs are told on submission with when they start in a replay, and prints the figures of the
 * manual. {@code -Doarlock.traces=FOLDER} must name a copy of the public traces. {@code -Doarlock.thorough} takes more
 * and longer samples, in minutes instead of seconds.
 */
@EnabledIfSystemProperty(named = "oarlock.traces", matches = ".+")
class LikelyStartAccuracyTest {
    private static final Path TRACES = Path.of(System.getProperty("oarlock.traces", ""));
    private static final boolean THOROUGH = Boolean.getBoolean("oarlock.thorough");
    private static final int JOBS = THOROUGH ? 10_000 : 6000;
    private static final int SAMPLES = THOROUGH ? 120 : 30;

    /** The first jobs find an empty cluster, and the last have nobody to overtake them. */
    private static final int MARGIN = 500;

    /** In place of the server's time limit, so that the figures are the same on any machine. */
    private static final int CYCLES = THOROUGH ? 2000 : 600;

    private static final String PHILLY = "philly-gpus";
    private static final Policies POLICIES = Policies.onClassPath();
    private static final Map<String, Trace> LOGS = new LinkedHashMap<>();

    private record Submitted(int rank, long time, Snapshot snapshot) {}

    private record Sample(long planned, LikelyStart likely, long actual) {}

    @BeforeAll
    static void read() {
        Stream.of("swf/KTH-SP2-1996-2.1-cln", "swf/SDSC-SP2-1998-4.2-cln", "swf/HPC2N-2002-2.2-cln", PHILLY)
                .forEach(log -> LOGS.put(log, TraceFiles.jobs(TRACES.resolve(log + ".swf.gz"))));
    }

    @ParameterizedTest
    @ValueSource(strings = {"easy", "fairshare", "dqn"})
    void theErrorIsHalvedAndTheRangeHoldsMostStarts(String policy) {
        Map<String, List<Sample>> byLog = new LinkedHashMap<>();
        LOGS.forEach((log, trace) -> byLog.put(log, samples(log, trace, policy)));
        byLog.forEach((log, samples) -> System.out.printf(
                Locale.ROOT,
                "%s %s: median error %d min by walltimes, %d min likely, ratio %.2f; %.0f%% of %d in range%n",
                policy,
                log,
                medianError(samples, Sample::planned) / 60,
                medianError(samples, sample -> sample.likely().at()) / 60,
                errorRatio(samples),
                100 * inRange(samples),
                samples.size()));

        // One log's sample is too small to judge by. Philly's errors are judged apart, since they dwarf the others.
        assertThat(inRange(joined(byLog))).isBetween(0.7, 0.9);
        assertThat(errorRatio(byLog.remove(PHILLY))).isLessThanOrEqualTo(0.5);
        assertThat(errorRatio(joined(byLog))).isLessThanOrEqualTo(0.5);
    }

    /** Jobs that did not start at once, evenly spread over a stretch of the log. */
    private static List<Sample> samples(String log, Trace trace, String policy) {
        // Philly's jobs are so long that its cluster takes thousands of them to fill.
        int first = log.equals(PHILLY) ? 0 : trace.jobs().size() * 6 / 10;
        List<TraceJob> jobs = trace.jobs().subList(first, first + JOBS);
        Replay replay = new Replay(
                trace.origin().setup().orElseThrow().withPolicy(policy, ""), POLICIES, 0, jobs, Replay.Observer.NONE);
        List<Submitted> waiting = new ArrayList<>();
        int rank = MARGIN;
        while (replay.step()) {
            for (; rank < JOBS - MARGIN && jobs.get(rank).submitTime() <= replay.now(); rank++) {
                if (replay.snapshot().backlog().job(jobs.get(rank).job().id()) != null) {
                    waiting.add(new Submitted(rank, replay.now(), replay.snapshot()));
                }
            }
        }
        Schedule schedule = replay.run();
        Planner planner = new Planner(POLICIES, PolicyRunner.DIRECT);
        List<Sample> samples = new ArrayList<>();
        int taken = Math.min(SAMPLES, waiting.size());
        for (int at = 0; at < taken; at++) {
            Submitted job = waiting.get(at * waiting.size() / taken);
            long id = jobs.get(job.rank).job().id();
            Prediction planned =
                    planner.explain(job.snapshot, job.time, id).orElseThrow().prediction();
            AtomicInteger left = new AtomicInteger(CYCLES);
            planner.likelyStarts(job.snapshot, job.time, Set.of(id), () -> left.getAndDecrement() > 0)
                    .of(planned, job.time)
                    .ifPresent(likely ->
                            samples.add(new Sample(planned.start().orElseThrow(), likely, schedule.start(job.rank))));
        }
        return samples;
    }

    private static List<Sample> joined(Map<String, List<Sample>> byLog) {
        return byLog.values().stream().flatMap(List::stream).toList();
    }

    private static long medianError(List<Sample> samples, ToLongFunction<Sample> told) {
        return samples.stream()
                .mapToLong(sample -> Math.abs(told.applyAsLong(sample) - sample.actual))
                .sorted()
                .toArray()[samples.size() / 2];
    }

    private static double errorRatio(List<Sample> samples) {
        return (double) medianError(samples, sample -> sample.likely.at()) / medianError(samples, Sample::planned);
    }

    private static double inRange(List<Sample> samples) {
        return samples.stream()
                        .filter(sample -> sample.likely.earliest() <= sample.actual)
                        .filter(sample -> sample.actual <= sample.likely.latest())
                        .count()
                / (double) samples.size();
    }
}
