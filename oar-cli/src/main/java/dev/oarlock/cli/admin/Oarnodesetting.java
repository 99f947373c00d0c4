package dev.oarlock.cli.admin;

import dev.oarlock.cli.backend.ServerCommand;
import dev.oarlock.core.filter.Term;
import dev.oarlock.core.job.JobState;
import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.admin.Administration;
import dev.oarlock.server.admin.NodeSettings;
import dev.oarlock.server.admin.NodeSettings.DeclaredState;
import dev.oarlock.server.admin.SiteNames;
import dev.oarlock.server.view.ClusterView;
import dev.oarlock.server.view.NodeView;
import dev.oarlock.wire.relay.Failure;
import dev.oarlock.wire.relay.Printable;
import dev.oarlock.wire.relay.RelayCommand;
import dev.oarlock.wire.relay.Session;
import java.math.BigDecimal;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "oarnodesetting",
        description = "Change the state or the properties of nodes (default: this one). For administrators.",
        footer = {
            "  oarnodesetting -h node3 -d on --reason 'new fans'    its jobs finish, and it gets no more",
            "  oarnodesetting -h node3 -d on --gpu 1                the same for one GPU",
            "  oarnodesetting -h node3 -s Absent                    ends its jobs; those that need it wait",
            "  oarnodesetting --sql \"gpu_count > 0\" -p rack=r2"
        })
public final class Oarnodesetting extends ServerCommand {
    private static final int UNKNOWN_HOST = 4;
    private static final int SYSTEM_PROPERTY = 8;

    private enum Switch {
        ON,
        OFF
    }

    @Mixin
    private final NodeChoice choice = new NodeChoice();

    @Option(
            names = {"-s", "--state"},
            paramLabel = "STATE",
            description = "Alive, Absent (for a while) or Dead (for good). The last two end its jobs.")
    private @Nullable String state;

    @Option(
            names = {"-m", "--maintenance"},
            paramLabel = "on|off",
            description = "Absent, or Alive again. To plan ahead, see oar maintenance.")
    private @Nullable Switch maintenance;

    @Option(
            names = {"-d", "--drain"},
            paramLabel = "on|off",
            description = "Start no more jobs there.")
    private @Nullable Switch drain;

    @Option(names = "--reason", paramLabel = "TEXT", description = "Why it is drained, for oarnodes to show.")
    private @Nullable String reason;

    @Option(names = "--gpu", split = ",", paramLabel = "INDEX", description = "Drain only this GPU. Repeatable.")
    private @Nullable List<Integer> gpus;

    @Option(
            names = {"-p", "--property"},
            paramLabel = "NAME=VALUE",
            description = "Set a property, or with no value unset it. Repeatable.")
    private @Nullable List<String> properties;

    @Option(
            names = {"-n", "--no-wait"},
            description = "Do not wait for the jobs to end.")
    private boolean noWait;

    @Option(
            names = {"-a", "--add"},
            description = "With -p type=NAME, add a licence token. Nodes are added by their agents.")
    private boolean add;

    @Option(
            names = "--last-property-value",
            paramLabel = "NAME",
            description = "Print the highest value of a property.")
    private @Nullable String highest;

    @Override
    public CompletableFuture<Integer> run(Session session) {
        Administration administration = administration(session);
        if (highest != null) {
            return printHighest(session, highest.toLowerCase(Locale.ROOT));
        }
        Map<String, String> values = new LinkedHashMap<>();
        Objects.requireNonNullElse(properties, List.<String>of()).stream()
                .map(OptionValues::assignment)
                .forEach(value -> values.put(value.getKey().toLowerCase(Locale.ROOT), value.getValue()));
        if (add) {
            return addToken(session, administration, values);
        }
        NodeSettings.NodeEdit change = change(values, session.user());
        return choice.nodes(service(), session)
                .thenCompose(nodes -> administration
                        .nodes()
                        .set(nodes.stream().map(NodeView::name).toList(), change)
                        .thenComposeAsync(
                                ending -> {
                                    report(session, nodes, change);
                                    return awaitEnds(session, ending);
                                },
                                session.workers()));
    }

    @Override
    public int statusOf(Refusal refusal) {
        return refusal.kind() == Refusal.Kind.NOT_FOUND ? UNKNOWN_HOST : 1;
    }

    private NodeSettings.NodeEdit change(Map<String, String> values, String user) {
        // In OAR a drain is a property.
        String drained = values.remove("drain");
        if (drained != null && !drained.matches("(?i)yes|no")) {
            throw Refusal.malformed("drain is YES or NO, not " + Excerpt.of(drained));
        }
        Switch wanted = drained == null ? drain : drained.equalsIgnoreCase("yes") ? Switch.ON : Switch.OFF;
        values.keySet().stream().filter(SiteNames::isSystem).findFirst().ifPresent(name -> {
            throw new Failure(
                    SYSTEM_PROPERTY, name + " is a system property, which Oarlock keeps; set one of the site's own");
        });
        if (wanted == null && (gpus != null || reason != null)) {
            throw Refusal.malformed("--gpu and --reason belong to a drain; add -d on");
        }
        Optional<DeclaredState> mode = mode();
        if (mode.isEmpty() && wanted == null && values.isEmpty()) {
            throw Refusal.malformed("say what to change, with -s, -m, -d or -p");
        }
        String why = reason == null || reason.isBlank() ? "by " + user : reason;
        return new NodeSettings.NodeEdit(
                mode,
                Optional.ofNullable(wanted).map(on -> on == Switch.ON ? why : ""),
                gpus == null ? Set.of() : Set.copyOf(gpus),
                values);
    }

    private Optional<DeclaredState> mode() {
        if (state == null) {
            return Optional.ofNullable(maintenance)
                    .map(on -> on == Switch.ON ? DeclaredState.ABSENT : DeclaredState.ALIVE);
        }
        if (maintenance != null) {
            throw Refusal.malformed("-s and -m both set the state; keep one");
        }
        if (!state.matches("(?i)alive|absent|dead")) {
            throw Refusal.malformed("the state is Alive, Absent or Dead, not " + Excerpt.of(state)
                    + "; to stop new jobs only, use -d on");
        }
        return Optional.of(DeclaredState.valueOf(state.toUpperCase(Locale.ROOT)));
    }

    private void report(Session session, List<NodeView> before, NodeSettings.NodeEdit change) {
        int cores = before.stream().mapToInt(node -> node.cores()).sum();
        change.properties()
                .forEach((name, value) -> session.println(Printable.line(
                        "Set property " + name + " to '" + value + "'... " + cores + " resource(s) updated.")));
        ClusterView cluster = service().cluster();
        String which = change.gpus().isEmpty() ? "" : " GPU " + new TreeSet<>(change.gpus());
        boolean opened = change.mode().equals(Optional.of(DeclaredState.ALIVE))
                || change.drain().equals(Optional.of(""));
        for (NodeView old : before) {
            NodeView node = cluster.node(old.name()).orElse(old);
            change.mode().ifPresent(mode -> session.println(node.name() + " --> " + node.state()));
            change.drain()
                    .ifPresent(why ->
                            session.println(node.name() + which + " --> drain " + (why.isEmpty() ? "off" : "on")));
            if (opened) {
                noticeWhatStaysClosed(session, node);
            }
        }
    }

    private static void noticeWhatStaysClosed(Session session, NodeView node) {
        if (!node.reason().isEmpty()) {
            session.notice(node.name() + " takes no jobs yet: " + node.reason());
        }
        for (NodeView.GpuView gpu : node.gpus()) {
            if (!gpu.drained().isEmpty()) {
                session.notice(node.name() + " GPU " + gpu.index() + " stays drained: " + gpu.drained()
                        + (gpu.faulty() ? "" : "; lift that with -d off --gpu " + gpu.index()));
            }
        }
    }

    private CompletableFuture<Integer> awaitEnds(Session session, List<Long> ending) {
        ending.forEach(job -> session.notice("job " + job + " is being ended"));
        if (noWait) {
            return RelayCommand.exit(0);
        }
        session.flush();

        CompletableFuture<?>[] ends = ending.stream()
                .map(id -> service().waiters().until(id, now -> now != JobState.FINISHING))
                .toArray(CompletableFuture<?>[]::new);
        session.onClose(() -> Stream.of(ends).forEach(end -> end.cancel(false)));
        return CompletableFuture.allOf(ends).thenApply(ended -> 0);
    }

    /** OAR has a resource of a type of its own for each token. */
    private static CompletableFuture<Integer> addToken(
            Session session, Administration administration, Map<String, String> values) {
        String pool = values.getOrDefault("type", "default");
        if (pool.equals("default")) {
            throw Refusal.malformed(
                    "a node and its cores are added by its agent: run oar join-token, and start oar agent there."
                            + " Then set its properties with -p, without -a");
        }
        return say(
                session,
                administration.names().setTokens(pool, count -> count + 1),
                done -> "Added a token to " + pool);
    }

    private CompletableFuture<Integer> printHighest(Session session, String name) {
        List<Object> values = service()
                .cluster()
                .resources()
                .flatMap(core -> Stream.ofNullable(core.columns().get(name)))
                .distinct()
                .toList();
        if (values.isEmpty() && service().cluster().vocabulary().resolve(name).isEmpty()) {
            throw Refusal.malformed("there is no property " + Excerpt.of(name) + "; oarproperty -l lists them");
        }
        values.stream()
                .map(Object::toString)
                .max(Comparator.comparing((String value) -> Term.Numeral.read(value)
                                .map(Term.Numeral::value)
                                .orElse(BigDecimal.ZERO))
                        .thenComparing(Comparator.naturalOrder()))
                .ifPresent(session::println);
        return RelayCommand.exit(0);
    }
}
