package dev.oarlock.cli.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.oarlock.cli.backend.ServerCommand;
import dev.oarlock.cli.output.Columns;
import dev.oarlock.cli.output.Listing;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.admin.AdmissionRules;
import dev.oarlock.wire.relay.Session;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "oaradmissionrules",
        description = "Manage the rules that new jobs go through. For administrators.",
        footer = {
            "  oaradmissionrules -n --if 'gpus > 0 AND hours > 48' --then 'cap walltime=48h'",
            "  oaradmissionrules -n --if \"project = 'default'\" --then refuse --message 'give your --project'",
            "  oaradmissionrules -m 4 -N              disable a rule"
        })
public final class Oaradmissionrules extends ServerCommand {

    @Option(
            names = {"-S", "--show-all"},
            description = "List the rules, in the order in which they act.")
    private boolean list;

    @Option(
            names = {"-s", "--show"},
            paramLabel = "RULE",
            description = "Print one, as -r reads it.")
    private @Nullable Long shown;

    @Option(
            names = {"-n", "--new"},
            description = "Add one.")
    private boolean adds;

    @Option(
            names = {"-m", "--modify"},
            paramLabel = "RULE",
            description = "Change one.")
    private @Nullable Long modified;

    @Option(
            names = {"-d", "--delete"},
            paramLabel = "RULE",
            description = "Delete one.")
    private @Nullable Long deleted;

    @Option(
            names = "--if",
            paramLabel = "FACTS",
            description = "A condition on the job's user, queue, gpus, hours and so on (default: every job).")
    private @Nullable String condition;

    @Option(
            names = "--then",
            paramLabel = "ACTION",
            description =
                    "refuse, warn, set queue|project|type=VALUE, default walltime|resources=VALUE, cap walltime=TIME, or require CONDITION.")
    private @Nullable String action;

    @Option(names = "--message", paramLabel = "TEXT", description = "What the job's owner is told.")
    private @Nullable String message;

    @Option(
            names = {"-P", "--priority"},
            paramLabel = "N",
            description = "The highest acts first (default: 0).")
    private @Nullable Integer priority;

    @Option(
            names = {"-Y", "--enable", "--enabled"},
            description = "Enable it.")
    private boolean enable;

    @Option(
            names = {"-N", "--disable", "--disabled"},
            description = "Disable it.")
    private boolean disable;

    @Option(
            names = {"-r", "--read-file"},
            paramLabel = "FILE",
            description = "With -n or -m, take the rule from a file.")
    private @Nullable String read;

    @Option(
            names = {"-w", "--write-file"},
            paramLabel = "FILE",
            description = "With -s, write it to a file.")
    private @Nullable String written;

    /** OAR's flag for whole rules, which are always shown here. */
    @Option(
            names = {"-f", "--full"},
            hidden = true)
    boolean full;

    @Override
    public CompletableFuture<Integer> run(Session session) {
        AdmissionRules rules = administration(session).admission();
        requireOne("-S, -s, -n, -m and -d", list, shown != null, adds, modified != null, deleted != null);
        boolean describes = enable
                || disable
                || Stream.of(condition, action, message, priority, read).anyMatch(Objects::nonNull);
        if ((describes && !adds && modified == null) || (written != null && shown == null)) {
            throw Refusal.malformed("-w goes with -s, and the options that describe a rule go with -n or -m");
        }
        if (list) {
            return list(session);
        }
        if (shown != null) {
            String text = RuleFile.text(service().cluster().requireAdmissionRule(shown));
            return written == null
                    ? Listing.print(session, Stream.of(text))
                    : session.writeFile(written, text.getBytes(UTF_8), false).thenApply(done -> 0);
        }
        if (deleted != null) {
            long id = deleted;
            return say(session, rules.remove(id), done -> "Deleted rule " + id);
        }
        if (enable && disable) {
            throw Refusal.malformed("give -Y or -N, not both");
        }
        String path = read;
        CompletableFuture<AdmissionRules.RuleEdit> fromFile = path == null
                ? CompletableFuture.completedFuture(RuleFile.BLANK)
                : session.readFile(path, RuleFile.LONGEST).thenApply(contents -> RuleFile.parse(path, contents));
        return say(
                session,
                fromFile.thenApply(this::overridden)
                        .thenCompose(change -> modified == null ? rules.add(change) : rules.change(modified, change))
                        .thenCompose(rule -> rules.doubtAbout(rule.id()).thenApply(doubt -> {
                            doubt.ifPresent(session::notice);
                            return rule;
                        })),
                rule -> "Rule " + rule.id() + (rule.enabled() ? ": " : " (disabled): ") + rule.text());
    }

    private AdmissionRules.RuleEdit overridden(AdmissionRules.RuleEdit file) {
        AdmissionRules.RuleEdit change = new AdmissionRules.RuleEdit(
                Optional.ofNullable(priority).or(file::priority),
                enable || disable ? Optional.of(enable) : file.enabled(),
                Optional.ofNullable(condition).or(file::condition),
                Optional.ofNullable(action).or(file::action),
                Optional.ofNullable(message).or(file::message));
        if (adds ? change.action().isEmpty() : change.equals(RuleFile.BLANK)) {
            throw Refusal.malformed("give the rule with --if, --then and --message, or in a file with -r");
        }
        return change;
    }

    private CompletableFuture<Integer> list(Session session) {
        return Columns.print(
                session,
                List.of("ID", "PRIORITY", "ENABLED", "RULE"),
                service().cluster().admissionRules().stream()
                        .map(rule -> List.of(
                                rule.id(),
                                rule.priority(),
                                rule.enabled() ? "yes" : "no",
                                rule.text() + (rule.message() == null ? "" : ": " + rule.message()))),
                "there are no rules");
    }
}
