package dev.oarlock.cli.accounting;

import dev.oarlock.cli.output.Export;
import dev.oarlock.core.text.Dates;
import dev.oarlock.server.results.AccountTotals;
import dev.oarlock.server.service.SchedulerService;
import dev.oarlock.wire.link.Background;
import dev.oarlock.wire.relay.Printable;
import dev.oarlock.wire.relay.Session;
import java.time.ZoneId;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** {@code oarstat --accounting}, in OAR's layout and unit, the core-second, with GPU-hours after them. */
public final class UsageSummary {
    private static final String LINE = "%-10s %-20s %-20s %16s %16s %12s\n";

    private final ZoneId zone;
    private final long from;
    private final long to;

    /** The span is {@code FROM,TO}, and with no end it reaches to now. Totals are kept by the day, so the zone must be the one in which the site's days begin. */
    public UsageSummary(String span, ZoneId zone, long now) {
        Dates.Span dates = Dates.parseSpan(span, zone, now);
        this.zone = zone;
        this.from = dates.start();
        this.to = dates.end().orElse(now + 1);
    }

    /** For one user, by project, or for all of them. */
    public CompletableFuture<Integer> print(
            SchedulerService service, Session session, @Nullable String user, Export export) {
        boolean exported = export.isWanted();
        return CompletableFuture.supplyAsync(
                () -> {
                    Map<String, List<AccountTotals>> byUser = service.accounting().consumption(from, to).stream()
                            .filter(row -> user == null || row.user().equals(user))
                            .collect(Collectors.groupingBy(AccountTotals::user, TreeMap::new, Collectors.toList()));
                    session.notice("these are the days that begin from " + day(from) + " and before " + day(to)
                            + ", in the time zone " + zone);
                    session.print(
                            exported
                                    ? export.text(data(byUser))
                                    : user == null
                                            ? table(byUser)
                                            : detail(user, byUser.getOrDefault(user, List.of())));
                    return 0;
                },
                Background::run);
    }

    private static AccountTotals sum(List<AccountTotals> projects) {
        return projects.stream().reduce(AccountTotals::plus).orElse(new AccountTotals("", "", 0, 0, 0, 0, 0, 0));
    }

    private String table(Map<String, List<AccountTotals>> byUser) {
        StringBuilder text = new StringBuilder();
        text.append(LINE.formatted(
                "User", "First window starts", "Last window ends", "Asked (seconds)", "Used (seconds)", "GPU-hours"));
        text.append(LINE.formatted(
                IntStream.of(10, 20, 20, 16, 16, 12).mapToObj("-"::repeat).toArray()));
        byUser.forEach((user, projects) -> {
            AccountTotals all = sum(projects);
            text.append(LINE.formatted(
                    Printable.line(user),
                    Dates.text(all.firstSecond(), zone),
                    Dates.text(all.lastSecond(), zone),
                    all.askedCoreSeconds(),
                    all.coreSeconds(),
                    hours(all.gpuHours())));
        });
        return text.toString();
    }

    private String detail(String user, List<AccountTotals> projects) {
        AccountTotals all = sum(projects);
        StringBuilder text = new StringBuilder("Usage summary for user '" + Printable.line(user) + "' from " + day(from)
                + " to " + day(to) + ":\n" + "-".repeat(61) + "\n");
        text.append(field(
                "Start of the first window:",
                projects.isEmpty() ? "No window found" : Dates.text(all.firstSecond(), zone)));
        text.append(field(
                "End of the last window:",
                projects.isEmpty() ? "No window found" : Dates.text(all.lastSecond(), zone)));
        text.append(field("Asked consumption:", seconds(all.askedCoreSeconds())));
        text.append(field("Used consumption:", seconds(all.coreSeconds())));
        text.append(field("GPU-hours:", hours(all.gpuHours())));
        text.append("By project consumption:\n");
        for (AccountTotals project : projects) {
            text.append("  ").append(Printable.line(project.project())).append(":\n");
            text.append(field("    Asked :", seconds(project.askedCoreSeconds())));
            text.append(field("    Used :", seconds(project.coreSeconds())));
            text.append(field("    GPU-hours :", hours(project.gpuHours())));
        }
        return text.toString();
    }

    private Map<String, Object> data(Map<String, List<AccountTotals>> byUser) {
        Map<String, Object> users = new LinkedHashMap<>();
        byUser.forEach((user, projects) -> {
            Map<String, Object> each = new LinkedHashMap<>();
            projects.forEach(project -> each.put(project.project(), data(project)));
            Map<String, Object> all = data(sum(projects));
            all.put("projects", each);
            all.put("time_zone", zone.getId());
            users.put(user, all);
        });
        return users;
    }

    private static Map<String, Object> data(AccountTotals used) {
        Map<String, Object> data = new LinkedHashMap<>();
        data.put("window_start", used.firstSecond());
        data.put("window_stop", used.lastSecond());
        data.put("asked_core_seconds", used.askedCoreSeconds());
        data.put("core_seconds", used.coreSeconds());
        data.put("asked_gpu_hours", used.askedGpuHours());
        data.put("gpu_hours", used.gpuHours());
        return data;
    }

    private String day(long time) {
        return Dates.text(time, zone).replace(" 00:00:00", "");
    }

    private static String field(String name, String value) {
        return "%-28s %s\n".formatted(name, value);
    }

    private static String seconds(long coreSeconds) {
        return coreSeconds + " ( " + hours(coreSeconds / 3600.0) + " core-hours )";
    }

    private static String hours(double hours) {
        return String.format(Locale.ROOT, "%.2f", hours);
    }
}
