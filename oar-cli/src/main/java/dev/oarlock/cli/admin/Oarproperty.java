package dev.oarlock.cli.admin;

import dev.oarlock.cli.backend.ServerCommand;
import dev.oarlock.cli.output.Columns;
import dev.oarlock.cli.output.Listing;
import dev.oarlock.core.filter.Vocabulary;
import dev.oarlock.core.request.Level;
import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.admin.SiteNames;
import dev.oarlock.server.view.ClusterView;
import dev.oarlock.wire.relay.Printable;
import dev.oarlock.wire.relay.RelayCommand;
import dev.oarlock.wire.relay.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "oarproperty",
        description = "Manage the site's properties, aliases and licence tokens. For administrators.",
        footer = {
            "  oarproperty -c -a rack                         then: oarnodesetting -h node1 -p rack=r1",
            "  oarproperty --alias 'big=gpu_mem >= 40000'     then: oarsub -p big",
            "  oarproperty --tokens matlab=10                 then: oarsub -t token:matlab=1"
        })
public final class Oarproperty extends ServerCommand {

    @Option(
            names = {"-l", "--list"},
            description = "List the properties' names.")
    private boolean list;

    @Option(names = "--show", description = "Describe every property, alias and pool of tokens.")
    private boolean show;

    @Option(
            names = {"-a", "--add"},
            paramLabel = "NAME",
            description = "Add a property, which is a number. Repeatable.")
    private @Nullable List<String> added;

    @Option(
            names = {"-c", "--varchar"},
            description = "What is added is text.")
    private boolean text;

    @Option(
            names = {"-d", "--delete"},
            paramLabel = "NAME",
            description = "Delete a property, an alias or a pool. Repeatable.")
    private @Nullable List<String> deleted;

    @Option(
            names = {"-r", "--rename"},
            paramLabel = "OLD,NEW",
            description = "Rename a property. Repeatable.")
    private @Nullable List<String> renamed;

    @Option(
            names = "--alias",
            paramLabel = "NAME=MEANING",
            description = "Let a word stand for another name, or for a condition.")
    private @Nullable List<String> aliases;

    @Option(names = "--tokens", paramLabel = "NAME=COUNT", description = "Add or resize a pool of licence tokens.")
    private @Nullable List<String> tokens;

    @Option(
            names = {"-q", "--quiet"},
            description = "Print only errors.")
    private boolean quiet;

    /** A change, and the line that reports it. */
    private record ReportedChange(Supplier<CompletableFuture<Void>> change, String report) {}

    @Override
    public CompletableFuture<Integer> run(Session session) {
        List<ReportedChange> steps = steps(administration(session).names());
        if (steps.isEmpty() && !list && !show) {
            throw Refusal.malformed("say what to do, with -l, --show, -a, -d, -r, --alias or --tokens");
        }
        CompletableFuture<Void> done = CompletableFuture.completedFuture(null);
        for (ReportedChange step : steps) {
            done = done.thenCompose(previous -> step.change().get())
                    .thenRun(() -> session.print(quiet ? "" : Printable.line(step.report()) + "\n"));
        }
        return done.thenCompose(all -> show ? show(session) : list ? list(session) : RelayCommand.exit(0));
    }

    private List<ReportedChange> steps(SiteNames names) {
        List<ReportedChange> steps = new ArrayList<>();
        each(deleted)
                .forEach(name -> steps.add(new ReportedChange(() -> names.delete(name), "Deleted property: " + name)));
        Vocabulary.Type type = text ? Vocabulary.Type.TEXT : Vocabulary.Type.NUMBER;
        each(added)
                .forEach(name ->
                        steps.add(new ReportedChange(() -> names.addProperty(name, type), "Added property: " + name)));
        for (String typed : each(renamed)) {
            String[] both = typed.split(",", -1);
            if (both.length != 2) {
                throw Refusal.malformed("-r takes OLD,NEW, not " + Excerpt.of(typed));
            }
            steps.add(new ReportedChange(
                    () -> names.renameProperty(both[0], both[1]), "Renamed property " + both[0] + " into " + both[1]));
        }
        for (String typed : each(tokens)) {
            Map.Entry<String, String> pool = OptionValues.assignment(typed);
            int count = OptionValues.whole("the count", pool.getValue());
            steps.add(new ReportedChange(() -> names.setTokens(pool.getKey(), old -> count), "Set tokens: " + typed));
        }
        for (String typed : each(aliases)) {
            Map.Entry<String, String> alias = OptionValues.assignment(typed);
            steps.add(
                    new ReportedChange(() -> names.setAlias(alias.getKey(), alias.getValue()), "Set alias: " + typed));
        }
        return steps;
    }

    private static List<String> each(@Nullable List<String> values) {
        return values == null ? List.of() : values;
    }

    private CompletableFuture<Integer> list(Session session) {
        SortedSet<String> names =
                new TreeSet<>(service().cluster().vocabulary().properties().keySet());
        names.addAll(List.of(Level.CPU, Level.CORE, Level.GPU));
        return Listing.print(session, names.stream().map(name -> name + "\n"));
    }

    private CompletableFuture<Integer> show(Session session) {
        ClusterView cluster = service().cluster();
        List<List<?>> rows = new ArrayList<>();
        cluster.vocabulary()
                .properties()
                .forEach((name, type) -> rows.add(List.of(name, type.name().toLowerCase(Locale.ROOT), "")));
        cluster.aliases().forEach((name, meaning) -> rows.add(List.of(name, "alias", meaning)));
        cluster.tokenPools().forEach(pool -> rows.add(List.of(pool.getKey(), "tokens", pool.getValue())));
        return Columns.print(session, List.of("NAME", "KIND", "VALUE"), rows.stream(), "there are none");
    }
}
