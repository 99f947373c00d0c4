package dev.oarlock.cli.shell;

import dev.oarlock.cli.shell.Completer.Answer;
import dev.oarlock.core.job.JobState;
import dev.oarlock.core.job.JobTypes;
import dev.oarlock.server.service.SchedulerService;
import dev.oarlock.server.view.JobView;
import dev.oarlock.server.view.NodeView;
import dev.oarlock.server.view.QueueView;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/**
 * Completes an argument with the jobs, nodes or names of this cluster. Its kind is told by the label that it has in the help or, if that is NAME, by its option.
 *
 * @param service null where there is no server
 */
record ArgumentValues(@Nullable SchedulerService service, String user) {
    /** Where an ID is not a job's. */
    private static final Set<String> OTHER_IDS = Set.of("--resource", "--remove", "--resubmit");

    private static final Pattern COMPARISON = Pattern.compile("(\\w+) *(?:=|!=|<>) *'?([\\w.:-]*)$");

    Answer of(CommandSpec command, ArgSpec argument, String typed) {
        String label = argument.paramLabel();
        String option = argument instanceof OptionSpec named ? named.longestName() : "";
        if (label.matches("[a-z0-9]+(\\|[a-z0-9]+)+")) {
            return plain(typed, Stream.of(label.split("\\|", -1)));
        }
        if (service == null) {
            return plain(typed, Stream.empty());
        }

        return switch (label.equals("NAME") ? option.replace("-", "").toUpperCase(Locale.ROOT) : label) {
            case "ID" ->
                OTHER_IDS.contains(option) ? plain(typed, Stream.empty()) : jobs(service, typed, command.name());
            case "QUEUE" -> plain(typed, service.cluster().queues().stream().map(QueueView::name));
            case "HOST", "HOST|ID" ->
                plain(typed, service.cluster().nodes().stream().map(NodeView::name));
            case "USER" ->
                plain(
                        typed,
                        Stream.concat(
                                Stream.of(user),
                                service.jobs().unfinished().stream().map(JobView::user)));
            case "PROJECT" -> plain(typed, service.jobs().unfinished().stream().map(job -> job.project()));
            case "TYPE" ->
                plain(
                        typed,
                        Stream.concat(
                                JobTypes.builtInNames().stream(), service.settings().jobs().siteTypes().stream()));
            case "REQUEST" ->
                typed.lastIndexOf('{') > typed.lastIndexOf('}') ? condition(service, typed) : request(service, typed);
            case "CONDITION" ->
                option.equals("--property") || command.name().startsWith("oarnode")
                        ? condition(service, typed)
                        : plain(typed, Stream.empty());
            default -> plain(typed, Stream.empty());
        };
    }

    private static Answer plain(String fragment, Stream<String> words) {
        return Answer.of(fragment, words.distinct().sorted().map(word -> Map.entry(word, "")));
    }

    /** A user's own jobs, or everyone's if none of theirs would do. */
    private Answer jobs(SchedulerService service, String typed, String command) {
        Predicate<JobView> suits = switch (command) {
            case "oarresume" -> job -> job.state() == JobState.HOLD || job.state() == JobState.SUSPENDED;
            case "oarconnect" -> job -> job.state() == JobState.RUNNING;
            default -> job -> true;
        };
        List<JobView> jobs = service.jobs().unfinished().stream()
                .filter(suits.and(job -> Long.toString(job.id()).startsWith(typed)))
                .toList();
        boolean hasOwn = jobs.stream().anyMatch(job -> job.user().equals(user));
        return Answer.of(
                typed,
                jobs.stream()
                        .filter(job -> !hasOwn || job.user().equals(user))
                        .map(job -> Map.entry(Long.toString(job.id()), about(job))));
    }

    private static String about(JobView job) {
        String what = Objects.requireNonNullElse(job.name(), job.program());
        return job.state().text() + " " + job.user() + " " + what.substring(0, Math.min(40, what.length()));
    }

    private static Answer request(SchedulerService service, String typed) {
        String fragment = typed.replaceFirst("(?s).*[/,+]", "");
        Stream<String> names = typed.endsWith("," + fragment)
                ? Stream.of("walltime", "mem", "cores_per_host")
                : Stream.concat(service.cluster().vocabulary().levelNames().stream(), Stream.of("walltime"));
        return plain(fragment, names.map(name -> name + "="));
    }

    private static Answer condition(SchedulerService service, String typed) {
        Matcher comparison = COMPARISON.matcher(typed.substring(Math.max(0, typed.length() - 200)));
        if (comparison.find()) {
            String property =
                    service.cluster().vocabulary().resolve(comparison.group(1)).orElse("");
            return plain(
                    comparison.group(2),
                    service.cluster().nodes().stream()
                            .flatMap(node -> Stream.ofNullable(node.properties().get(property))));
        }
        return plain(
                typed.replaceFirst("(?s).*\\W", ""),
                Stream.concat(
                                service.cluster().vocabulary().properties().keySet().stream(),
                                service.cluster().aliases().keySet().stream())
                        .map(name -> name + "="));
    }
}
