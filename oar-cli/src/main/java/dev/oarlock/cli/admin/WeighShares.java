package dev.oarlock.cli.admin;

import dev.oarlock.cli.backend.ServerCommand;
import dev.oarlock.cli.output.Columns;
import dev.oarlock.core.plan.fairness.RecentUse;
import dev.oarlock.core.text.Dates;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.text.Spelling;
import dev.oarlock.core.workload.ShareWeights;
import dev.oarlock.server.admin.Quotas;
import dev.oarlock.wire.relay.Session;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "shares",
        description =
                "Show who has used the cluster lately, as fair share sees it or, as an administrator, set a weight.",
        footer = {"  oar shares", "  oar shares --user ada --weight 2      her use counts for half"})
public final class WeighShares extends ServerCommand {

    @Option(names = "--user", paramLabel = "USER", description = "Set this user's weight.")
    private @Nullable String user;

    @Option(names = "--project", paramLabel = "NAME", description = "Set this project's weight.")
    private @Nullable String project;

    @Option(names = "--weight", paramLabel = "N", description = "How many usual shares that is entitled to, from 1.")
    private @Nullable Integer weight;

    @Option(
            names = "--until",
            paramLabel = "DAY",
            description = "The weight holds up to and including this day. Then the usual one is back.")
    private @Nullable String until;

    @Override
    public CompletableFuture<Integer> run(Session session) {
        ZoneId zone = service().accounting().zone();
        if (user == null && project == null && weight == null && until == null) {
            RecentUse used = service().jobs().recentUse();
            ShareWeights weights = service().cluster().weights(service().now(), zone);
            return Columns.print(
                    session,
                    List.of("KIND", "NAME", "WEIGHT", "RECENT USE"),
                    Stream.concat(
                            rows("user", used.users(), weights.users()),
                            rows("project", used.projects(), weights.projects())),
                    "nobody has used the cluster yet");
        }
        Quotas quotas = administration(session).quotas();
        requireOne("--user and --project", user != null, project != null);
        if (weight == null) {
            throw Refusal.malformed("give the --weight to set");
        }
        String name = user != null ? user : Objects.requireNonNull(project);
        LocalDate lastDay = until == null
                ? null
                : LocalDate.ofInstant(
                        Instant.ofEpochSecond(Dates.parse(until, zone, service().now())), zone);
        String line = name + " has the weight " + weight
                + (lastDay == null ? "" : " until the end of " + lastDay + " (" + zone + ")");
        return say(session, quotas.weigh(user != null ? "user" : "project", name, weight, lastDay), done -> line);
    }

    /** Whoever would go first comes first. */
    private static Stream<List<?>> rows(String kind, Map<String, Double> used, Map<String, Integer> weights) {
        return Stream.concat(used.keySet().stream(), weights.keySet().stream())
                .filter(new TreeSet<>(Comparator.comparing(Spelling::key))::add)
                .sorted(Comparator.comparingDouble(
                        name -> used.getOrDefault(name, 0.0) / weights.getOrDefault(name, 1)))
                .map(name -> List.of(
                        kind,
                        name,
                        weights.getOrDefault(name, 1),
                        String.format(Locale.ROOT, "%.1f%%", 100 * used.getOrDefault(name, 0.0))));
    }
}
