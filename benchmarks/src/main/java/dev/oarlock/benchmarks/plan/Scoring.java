package dev.oarlock.benchmarks.plan;

import dev.oarlock.core.plan.Planner;
import dev.oarlock.core.plan.cycle.PolicyRunner;
import dev.oarlock.core.policy.Pass;
import dev.oarlock.core.policy.Policies;
import dev.oarlock.core.policy.Policy;
import dev.oarlock.core.workload.Workload;
import dev.oarlock.policies.learned.Judge;
import dev.oarlock.policies.learned.LearnedPolicy;
import dev.oarlock.policies.learned.Model;
import dev.oarlock.policies.learned.ShippedPolicy;
import java.lang.reflect.Proxy;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/** How long a learned policy takes to work out the features of a queue's jobs and to score them, without the planner. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MILLISECONDS)
@Fork(value = 1, jvmArgs = "-XX:+UseSerialGC")
@Warmup(iterations = 4, time = 2)
@Measurement(iterations = 5, time = 1)
@SuppressWarnings("NullAway.Init") // JMH calls fill.
public class Scoring {
    private static final int NODES = 100;
    private static final int JOBS = 1000;

    private Policy policy;
    private Pass recorded;
    private int scored;

    @Setup
    public void fill() {
        Planner usual = new Planner(Policies.onClassPath(), PolicyRunner.DIRECT);
        Workload workload = new Workload(new BusyCluster(usual, Mix.EVERYTHING, "easy", NODES, JOBS).snapshot());
        // Users with a past cost more to score.
        workload.snapshot().backlog().jobs().forEach(job -> workload.ran(job, 0, job.walltime() / 3));
        new Planner(new Policies(List.of(new Recorder()), List.of()), PolicyRunner.DIRECT)
                .forecast(workload.snapshot(), BusyCluster.NOW);

        Model model = new ShippedPolicy.Dqn().model();
        Judge judge = model.judge();
        Judge counting = Model.predicting(Objects.requireNonNull(model.runTimes()), (question, features) -> {
            scored++;
            return judge.score(question, features);
        });
        policy = new LearnedPolicy("dqn", false, () -> counting);
        if (thousandJobs() < JOBS) {
            throw new IllegalStateException("only " + scored + " of " + JOBS + " jobs were scored");
        }
    }

    @Benchmark
    public int thousandJobs() {
        scored = 0;
        policy.schedule(recorded);
        return scored;
    }

    /** Stands in for the queue's policy, and keeps a pass that gives the planner's answers again and starts nothing. */
    private final class Recorder implements Policy {
        @Override
        public String name() {
            return "easy";
        }

        @Override
        public void schedule(Pass pass) {
            Map<String, Object> answers = Map.of(
                    "now",
                    pass.now(),
                    "cluster",
                    pass.cluster(),
                    "free",
                    pass.free(),
                    "running",
                    pass.running(),
                    "waitingAlike",
                    pass.waitingAlike(),
                    "queuePlacement",
                    pass.queuePlacement(),
                    "overdue",
                    List.of(),
                    "usedShare",
                    0.01,
                    "matters",
                    true);
            Map<Object, Object> runs = new HashMap<>();
            pass.waiting().forEach(job -> runs.put(job.user(), pass.recentRuns(job.user())));
            recorded = (Pass) Proxy.newProxyInstance(
                    Pass.class.getClassLoader(),
                    new Class<?>[] {Pass.class},
                    (proxy, method, arguments) -> method.getName().equals("recentRuns")
                            ? runs.get(arguments[0])
                            : answers.get(method.getName()));
        }
    }
}
