package dev.oarlock.sim.report;

import dev.oarlock.core.cluster.Amounts;
import dev.oarlock.core.replay.Metrics;
import dev.oarlock.core.replay.Schedule;
import dev.oarlock.sim.experiment.ReplayResult;
import dev.oarlock.sim.experiment.Study;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;

/**
 * One number that is reported of a replay, in every format.
 *
 * @param key its name in JSON and CSV
 * @param label its name for people
 * @param inTables false if only JSON and CSV have it
 */
@RecordBuilder
record ReplayFigure(
        String key, String label, Unit unit, Better better, ToDoubleFunction<ReplayResult> measure, boolean inTables)
        implements ReplayFigureBuilder.With {
    enum Unit {
        COUNT(0),
        SECONDS(0),
        MEAN_SECONDS(4),
        FRACTION(6),
        NUMBER(6);

        private final int decimals;

        Unit(int decimals) {
            this.decimals = decimals;
        }
    }

    enum Better {
        LESS,
        MORE,
        NEITHER
    }

    /** Those that mean something on the study's cluster. */
    static List<ReplayFigure> of(Study study) {
        Amounts capacity = study.results().get(0).schedule().cluster().capacity();
        boolean gpus = capacity.gpuThousandths() > 0;
        boolean nodes = study.input().coresPerNode().isEmpty();
        boolean users = study.results().get(0).metrics().users() > 1;
        List<ReplayFigure> all = new ArrayList<>();
        all.add(metric("jobs", "Jobs", Unit.COUNT, Metrics::jobs)
                .withBetter(Better.NEITHER)
                .withInTables(false));
        all.add(metric("total_wait", "Total wait", Unit.SECONDS, run -> (double) run.totalWait())
                .withInTables(false));
        all.add(metric("mean_wait", "Mean wait", Unit.MEAN_SECONDS, Metrics::meanWait));
        all.add(metric("median_wait", "Median wait", Unit.SECONDS, run -> (double) run.medianWait()));
        all.add(metric("p99_wait", "99th percentile wait", Unit.SECONDS, run -> (double) run.p99Wait()));
        all.add(metric("max_wait", "Longest wait", Unit.SECONDS, run -> (double) run.maxWait()));
        all.add(metric("mean_completion", "Mean completion time", Unit.MEAN_SECONDS, Metrics::meanCompletion));
        all.add(metric("mean_bounded_slowdown", "Mean bounded slowdown", Unit.NUMBER, Metrics::meanBoundedSlowdown));
        all.add(metric("makespan", "Makespan", Unit.SECONDS, run -> (double) run.makespan()));
        all.add(allocation("utilisation", "Utilisation", Metrics::cpuAllocation).withInTables(false));
        all.add(allocation("cpu_allocation", "CPU allocation", Metrics::cpuAllocation));
        if (capacity.memoryMb() > 0) {
            all.add(allocation("memory_allocation", "Memory allocation", Metrics::memoryAllocation));
        }
        if (gpus) {
            all.add(allocation("gpu_allocation", "GPU allocation", Metrics::gpuAllocation));
            all.add(metric("stranded_gpus", "Stranded GPUs", Unit.NUMBER, Metrics::strandedGpus));
            all.add(metric("fragmented_gpus", "Fragmented GPUs", Unit.NUMBER, Metrics::fragmentedGpus));
        }
        if (nodes) {
            all.add(metric("load_variance", "Load variance", Unit.NUMBER, Metrics::loadVariance));
        }
        all.add(metric("mean_queue_length", "Mean queue length", Unit.NUMBER, Metrics::meanQueueLength));
        all.add(metric("max_queue_length", "Longest queue", Unit.COUNT, Metrics::maxQueueLength));
        all.add(metric("energy_kwh", "Energy (kWh)", Unit.NUMBER, Metrics::energyKwh));
        all.add(metric("fairness", "Fairness", Unit.NUMBER, Metrics::fairness)
                .withBetter(Better.MORE)
                .withInTables(false));
        all.add(metric("worst_user_wait", "Worst user's mean wait", Unit.MEAN_SECONDS, Metrics::worstUserWait)
                .withInTables(users));
        if (study.results().get(0).variant().data().isPresent()) {
            all.add(cost(
                    "copied_gb",
                    "Copied (GB)",
                    Unit.NUMBER,
                    result -> result.schedule().copiedBytes() / (1 << 30)));
            all.add(cost("mean_input_wait", "Mean wait for inputs", Unit.MEAN_SECONDS, ReplayFigure::meanInputWait));
        }
        all.add(incidents(study, "preempted", "Jobs preempted", Schedule::preemptions));
        all.add(incidents(study, "never_started", "Jobs never started", Schedule::neverStarted));
        all.add(incidents(study, "fallbacks", "Fallbacks to easy", schedule -> (double) schedule.fallbacks()));
        if (study.baseline().isPresent()) {
            ToDoubleFunction<ReplayResult> score = result -> study.score(result).orElseThrow();
            all.add(new ReplayFigure("score", "Score (easy = 1)", Unit.NUMBER, Better.MORE, score, true));
        }
        // New figures go last, so that the columns of the CSV keep their places.
        all.add(metric("mean_user_wait", "Mean wait over users", Unit.MEAN_SECONDS, Metrics::meanUserWait)
                .withInTables(users));
        ToDoubleFunction<ReplayResult> owed = result -> result.users().get(0).timeOwed();
        all.add(cost("max_time_owed", "Most time owed to a user", Unit.SECONDS, owed)
                .withInTables(users));
        return all;
    }

    private static double meanInputWait(ReplayResult result) {
        return (double) result.schedule().copyingSeconds() / result.schedule().size();
    }

    private static ReplayFigure cost(String key, String label, Unit unit, ToDoubleFunction<ReplayResult> measure) {
        return new ReplayFigure(key, label, unit, Better.LESS, measure, true);
    }

    private static ReplayFigure metric(String key, String label, Unit unit, ToDoubleFunction<Metrics> measure) {
        return cost(key, label, unit, result -> measure.applyAsDouble(result.metrics()));
    }

    private static ReplayFigure allocation(String key, String label, ToDoubleFunction<Metrics> measure) {
        return metric(key, label, Unit.FRACTION, measure).withBetter(Better.MORE);
    }

    /** Tables show these only if there were any. */
    private static ReplayFigure incidents(Study study, String key, String label, ToDoubleFunction<Schedule> count) {
        boolean any = study.results().stream().anyMatch(result -> count.applyAsDouble(result.schedule()) > 0);
        return cost(key, label, Unit.COUNT, result -> count.applyAsDouble(result.schedule()))
                .withInTables(any);
    }

    /** For programs. */
    BigDecimal value(ReplayResult result) {
        return rounded(measure.applyAsDouble(result), unit);
    }

    static BigDecimal rounded(double value, Unit unit) {
        return new BigDecimal(value).setScale(unit.decimals, RoundingMode.HALF_EVEN);
    }

    /** For people. */
    String text(ReplayResult result) {
        return text(measure.applyAsDouble(result), unit);
    }

    static String text(double value, Unit unit) {
        return switch (unit) {
            case COUNT -> ReportText.count((long) value);
            case SECONDS, MEAN_SECONDS -> ReportText.length(value);
            case FRACTION -> String.format(Locale.ROOT, "%.1f%%", 100 * value);
            case NUMBER -> ReportText.number(rounded(value, unit).doubleValue());
        };
    }

    /** Whether no result is better, as they are shown, and some are worse. */
    boolean isBest(ReplayResult result, List<ReplayResult> all) {
        Comparator<ReplayResult> order = Comparator.comparingDouble(measure);
        String best = text(better == Better.MORE ? Collections.max(all, order) : Collections.min(all, order));
        return better != Better.NEITHER
                && text(result).equals(best)
                && all.stream().anyMatch(other -> !text(other).equals(best));
    }
}
