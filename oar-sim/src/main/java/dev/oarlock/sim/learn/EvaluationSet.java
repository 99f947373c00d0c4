package dev.oarlock.sim.learn;

import dev.oarlock.core.policy.Policy;
import dev.oarlock.core.replay.Metrics;
import dev.oarlock.sim.experiment.PolicyChoice;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToDoubleBiFunction;
import java.util.stream.IntStream;

/** A fixed set of episodes on which policies are evaluated, each against the baseline policy's result. */
final class EvaluationSet {
    private final List<Episode> episodes;
    private final List<Metrics> baseline;

    /** A policy's results on the same episodes. */
    record Evaluation(List<Metrics> runs, List<Metrics> baseline) {
        double loss(Reward reward) {
            return mean(reward::loss);
        }

        /** The geometric mean of the ratios to the baseline, in which less is better. */
        double ratio(Objective objective) {
            return Math.exp(mean((run, easy) -> Math.log(objective.ratio(run, easy))));
        }

        private double mean(ToDoubleBiFunction<Metrics, Metrics> figure) {
            return IntStream.range(0, runs.size())
                    .mapToDouble(at -> figure.applyAsDouble(runs.get(at), baseline.get(at)))
                    .average()
                    .orElse(0);
        }
    }

    EvaluationSet(List<Episode> episodes) {
        this.episodes = episodes;
        baseline = each(episode -> episode.under(Episode.BASELINE));
    }

    Evaluation of(Policy policy) {
        return new Evaluation(each(episode -> episode.under(policy)), baseline);
    }

    Evaluation of(PolicyChoice choice) {
        return new Evaluation(
                choice.equals(Episode.BASELINE) ? baseline : each(episode -> episode.under(choice)), baseline);
    }

    private List<Metrics> each(Function<Episode, Metrics> replay) {
        return episodes.parallelStream().map(replay).toList();
    }
}
