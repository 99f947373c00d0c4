package dev.oarlock.cli.accounting;

import dev.oarlock.cli.backend.ServerCommand;
import dev.oarlock.cli.output.Columns;
import dev.oarlock.cli.output.CsvLine;
import dev.oarlock.cli.output.Listing;
import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.text.Spelling;
import dev.oarlock.core.workload.Balances;
import dev.oarlock.server.accounting.Accounting;
import dev.oarlock.server.results.GpuDay;
import dev.oarlock.server.results.UsageTotal;
import dev.oarlock.wire.link.Background;
import dev.oarlock.wire.relay.Session;
import java.time.Instant;
import java.time.YearMonth;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "report",
        description =
                "Sum up a month: GPU-hours by project, user and model, budgets, waits, and who left GPUs idle. Jobs count once they have ended.",
        footer = {
            "  oar report                    this month so far",
            "  oar report 2031-03 --csv --table projects > bill.csv"
        })
public final class MonthlyReport extends ServerCommand {
    private static final List<String> TABLES = List.of("projects", "users", "models", "budgets", "waits", "idle");

    @Parameters(arity = "0..1", paramLabel = "MONTH", description = "As YYYY-MM, or last (default: this one).")
    private @Nullable String typedMonth;

    @Option(
            names = "--table",
            paramLabel = "NAME",
            description = "Only projects, users, models, budgets, waits or idle.")
    private @Nullable String only;

    @Option(names = "--csv", description = "Print CSV, in which each row names its month and its table.")
    private boolean csv;

    /** The first cell of a row is a name, and the columns are those of the other cells. */
    private record ReportTable(String title, String of, List<String> columns, List<List<Object>> rows) {}

    @Override
    public CompletableFuture<Integer> run(Session session) {
        ZoneId zone = service().accounting().zone();
        YearMonth month =
                month(YearMonth.from(Instant.ofEpochSecond(service().now()).atZone(zone)));
        if (only != null && !TABLES.contains(only)) {
            throw Refusal.malformed("there is no table " + Excerpt.of(only) + "; " + Spelling.hint(only, TABLES));
        }
        return CompletableFuture.supplyAsync(
                        () -> {
                            Map<String, ReportTable> tables = new LinkedHashMap<>();
                            (only == null ? TABLES : List.of(only))
                                    .forEach(name -> tables.put(name, table(name, month, zone)));
                            return csv ? csv(tables, month, zone) : text(tables, month, zone);
                        },
                        Background::run)
                .thenCompose(lines -> Listing.print(session, lines));
    }

    private YearMonth month(YearMonth present) {
        if (typedMonth == null || typedMonth.equalsIgnoreCase("last")) {
            return present.minusMonths(typedMonth == null ? 0 : 1);
        }
        Matcher parts = Pattern.compile("(\\d{4})[-/](0?[1-9]|1[0-2])").matcher(typedMonth.strip());
        if (!parts.matches()) {
            throw Refusal.malformed(Excerpt.of(typedMonth) + " is not a month; write YYYY-MM, or last");
        }
        return YearMonth.of(Integer.parseInt(parts.group(1)), Integer.parseInt(parts.group(2)));
    }

    private ReportTable table(String name, YearMonth month, ZoneId zone) {
        Accounting accounting = service().accounting();
        long start = month.atDay(1).atStartOfDay(zone).toEpochSecond();
        long end = month.plusMonths(1).atDay(1).atStartOfDay(zone).toEpochSecond();
        return switch (name) {
            case "projects" -> held("project", accounting.totals(UsageTotal.By.PROJECT, month));
            case "users" -> held("user", accounting.totals(UsageTotal.By.USER, month));
            case "models" ->
                new ReportTable(
                        "Held, by GPU model",
                        "model",
                        List.of("gpu_hours"),
                        accounting.gpuDays(start, end).stream()
                                .collect(Collectors.groupingBy(
                                        GpuDay::gpuModel,
                                        TreeMap::new,
                                        Collectors.summingLong(GpuDay::gpuMilliseconds)))
                                .entrySet()
                                .stream()
                                .map(model -> List.<Object>of(
                                        model.getKey(),
                                        ListBudgets.hours(model.getValue() / Balances.UNITS_PER_GPU_HOUR)))
                                .toList());
            case "budgets" ->
                new ReportTable(
                        "Use of today's budgets, up to the month's last day",
                        "for",
                        List.of("budget", "weighted_gpu_hours", "left"),
                        service()
                                .budgets()
                                .useUntil(Math.max(
                                        start, Math.min(end - 1, service().now())))
                                .stream()
                                .map(use -> List.<Object>of(
                                        use.holder().brief(),
                                        use.budget().text(),
                                        ListBudgets.hours(use.gpuHours()),
                                        ListBudgets.hours(use.budget().gpuHours() - use.gpuHours())))
                                .toList());
            case "waits" ->
                new ReportTable(
                        "Waits, by queue",
                        "queue",
                        List.of("jobs", "mean_wait_seconds"),
                        accounting.totals(UsageTotal.By.QUEUE, month).stream()
                                .filter(queue -> queue.jobs() > 0)
                                .map(queue ->
                                        List.<Object>of(queue.name(), queue.jobs(), queue.waitSeconds() / queue.jobs()))
                                .toList());
            default ->
                new ReportTable(
                        "GPUs that were held and left idle",
                        "user",
                        List.of("idle_gpu_hours", "measured_gpu_hours"),
                        accounting.totals(UsageTotal.By.USER, month).stream()
                                .filter(user -> user.idleGpuHours() > 0)
                                .sorted(Comparator.comparingDouble(user -> -user.idleGpuHours()))
                                .map(user -> List.<Object>of(
                                        user.name(),
                                        ListBudgets.hours(user.idleGpuHours()),
                                        ListBudgets.hours(user.measuredGpuHours())))
                                .toList());
        };
    }

    private static ReportTable held(String kind, List<UsageTotal> totals) {
        return new ReportTable(
                "Held, by " + kind,
                kind,
                List.of("jobs", "gpu_hours", "core_hours", "mean_wait_seconds"),
                totals.stream()
                        .sorted(Comparator.comparingDouble(total -> -total.gpuHours()))
                        .map(total -> List.<Object>of(
                                total.name(),
                                total.jobs(),
                                ListBudgets.hours(total.gpuHours()),
                                ListBudgets.hours(total.coreHours()),
                                total.waitSeconds() / Math.max(1, total.jobs())))
                        .toList());
    }

    private static Stream<String> text(Map<String, ReportTable> tables, YearMonth month, ZoneId zone) {
        return Stream.concat(
                Stream.of(month + ", in the time zone " + zone + "\n"),
                tables.values().stream()
                        .flatMap(table -> Stream.concat(
                                Stream.of("\n" + table.title + "\n"),
                                table.rows.isEmpty()
                                        ? Stream.of("None\n")
                                        : Columns.lines(
                                                Stream.concat(Stream.of(table.of), table.columns.stream())
                                                        .map(column -> column.replace('_', ' ')
                                                                .toUpperCase(Locale.ROOT))
                                                        .toList(),
                                                table.rows.stream()))));
    }

    /** One header serves all the tables, and a cell is empty where its table has no such column. */
    private static Stream<String> csv(Map<String, ReportTable> tables, YearMonth month, ZoneId zone) {
        List<String> columns = tables.values().stream()
                .flatMap(table -> table.columns.stream())
                .distinct()
                .toList();
        List<String> lines = new ArrayList<>(
                List.of(CsvLine.of(Stream.concat(Stream.of("month", "time_zone", "table", "name"), columns.stream())
                        .toList())));
        tables.forEach((name, table) -> table.rows.forEach(row -> lines.add(CsvLine.of(Stream.concat(
                        Stream.of(month, zone, name, row.get(0)),
                        columns.stream()
                                .map(column -> table.columns.contains(column)
                                        ? row.get(1 + table.columns.indexOf(column))
                                        : ""))
                .toList()))));
        return lines.stream();
    }
}
