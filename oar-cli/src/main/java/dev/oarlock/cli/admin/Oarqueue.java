package dev.oarlock.cli.admin;

import dev.oarlock.cli.backend.ServerCommand;
import dev.oarlock.cli.output.Listing;
import dev.oarlock.core.request.Walltime;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.admin.Queues;
import dev.oarlock.server.view.QueueView;
import dev.oarlock.wire.relay.RelayCommand;
import dev.oarlock.wire.relay.Session;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** OAR 3's command. OAR 2 has the same options, under longer names, in {@link Oarnotify}. */
@Command(
        name = "oarqueue",
        description = "Manage the queues. For administrators; anyone can see them with oar queues.",
        footer = {
            "  oarqueue --add short,5,sjf --max-walltime 1h",
            "  oarqueue --change default --policy easy --placement fragmentation",
            "  oarqueue -d default                  it takes jobs, and starts none"
        })
public class Oarqueue extends ServerCommand {

    @Option(
            names = {"-l", "--list", "--list-queues", "--list_queues"},
            description = "List the queues.")
    private boolean list;

    @Option(
            names = {"-e", "--enable", "--enable-queue", "--enable_queue"},
            paramLabel = "QUEUE",
            description = "Let its jobs start.")
    private @Nullable List<String> enabled;

    @Option(
            names = {"-d", "--disable", "--disable-queue", "--disable_queue"},
            paramLabel = "QUEUE",
            description = "Start none of its jobs.")
    private @Nullable List<String> disabled;

    @Option(
            names = {"-E", "--enable-all", "--Enable-all-queues", "--Enable_all_queues"},
            description = "Enable every queue.")
    private boolean enableAll;

    @Option(
            names = {"-D", "--disable-all", "--Disable-all-queues", "--Disable_all_queues"},
            description = "Disable every queue.")
    private boolean disableAll;

    @Option(
            names = {"--add", "--add-queue", "--add_queue"},
            paramLabel = "NAME[,PRIORITY[,POLICY]]",
            description = "Add a queue.")
    private @Nullable String added;

    @Option(names = "--change", paramLabel = "NAME[,PRIORITY[,POLICY]]", description = "Change a queue.")
    private @Nullable String changed;

    @Option(
            names = {"--remove", "--remove-queue", "--remove_queue"},
            paramLabel = "QUEUE",
            description = "Remove an empty queue, with its quotas.")
    private @Nullable String removed;

    @Option(names = "--priority", paramLabel = "N", description = "The highest is planned first.")
    private @Nullable String priority;

    @Option(names = "--policy", paramLabel = "NAME", description = "Which of its jobs goes first.")
    private @Nullable String policy;

    @Option(
            names = "--placement",
            paramLabel = "NAME",
            description = "Which nodes a job gets, or '' to leave that to the policy.")
    private @Nullable String placement;

    @Option(names = "--max-walltime", paramLabel = "TIME", description = "The longest walltime, or 0 for any.")
    private @Nullable String maxWalltime;

    @Option(names = "--policies", description = "List the policies and placements.")
    private boolean policies;

    @Override
    public CompletableFuture<Integer> run(Session session) {
        Queues queues = administration(session).queues();
        requireOne(
                "-l, -e, -d, -E, -D, --add, --change, --remove and --policies",
                list,
                enabled != null,
                disabled != null,
                enableAll,
                disableAll,
                added != null,
                changed != null,
                removed != null,
                policies);
        String described = added != null ? added : changed;
        if (described != null) {
            return describe(session, queues, described.split(",", -1));
        }
        if (priority != null || policy != null || placement != null || maxWalltime != null) {
            throw Refusal.malformed("name the queue to set that for, with --add or --change");
        }
        if (removed != null) {
            String name = removed;
            return say(session, queues.remove(name), done -> "Removed the queue " + name);
        }
        if (policies) {
            session.println("policies: " + String.join(" ", service().policies().policyNames()));
            session.println(
                    "placements: " + String.join(" ", service().policies().placementNames()));
            return RelayCommand.exit(0);
        }
        List<QueueView> all = ListQueues.byPriority(service().cluster());
        if (list) {
            return Listing.print(session, all.stream().map(Oarqueue::text));
        }
        List<String> names = enabled != null
                ? enabled
                : disabled != null
                        ? disabled
                        : all.stream().map(QueueView::name).toList();
        boolean on = enabled != null || enableAll;
        return say(
                session,
                queues.enable(names, on),
                done -> (on ? "Enabled: " : "Disabled: ") + String.join(", ", names));
    }

    private CompletableFuture<Integer> describe(Session session, Queues queues, String[] fields) {
        if (fields.length > 3) {
            throw Refusal.malformed("write the queue as NAME,PRIORITY,POLICY");
        }
        Queues.QueueEdit change = new Queues.QueueEdit(
                Optional.ofNullable(priority)
                        .or(() -> field(fields, 1))
                        .map(typed -> OptionValues.whole("the priority", typed)),
                Optional.ofNullable(policy).or(() -> field(fields, 2)),
                Optional.ofNullable(placement),
                Optional.ofNullable(maxWalltime).map(Walltime::parseLength));
        String name = fields[0].strip();
        return say(
                session,
                added != null ? queues.add(name, change) : queues.change(name, change),
                settings -> "The queue " + name + " has " + settings);
    }

    private static Optional<String> field(String[] fields, int at) {
        return Stream.of(fields).skip(at).findFirst().map(String::strip).filter(field -> !field.isEmpty());
    }

    private static String text(QueueView queue) {
        return queue.name() + "\n\tpriority = " + queue.priority() + "\n\tscheduler = " + queue.policy()
                + "\n\tstate = " + (queue.enabled() ? "Active" : "notActive") + "\n"
                + (queue.placement() == null ? "" : "\tplacement = " + queue.placement() + "\n")
                + (queue.maxWalltime() == null ? "" : "\tmax_walltime = " + Walltime.text(queue.maxWalltime()) + "\n");
    }
}
