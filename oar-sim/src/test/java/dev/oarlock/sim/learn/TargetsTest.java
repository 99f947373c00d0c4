package dev.oarlock.sim.learn;

import dev.oarlock.core.policy.Policy;
import dev.oarlock.core.replay.Metrics;
import dev.oarlock.core.replay.Setup;
import dev.oarlock.core.replay.TraceJob;
import dev.oarlock.policies.heuristics.FairShareFirst;
import dev.oarlock.policies.learned.ShippedPolicy;
import dev.oarlock.sim.experiment.PolicyChoice;
import dev.oarlock.sim.generate.PodBatches;
import dev.oarlock.sim.trace.InputLines;
import dev.oarlock.sim.trace.Pod;
import dev.oarlock.sim.trace.PodList;
import dev.oarlock.sim.trace.Trace;
import dev.oarlock.sim.trace.TraceFiles;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Holds the shipped models to their targets on jobs that they were neither trained nor chosen on, and prints the figures
 * of the manual. {@code -Doarlock.traces=FOLDER} must name a copy of the public traces.
 */
@EnabledIfSystemProperty(named = "oarlock.traces", matches = ".+")
class TargetsTest {
    private static final Path TRACES = Path.of(System.getProperty("oarlock.traces", ""));
    private static final Policy DQN = new ShippedPolicy.Dqn();

    /** With {@code -Doarlock.thorough} the rivals are replayed too, and only shown. */
    private static final List<Policy> POLICIES = System.getProperty("oarlock.thorough") == null
            ? List.of(DQN)
            : List.of(DQN, new ShippedPolicy.Ppo(), Teacher.POLICY, new FairShareFirst());

    private static double shown(String what, EvaluationSet.Evaluation results, Objective objective) {
        double ratio = results.ratio(objective);
        System.out.printf(
                Locale.ROOT, "%s %s %.3f%n", what, objective.text(), objective == Objective.GPU ? 1 / ratio : ratio);
        return ratio;
    }

    private static EvaluationSet.Evaluation joined(List<EvaluationSet.Evaluation> parts) {
        return new EvaluationSet.Evaluation(
                parts.stream().flatMap(part -> part.runs().stream()).toList(),
                parts.stream().flatMap(part -> part.baseline().stream()).toList());
    }

    private static EvaluationSet log(String file, int firstPercent) {
        Trace trace = TraceFiles.jobs(TRACES.resolve(file));
        List<TraceJob> jobs = trace.jobs();
        return new EvaluationSet(List.of(new Episode(
                trace.origin().setup().orElseThrow(), jobs.subList(jobs.size() * firstPercent / 100, jobs.size()))));
    }

    private static Map<Objective, Double> floors(double wait, double slowdown, double longest, double overUsers) {
        return new EnumMap<>(Map.of(
                Objective.WAIT, wait,
                Objective.SLOWDOWN, slowdown,
                Objective.LONGEST_WAIT, longest,
                Objective.FAIRNESS, overUsers));
    }

    @Test
    void onTheLastThirtyPercentOfTheRealLogs() {
        Map<String, EvaluationSet> logs = new LinkedHashMap<>();
        for (String log : List.of("KTH-SP2-1996-2.1", "HPC2N-2002-2.2", "SDSC-SP2-1998-4.2")) {
            logs.put(log, log("swf/" + log + "-cln.swf.gz", 70));
        }
        Map<Objective, Double> targets = floors(0.72, 0.47, 1.7, 0.60);
        SoftAssertions all = new SoftAssertions();
        for (Policy policy : POLICIES) {
            List<EvaluationSet.Evaluation> each = new ArrayList<>();
            logs.forEach((log, bench) -> {
                EvaluationSet.Evaluation results = bench.of(policy);
                targets.keySet().forEach(objective -> shown(policy.name() + " " + log, results, objective));
                each.add(results);
            });
            check(all, policy, "logs", joined(each), targets);
        }
        EvaluationSet.Evaluation plain = joined(logs.values().stream()
                .map(bench -> bench.of(new FairShareFirst()))
                .toList());
        all.assertThat(plain.ratio(Objective.WAIT)).as("fairshare").isLessThanOrEqualTo(1);
        all.assertAll();
    }

    /** The models were trained and chosen on the first half. */
    @ParameterizedTest
    @ValueSource(ints = {0, 50})
    void onPhillyFromThisPercentOn(int first) {
        EvaluationSet bench = log("philly-gpus.swf.gz", first);
        SoftAssertions all = new SoftAssertions();
        POLICIES.forEach(
                policy -> check(all, policy, "philly from " + first, bench.of(policy), floors(0.5, 0.45, 1.7, 0.7)));
        all.assertAll();
    }

    @Test
    void onBatchesOfThePodsAfterTheFirstFourThousand() {
        List<Episode> batches = new ArrayList<>();
        for (String cluster : List.of("1type", "2types", "3types")) {
            Setup setup = TraceFiles.nodes(TRACES.resolve("gpu-scenario/nodes_" + cluster + ".csv"));
            try (InputLines lines = InputLines.open(TRACES.resolve("alibaba2023/openb_pod_list_default.csv"))) {
                List<Pod> pods = PodBatches.suitable(PodList.read(lines), setup.nodes());
                TrainingSource.endToEnd(new Split(3000, 1000).heldOut(pods), List.of(200, 500, 1000))
                        .forEach(batch ->
                                batches.add(new Episode(setup, PodList.jobs(PodBatches.cut(batch, setup.nodes(), 1)))));
            }
        }
        EvaluationSet bench = new EvaluationSet(batches);
        Map<String, List<Metrics>> weak = new TreeMap<>();
        Stream.of("random", "round-robin")
                .forEach(name ->
                        weak.put(name, bench.of(new PolicyChoice(name, "")).runs()));
        Map<Objective, Double> targets = new EnumMap<>(
                Map.of(Objective.WAIT, 0.65, Objective.LONGEST_WAIT, 1.2, Objective.BALANCE, 0.85, Objective.GPU, 1.0));
        SoftAssertions all = new SoftAssertions();
        for (Policy policy : POLICIES) {
            EvaluationSet.Evaluation results = bench.of(policy);
            check(all, policy, "easy:best", results, targets);
            weak.forEach((name, runs) -> check(
                    all,
                    policy,
                    name,
                    new EvaluationSet.Evaluation(results.runs(), runs),
                    Map.of(Objective.WAIT, 0.4)));
        }
        all.assertAll();
    }

    private static void check(
            SoftAssertions all,
            Policy policy,
            String against,
            EvaluationSet.Evaluation results,
            Map<Objective, Double> targets) {
        String what = policy.name() + " " + against;
        targets.forEach((objective, target) -> {
            double ratio = shown(what, results, objective);
            if (policy.equals(DQN)) {
                all.assertThat(ratio).as(what + " " + objective.text()).isLessThanOrEqualTo(target);
            }
        });
    }
}
