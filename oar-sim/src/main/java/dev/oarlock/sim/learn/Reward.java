package dev.oarlock.sim.learn;

import dev.oarlock.core.replay.Metrics;
import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.text.Spelling;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * The reward of a training, as a weight for each objective. A weight of 2 makes 1% of one figure worth 2% of another.
 */
public record Reward(Map<Objective, Double> weights) {
    private static final Map<String, String> PRESETS = Map.of(
            "balanced", "wait=1,slowdown=0.7,longest-wait=1,fairness=0.3,gpu=4,cpu=0.5,balance=0.15",
            "score", "completion=1,gpu=0.5,cpu=0.5,wait=1,energy=1,queue=1");

    public Reward {
        weights = Collections.unmodifiableMap(new EnumMap<>(weights));
    }

    /** Reads a list of presets and of {@code OBJECTIVE=WEIGHT}, in which the later counts. An objective alone weighs 1. */
    public static Reward parse(String typed) {
        Map<Objective, Double> weights = new EnumMap<>(Objective.class);
        for (String part : typed.toLowerCase(Locale.ROOT).split(",", -1)) {
            String preset = PRESETS.get(part.strip());
            if (preset != null) {
                weights.putAll(parse(preset).weights);
            } else {
                String[] sides = part.split("=", 2);
                weights.put(objective(sides[0].strip()), sides.length == 1 ? 1 : weight(part, sides[1]));
            }
        }
        weights.values().removeIf(weight -> weight == 0);
        if (weights.isEmpty()) {
            throw Refusal.malformed("--reward has no weight above 0; give one, as in wait=1");
        }
        return new Reward(weights);
    }

    private static Objective objective(String name) {
        List<String> known = new ArrayList<>(new TreeSet<>(PRESETS.keySet()));
        for (Objective objective : Objective.values()) {
            if (objective.text().equals(name)) {
                return objective;
            }
            known.add(objective.text());
        }
        throw Refusal.malformed("--reward has no part " + Excerpt.of(name) + "; " + Spelling.hint(name, known));
    }

    private static double weight(String part, String number) {
        if (!number.strip().matches("\\d{1,6}(\\.\\d{1,9})?|\\.\\d{1,9}")) {
            throw Refusal.malformed("--reward has " + Excerpt.of(part) + "; give a weight from 0 up, as in wait=1.5");
        }
        return Double.parseDouble(number);
    }

    double weight(Objective objective) {
        return weights.getOrDefault(objective, 0.0);
    }

    /**
     * The weighted sum of the logarithms of a run's ratios to the baseline, which has 0. Less is better. The longest
     * wait is a bound and not an aim: nothing is gained by beating the baseline's.
     */
    double loss(Metrics run, Metrics baseline) {
        double loss = 0;
        for (Map.Entry<Objective, Double> part : weights.entrySet()) {
            double log = Math.log(part.getKey().ratio(run, baseline));
            loss += part.getValue() * (part.getKey() == Objective.LONGEST_WAIT ? Math.max(0, log) : log);
        }
        return loss;
    }

    public String text() {
        return weights.entrySet().stream()
                .map(part -> part.getKey().text() + "=" + part.getValue())
                .collect(Collectors.joining(","));
    }
}
