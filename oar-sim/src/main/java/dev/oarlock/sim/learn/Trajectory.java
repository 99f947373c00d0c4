package dev.oarlock.sim.learn;

import dev.oarlock.policies.learned.LearnedPolicy;
import dev.oarlock.policies.learned.Network;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * A rollout, ready to learn from. Most of what a rollout costs is the luck of the arrivals, so its reward in a cell is
 * how much less it cost than other rollouts of the same jobs. Returns are scaled to a standard deviation of 1.
 *
 * @param cells the cell of each decision
 * @param states what the critic sees at the start of each cell: how this rollout stands against the others
 */
@SuppressWarnings("ArrayRecordComponent") // None is changed once made.
record Trajectory(List<ScoredChoice> decisions, int[] cells, double[] rewards, float[][] states) {
    /** For each cell, so that what follows a choice counts for about three run times. */
    static final double DISCOUNT = 0.98;

    static final int STATE_FEATURES = 7;

    private static final List<Objective> OF_WAITING =
            List.of(Objective.WAIT, Objective.SLOWDOWN, Objective.LONGEST_WAIT);

    /** About how many cells a difference between two rollouts lasts. */
    private static final double LASTING = 10;

    private static final double WIDEST_STATE = 5;

    private record Rollout(List<ScoredChoice> decisions, RolloutCosts costs) {}

    /** Replays an episode several times. The result is empty if the rollouts did not differ. */
    static List<Trajectory> of(Episode episode, int rollouts, Supplier<Actor> actors, boolean outlook, Reward reward) {
        List<Rollout> group = new ArrayList<>();
        for (int at = 0; at < rollouts; at++) {
            Actor actor = actors.get();
            RolloutCosts costs = new RolloutCosts(episode);
            costs.close(episode.replay(new LearnedPolicy("learner", outlook, () -> actor), costs));
            group.add(new Rollout(actor.decisions(), costs));
        }
        return new RolloutGroup(group, reward).trajectories();
    }

    /** The critic's value at the start of each cell, and 0 after the last. */
    double[] values(Network critic) {
        Network.Scorer scorer = critic.scorer();
        double[] values = new double[states.length + 1];
        Arrays.setAll(values, cell -> cell < states.length ? scorer.score(states[cell]) : 0);
        return values;
    }

    private static final class RolloutGroup {
        private final List<Rollout> group;
        private final int cells;
        private final Map<Objective, Double> prices = new EnumMap<>(Objective.class);

        RolloutGroup(List<Rollout> group, Reward reward) {
            this.group = group;
            cells = 1
                    + group.stream()
                            .mapToInt(rollout -> rollout.costs.cells())
                            .max()
                            .orElseThrow();
            reward.weights().forEach((objective, weight) -> {
                double unit = group.stream()
                        .mapToDouble(rollout -> rollout.costs.unit(objective))
                        .average()
                        .orElseThrow();
                prices.put(objective, unit > 0 ? weight / unit : 0);
            });
        }

        /** For each rollout and cell. */
        private double[][] table(Function<RolloutCosts, RolloutCosts.Series> series, double factor) {
            double[][] table = new double[group.size()][cells];
            for (int rollout = 0; rollout < table.length; rollout++) {
                RolloutCosts.Series values = series.apply(group.get(rollout).costs);
                Arrays.setAll(table[rollout], cell -> factor * values.at(cell));
            }
            return table;
        }

        private double[][] priced(
                Collection<Objective> objectives, BiFunction<RolloutCosts, Objective, RolloutCosts.Series> series) {
            double[][] sum = new double[group.size()][cells];
            for (Objective objective : objectives) {
                double[][] part = table(costs -> series.apply(costs, objective), prices.getOrDefault(objective, 0.0));
                for (int rollout = 0; rollout < sum.length; rollout++) {
                    for (int cell = 0; cell < cells; cell++) {
                        sum[rollout][cell] += part[rollout][cell];
                    }
                }
            }
            return sum;
        }

        private static double mean(double[][] table, int cell) {
            double sum = 0;
            for (double[] rollout : table) {
                sum += rollout[cell];
            }
            return sum / table.length;
        }

        /** How far a rollout is below the mean of the others. */
        private static double lead(double[][] table, int rollout, int cell) {
            return (mean(table, cell) - table[rollout][cell]) * table.length / (table.length - 1);
        }

        List<Trajectory> trajectories() {
            double[][] costs = priced(prices.keySet(), RolloutCosts::of);
            double spread = spread(costs);
            if (spread < 1e-12) {
                return List.of();
            }
            float[][][] states = states(costs, spread);
            List<Trajectory> trajectories = new ArrayList<>();
            for (int at = 0; at < group.size(); at++) {
                int index = at;
                Rollout rollout = group.get(at);
                double[] rewards = new double[cells];
                Arrays.setAll(rewards, cell -> lead(costs, index, cell) / spread);
                int[] decisionCells = rollout.decisions.stream()
                        .mapToInt(decision -> rollout.costs.cellOf(decision.time()))
                        .toArray();
                trajectories.add(new Trajectory(rollout.decisions, decisionCells, rewards, states[at]));
            }
            return trajectories;
        }

        /** The standard deviation of the returns that follow decisions. */
        private double spread(double[][] costs) {
            double squares = 0;
            int decisions = 0;
            for (int at = 0; at < group.size(); at++) {
                double[] returns = new double[cells + 1];
                for (int cell = cells - 1; cell >= 0; cell--) {
                    returns[cell] = lead(costs, at, cell) + DISCOUNT * returns[cell + 1];
                }
                for (ScoredChoice decision : group.get(at).decisions) {
                    double following = returns[group.get(at).costs.cellOf(decision.time())];
                    squares += following * following;
                    decisions++;
                }
            }
            return Math.sqrt(squares / Math.max(1, decisions));
        }

        /** Each feature is a rough guess at the return, from one respect in which a rollout leads. */
        private float[][][] states(double[][] costs, double spread) {
            List<double[][]> rates = OF_WAITING.stream()
                    .map(objective -> priced(List.of(objective), RolloutCosts::rate))
                    .toList();
            double[][] waiting = table(RolloutCosts::waitingWork, 1);
            double[][] running = table(RolloutCosts::runningWork, 1);
            float[][][] states = new float[group.size()][cells][STATE_FEATURES];
            for (int cell = 1; cell < cells; cell++) {
                double pressure = mean(costs, cell - 1);
                for (int at = 0; at < group.size(); at++) {
                    double[] guesses = {
                        LASTING * lead(rates.get(0), at, cell),
                        LASTING * lead(rates.get(1), at, cell),
                        LASTING * lead(rates.get(2), at, cell),
                        LASTING * lead(costs, at, cell - 1),
                        pressure * lead(waiting, at, cell),
                        pressure * lead(running, at, cell),
                        pressure * (lead(waiting, at, cell) + lead(running, at, cell))
                    };
                    for (int feature = 0; feature < STATE_FEATURES; feature++) {
                        states[at][cell][feature] =
                                (float) Math.max(-WIDEST_STATE, Math.min(WIDEST_STATE, guesses[feature] / spread));
                    }
                }
            }
            return states;
        }
    }
}
