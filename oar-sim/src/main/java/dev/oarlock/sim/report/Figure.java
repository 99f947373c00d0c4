package dev.oarlock.sim.report;

import dev.oarlock.core.cluster.Amounts;
import dev.oarlock.core.replay.Metrics;
import dev.oarlock.core.replay.Schedule;
import dev.oarlock.sim.experiment.Result;
import dev.oarlock.sim.experiment.Study;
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
 * @param label its name in tables, or empty if it is only for programs
 */
record Figure(String key, String label, Unit unit, Better better, ToDoubleFunction<Result> measure) {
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
    static List<Figure> of(Study study) {
        Amounts capacity = study.results().get(0).schedule().cluster().capacity();
        boolean gpus = capacity.gpuThousandths() > 0;
        boolean nodes = study.input().coresPerNode() == 0;
        boolean users = study.results().get(0).metrics().users() > 1;
        List<Figure> all = new ArrayList<>();
        all.add(metric("jobs", "", Unit.COUNT, Better.NEITHER, Metrics::jobs));
        all.add(metric("total_wait", "", Unit.SECONDS, Better.LESS, run -> (double) run.totalWait()));
        all.add(metric("mean_wait", "Mean wait", Unit.MEAN_SECONDS, Better.LESS, Metrics::meanWait));
        all.add(metric("median_wait", "Median wait", Unit.SECONDS, Better.LESS, run -> (double) run.medianWait()));
        all.add(metric("p99_wait", "99th percentile wait", Unit.SECONDS, Better.LESS, run -> (double) run.p99Wait()));
        all.add(metric("max_wait", "Longest wait", Unit.SECONDS, Better.LESS, run -> (double) run.maxWait()));
        all.add(metric(
                "mean_completion", "Mean completion time", Unit.MEAN_SECONDS, Better.LESS, Metrics::meanCompletion));
        all.add(metric(
                "mean_bounded_slowdown",
                "Mean bounded slowdown",
                Unit.NUMBER,
                Better.LESS,
                Metrics::meanBoundedSlowdown));
        all.add(metric("makespan", "Makespan", Unit.SECONDS, Better.LESS, run -> (double) run.makespan()));
        all.add(metric("utilisation", "", Unit.FRACTION, Better.MORE, Metrics::cpuAllocation));
        all.add(metric("cpu_allocation", "CPU allocation", Unit.FRACTION, Better.MORE, Metrics::cpuAllocation));
        if (capacity.memoryMb() > 0) {
            all.add(metric(
                    "memory_allocation", "Memory allocation", Unit.FRACTION, Better.MORE, Metrics::memoryAllocation));
        }
        if (gpus) {
            all.add(metric("gpu_allocation", "GPU allocation", Unit.FRACTION, Better.MORE, Metrics::gpuAllocation));
            all.add(metric("stranded_gpus", "Stranded GPUs", Unit.NUMBER, Better.LESS, Metrics::strandedGpus));
            all.add(metric("fragmented_gpus", "Fragmented GPUs", Unit.NUMBER, Better.LESS, Metrics::fragmentedGpus));
        }
        if (nodes) {
            all.add(metric("load_variance", "Load variance", Unit.NUMBER, Better.LESS, Metrics::loadVariance));
        }
        all.add(metric("mean_queue_length", "Mean queue length", Unit.NUMBER, Better.LESS, Metrics::meanQueueLength));
        all.add(metric("max_queue_length", "Longest queue", Unit.COUNT, Better.LESS, Metrics::maxQueueLength));
        all.add(metric("energy_kwh", "Energy (kWh)", Unit.NUMBER, Better.LESS, Metrics::energyKwh));
        all.add(metric("fairness", "", Unit.NUMBER, Better.MORE, Metrics::fairness));
        all.add(metric(
                "worst_user_wait",
                users ? "Worst user's mean wait" : "",
                Unit.MEAN_SECONDS,
                Better.LESS,
                Metrics::worstUserWait));
        if (study.results().get(0).variant().data().isPresent()) {
            all.add(new Figure(
                    "copied_gb",
                    "Copied (GB)",
                    Unit.NUMBER,
                    Better.LESS,
                    result -> result.schedule().copiedBytes() / (1 << 30)));
            all.add(new Figure(
                    "mean_input_wait",
                    "Mean wait for inputs",
                    Unit.MEAN_SECONDS,
                    Better.LESS,
                    result -> (double) result.schedule().copyingSeconds()
                            / result.schedule().size()));
        }
        all.add(incidents(study, "preempted", "Jobs preempted", Schedule::preemptions));
        all.add(incidents(study, "never_started", "Jobs never started", Schedule::neverStarted));
        all.add(incidents(study, "fallbacks", "Fallbacks to easy", schedule -> (double) schedule.fallbacks()));
        if (study.baseline().isPresent()) {
            all.add(new Figure(
                    "score",
                    "Score (easy = 1)",
                    Unit.NUMBER,
                    Better.MORE,
                    result -> study.score(result).orElseThrow()));
        }
        // New figures go last, so that the columns of the CSV keep their places.
        all.add(metric(
                "mean_user_wait",
                users ? "Mean wait over users" : "",
                Unit.MEAN_SECONDS,
                Better.LESS,
                Metrics::meanUserWait));
        all.add(new Figure(
                "max_time_owed",
                users ? "Most time owed to a user" : "",
                Unit.SECONDS,
                Better.LESS,
                result -> result.users().get(0).timeOwed()));
        return all;
    }

    private static Figure metric(
            String key, String label, Unit unit, Better better, ToDoubleFunction<Metrics> measure) {
        return new Figure(key, label, unit, better, result -> measure.applyAsDouble(result.metrics()));
    }

    /** Tables show these only if there were any. */
    private static Figure incidents(Study study, String key, String label, ToDoubleFunction<Schedule> count) {
        boolean any = study.results().stream().anyMatch(result -> count.applyAsDouble(result.schedule()) > 0);
        return new Figure(
                key, any ? label : "", Unit.COUNT, Better.LESS, result -> count.applyAsDouble(result.schedule()));
    }

    /** For programs. */
    BigDecimal value(Result result) {
        return rounded(measure.applyAsDouble(result), unit);
    }

    static BigDecimal rounded(double value, Unit unit) {
        return new BigDecimal(value).setScale(unit.decimals, RoundingMode.HALF_EVEN);
    }

    /** For people. */
    String text(Result result) {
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
    boolean isBest(Result result, List<Result> all) {
        Comparator<Result> order = Comparator.comparingDouble(measure);
        String best = text(better == Better.MORE ? Collections.max(all, order) : Collections.min(all, order));
        return better != Better.NEITHER
                && text(result).equals(best)
                && all.stream().anyMatch(other -> !text(other).equals(best));
    }
}
