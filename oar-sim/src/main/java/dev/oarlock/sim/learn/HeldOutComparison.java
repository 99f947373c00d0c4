package dev.oarlock.sim.learn;

import dev.oarlock.core.cluster.Cluster;
import dev.oarlock.policies.learned.Model;
import dev.oarlock.sim.experiment.PolicyChoice;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** A table that compares a trained model with the heuristics, on jobs that it was neither trained nor validated on. */
public record HeldOutComparison(String title, List<List<String>> table, List<String> findings) {
    private static final String MODEL = "model";

    /** A model that waits this much longer at worst than the baseline is called out, whatever else it gains. */
    private static final double STARVING = 1.5;

    private static final List<PolicyChoice> HEURISTICS = List.of(
            Episode.BASELINE,
            new PolicyChoice("fairshare", ""),
            new PolicyChoice("saf", "best"),
            new PolicyChoice("sjf", ""));

    /** For a source that has held-out jobs. */
    public static HeldOutComparison of(Model model, TrainingSource source, Reward reward) {
        EvaluationSet bench = new EvaluationSet(source.heldOut());
        Map<String, EvaluationSet.Evaluation> results = new LinkedHashMap<>();
        HEURISTICS.forEach(choice -> results.put(choice.text(), bench.of(choice)));
        results.put(Teacher.POLICY.name(), bench.of(Teacher.POLICY));
        EvaluationSet.Evaluation own = bench.of(model.policy(MODEL));
        List<String> findings = findings(own, results, reward);
        results.put(MODEL, own);

        List<List<String>> table = new ArrayList<>();
        table.add(Stream.concat(Stream.of(""), results.keySet().stream()).toList());
        BiConsumer<String, ToDoubleFunction<EvaluationSet.Evaluation>> row = (label, figure) -> table.add(Stream.concat(
                        Stream.of(label),
                        results.values().stream()
                                .map(result -> String.format(Locale.ROOT, "%.3f", figure.applyAsDouble(result))))
                .toList());
        row.accept("Mean wait", result -> result.ratio(Objective.WAIT));
        row.accept("Mean bounded slowdown", result -> result.ratio(Objective.SLOWDOWN));
        row.accept("Longest wait", result -> result.ratio(Objective.LONGEST_WAIT));
        row.accept("Mean wait over users", result -> result.ratio(Objective.FAIRNESS));
        row.accept("CPU allocation", result -> 1 / result.ratio(Objective.CPU));
        Cluster cluster = source.heldOut().get(0).setup().cluster();
        if (cluster.capacity().gpuThousandths() > 0) {
            row.accept("GPU allocation", result -> 1 / result.ratio(Objective.GPU));
        }
        if (cluster.nodes().size() > 1) {
            row.accept("Load variance", result -> result.ratio(Objective.BALANCE));
        }
        row.accept("Loss (less is better)", result -> result.loss(reward));
        int replays = source.heldOut().size();
        String jobs = replays == 1
                ? String.format(
                        Locale.ROOT,
                        "%,d held-out jobs",
                        source.heldOut().get(0).jobs().size())
                : replays + " held-out batches";
        return new HeldOutComparison(
                source.name() + ": " + jobs + ", as ratios to " + Episode.BASELINE.text(), table, findings);
    }

    private static List<String> findings(
            EvaluationSet.Evaluation own, Map<String, EvaluationSet.Evaluation> rivals, Reward reward) {
        List<String> unbeaten = rivals.keySet().stream()
                .filter(rival -> Objects.requireNonNull(rivals.get(rival)).loss(reward) <= own.loss(reward))
                .toList();
        List<String> findings = new ArrayList<>();
        if (unbeaten.isEmpty()) {
            findings.add("The model beats every heuristic, and the linear score.");
        } else if (unbeaten.equals(List.of(Teacher.POLICY.name()))) {
            findings.add("The model beats every heuristic, but not the linear score.");
        } else {
            findings.add("THE MODEL LOSES: it does not beat " + String.join(", ", unbeaten) + ".");
        }
        double longest = own.ratio(Objective.LONGEST_WAIT);
        if (longest > STARVING) {
            findings.add(String.format(
                    Locale.ROOT,
                    "Its longest wait is %.1f times that of %s. Raise longest-wait in --reward.",
                    longest,
                    Episode.BASELINE.text()));
        }
        return findings;
    }
}
