package dev.oarlock.server.store.accounting;

import dev.oarlock.core.cluster.Amounts;
import dev.oarlock.core.request.Walltime;
import dev.oarlock.server.store.SqlWriter;
import dev.oarlock.server.store.UsageTables;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jdbi.v3.core.Handle;

/** What some ended runs add to each day and month. */
final class UsageAdditions {
    private static final String UPSERT =
            "INSERT INTO usage_total (whole_month, window_start, window_stop, window_name, user_name, project, queue_name, "
                    + joined(UsageColumn::column) + ") VALUES (?, ?, ?, ?, ?, ?, ?, " + joined(column -> "?") + ")"
                    + " ON DUPLICATE KEY UPDATE " + joined(UsageColumn::assignment);

    private record TotalKey(AccountingWindow window, EndedRun.Payer payer) {}

    private final ZoneId zone;
    private final Map<TotalKey, Map<UsageColumn, Number>> totals = new LinkedHashMap<>();

    UsageAdditions(ZoneId zone) {
        this.zone = zone;
    }

    /** For a job's first run. */
    void started(EndedRun run) {
        long wait = Math.max(0, run.start() - run.wantedFrom());
        for (AccountingWindow window : AccountingWindow.over(run.start(), run.start(), zone)) {
            add(window, run, UsageColumn.JOBS, 1L);
            add(window, run, UsageColumn.WAIT_SECONDS, wait);
            add(window, run, UsageColumn.LONGEST_WAIT_SECONDS, wait);
        }
    }

    /** As in OAR, the walltime is laid out from the start, so what was asked may reach into the future. A job with no limit has asked for what it used. */
    void held(EndedRun run) {
        Amounts amounts = run.held();
        long allowed = run.walltime() == Walltime.UNLIMITED ? run.stop() : run.start() + run.walltime();
        for (AccountingWindow window : AccountingWindow.over(run.start(), Math.max(run.stop(), allowed), zone)) {
            long used = window.secondsOf(run.start(), run.stop());
            long asked = window.secondsOf(run.start(), allowed);
            add(window, run, UsageColumn.CORE_SECONDS, used * amounts.cores());
            add(window, run, UsageColumn.GPU_MILLISECONDS, used * amounts.gpuThousandths());
            add(window, run, UsageColumn.NESTED_GPU_MILLISECONDS, run.nested() ? used * amounts.gpuThousandths() : 0L);
            add(window, run, UsageColumn.MEMORY_MB_SECONDS, used * amounts.memoryMb());
            add(window, run, UsageColumn.ASKED_CORE_SECONDS, asked * amounts.cores());
            add(window, run, UsageColumn.ASKED_GPU_MILLISECONDS, asked * amounts.gpuThousandths());
        }
    }

    /** A total over the whole run is spread evenly over it. */
    void measured(EndedRun run, UsageTables.RunUsageRow used) {
        long length = run.stop() - run.start();
        for (AccountingWindow window : AccountingWindow.over(run.start(), run.stop(), zone)) {
            double part = length == 0 ? 1 : (double) window.secondsOf(run.start(), run.stop()) / length;
            add(window, run, UsageColumn.CPU_SECONDS, used.cpuSeconds() * part);
            add(window, run, UsageColumn.GPU_MEASURED_SECONDS, used.gpuMeasuredSeconds() * part);
            add(window, run, UsageColumn.GPU_BUSY_SECONDS, used.gpuBusySeconds() * part);
            add(window, run, UsageColumn.GPU_IDLE_SECONDS, used.gpuIdleSeconds() * part);
            add(window, run, UsageColumn.GPU_JOULES, Objects.requireNonNullElse(used.gpuJoules(), 0.0) * part);
        }
    }

    private void add(AccountingWindow window, EndedRun run, UsageColumn measure, Number amount) {
        totals.computeIfAbsent(new TotalKey(window, run.payer()), key -> new EnumMap<>(UsageColumn.class))
                .merge(measure, amount, measure::combine);
    }

    void write(Handle handle) {
        new SqlWriter(handle).executeEach(UPSERT, totals.entrySet(), total -> {
            AccountingWindow window = total.getKey().window();
            EndedRun.Payer payer = total.getKey().payer();
            List<Object> row = new ArrayList<>(List.of(
                    window.wholeMonth(),
                    window.start(),
                    window.end() - 1,
                    window.name(),
                    payer.userName(),
                    payer.project(),
                    payer.queueName()));
            for (UsageColumn measure : UsageColumn.values()) {
                row.add(total.getValue().getOrDefault(measure, 0L));
            }
            return row;
        });
    }

    private static String joined(Function<UsageColumn, String> text) {
        return Arrays.stream(UsageColumn.values()).map(text).collect(Collectors.joining(", "));
    }
}
