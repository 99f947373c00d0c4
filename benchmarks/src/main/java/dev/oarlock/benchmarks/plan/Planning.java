package dev.oarlock.benchmarks.plan;

import dev.oarlock.core.plan.Planner;
import dev.oarlock.core.plan.cycle.PolicyRunner;
import dev.oarlock.core.plan.forecast.Forecast;
import dev.oarlock.core.plan.result.Cycle;
import dev.oarlock.core.policy.Policies;
import dev.oarlock.core.workload.Snapshot;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/** How long the planner takes on a full cluster with a long queue. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MILLISECONDS)
@Fork(
        value = 1,
        jvmArgs = {"-XX:+UseSerialGC", "-Xms2g", "-Xmx2g"})
@Warmup(iterations = 3, time = 4)
@Measurement(iterations = 3, time = 4)
@SuppressWarnings("NullAway.Init") // JMH fills the fields.
public class Planning {
    private static final int ENDINGS = 64;

    @Param("1000")
    public int nodes;

    @Param({"10000", "100000"})
    public int jobs;

    @Param({"CORES", "EVERYTHING"})
    public Mix mix;

    @Param("conservative")
    public String policy;

    private final Planner planner = new Planner(Policies.onClassPath(), PolicyRunner.DIRECT);
    private Snapshot full;
    private List<Snapshot> afterAnEnd;
    private int turn;

    @Setup
    public void fill() {
        BusyCluster cluster = new BusyCluster(planner, mix, policy, nodes, jobs);
        full = cluster.snapshot();
        afterAnEnd = full.holdings().jobs().stream()
                .limit(ENDINGS)
                .map(cluster::without)
                .toList();
        long planned = fullDepth().predictions().values().stream()
                .filter(job -> job.start().isPresent())
                .count();
        if (planned != jobs) {
            throw new IllegalStateException("only " + planned + " of " + jobs + " jobs were given a start");
        }
    }

    /** A start, a place and a reason for every waiting job. */
    @Benchmark
    public Forecast fullDepth() {
        return planner.forecast(full, BusyCluster.NOW);
    }

    /** What the controller waits for when a job has ended: which jobs start in its place. */
    @Benchmark
    public Cycle cycle() {
        return planner.cycle(afterAnEnd.get(turn++ % afterAnEnd.size()), BusyCluster.NOW);
    }
}
