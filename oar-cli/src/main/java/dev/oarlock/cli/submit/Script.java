package dev.oarlock.cli.submit;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.oarlock.cli.output.ShellWord;
import dev.oarlock.core.agent.KeptScript;
import dev.oarlock.core.request.Request;
import dev.oarlock.core.text.Absence;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.config.LimitSettings;
import dev.oarlock.wire.relay.Failure;
import dev.oarlock.wire.relay.ParserPool;
import dev.oarlock.wire.relay.Session;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;

/**
 * The script that a command starts with. Its {@code #OAR} lines are put in front of the command line, and the whole is
 * parsed again: the two cannot drift apart, the command line wins, and repeatable options add up.
 */
final class Script {
    private static final CommandSpec ALLOWED = CommandSpec.forAnnotatedObject(new JobOptions());
    private static final String RESOURCES = "--resource";

    /**
     * The command, once its script has been looked at.
     *
     * @param resources the script's {@code -l} values, which have rules of their own
     * @param directives its {@code #OAR} lines, if they were read
     */
    record Scanned(
            CommandText command,
            List<String> resources,
            List<String> directives,
            @Nullable KeptScript kept) {}

    private final Session session;
    private final CallerFiles files;
    private final CommandSpec spec;
    private final JobOptions options;
    private final CommandText command;
    private final String path;
    /** A recurring job reads its script afresh each time. */
    private final boolean recurs;

    Script(
            Session session,
            CallerFiles files,
            CommandSpec spec,
            JobOptions options,
            CommandText command,
            boolean recurs) {
        this.recurs = recurs;
        this.session = session;
        this.files = files;
        this.spec = spec;
        this.options = options;
        this.command = command;
        this.path = command.program();
    }

    /** With {@code -S}: sets the options that the script has. It is sought here, and then in the job's directory. */
    CompletableFuture<Scanned> apply(LimitSettings limits) {
        String directory = options.directory;
        String advice = command.line().strip().equals(path)
                ? ""
                : ". With -S the command's first word is the script; quote a path that has blanks";
        if (directory == null || isAbsolute()) {
            return files.read(path, limits.scriptBytes(), advice).thenApply(text -> apply(text, true));
        }
        return files.readIfThere(path, limits.scriptBytes())
                .thenCompose(here -> here.isPresent()
                        ? CompletableFuture.completedFuture(apply(here.get(), true))
                        : files.read(directory + "/" + path, limits.scriptBytes(), advice)
                                .thenApply(text -> apply(text, false)));
    }

    /** Without {@code -S}: keeps the script, and warns of what is sure to surprise. */
    CompletableFuture<Scanned> keep(LimitSettings limits) {
        String directory = files.absolute(Absence.orEmpty(options.directory));
        // Reading a bare name only shows whether its user meant the file here.
        boolean bare = !path.contains("/") && command.seemsToRunAScript();
        return ScriptText.read(files, bare ? command.withProgram("./" + path) : command, directory, limits)
                .thenApply(found -> {
                    found.ifPresent(this::warnOfDirectives);
                    if (bare && found.isPresent()) {
                        warnOfPath();
                    }
                    return new Scanned(
                            command,
                            List.of(),
                            List.of(),
                            found.filter(text -> !bare)
                                    .flatMap(text -> kept(command, text))
                                    .orElse(null));
                });
    }

    private void refuseIfForSbatch(byte[] text) {
        if (options.resources == null && Directive.onlyForSbatch(text)) {
            throw new Failure(
                    OarsubStatus.SCRIPT,
                    path
                            + " asks for its resources in #SBATCH lines; submit it with sbatch, which is in Oarlock's bin/slurm, or give oarsub -l");
        }
    }

    private void warnOfDirectives(byte[] text) {
        refuseIfForSbatch(text);
        if (Directive.anyIn(text)) {
            session.notice("the #OAR lines of " + path + " are ignored; add -S to use them");
        } else {
            Directive.overlooked(path, text).ifPresent(session::notice);
        }
    }

    private Scanned apply(byte[] text, boolean foundHere) {
        refuseIfForSbatch(text);
        List<Directive> directives =
                Failure.withStatus(OarsubStatus.SCRIPT, () -> Directive.scan(path, text, spec, ALLOWED));
        Map<Boolean, List<Directive>> isResource = directives.stream()
                .collect(Collectors.partitioningBy(
                        directive -> directive.option().longestName().equals(RESOURCES)));
        List<Directive> others = isResource.getOrDefault(false, List.of());
        List<Directive> requests = isResource.getOrDefault(true, List.of());
        Directive.overlooked(path, text).ifPresent(session::notice);
        warnOfOverrides(others);
        parseWith(others);
        requests.forEach(this::checkRequest);

        // The script that was read is the one that runs, wherever the job does.
        boolean moved = foundHere
                && !isAbsolute()
                && options.directory != null
                && !files.absolute(options.directory).equals(files.absolute("."));
        CommandText running = moved ? command.withProgram(files.absolute(path)) : command;
        if (recurs && !running.program().contains("/")) {
            warnOfPath();
        }
        return new Scanned(
                running,
                requests.stream().map(Directive::value).toList(),
                directives.stream().map(Directive::text).toList(),
                kept(running, text).orElse(null));
    }

    private void parseWith(List<Directive> directives) {
        if (directives.isEmpty()) {
            return;
        }
        CommandLine parser = spec.commandLine();
        try {
            ParserPool.parse(
                    parser,
                    Stream.concat(
                                    directives.stream().map(Directive::argument),
                                    session.invocation().arguments().stream())
                            .toList());
        } catch (ParameterException together) {
            for (Directive directive : directives) {
                try {
                    ParserPool.parse(parser, List.of(directive.argument()));
                } catch (ParameterException alone) {
                    throw new Failure(OarsubStatus.SCRIPT, place(directive) + ParserPool.explain(alone));
                }
            }
            throw new Failure(OarsubStatus.SCRIPT, path + ": " + ParserPool.explain(together));
        }
    }

    /** Here the line is still known. */
    private void checkRequest(Directive directive) {
        try {
            Request.parse(directive.value(), notice -> {});
        } catch (Refusal refusal) {
            throw new Failure(OarsubStatus.REQUEST, place(directive) + refusal.getMessage());
        }
    }

    private void warnOfOverrides(List<Directive> directives) {
        Map<String, Directive> last = new LinkedHashMap<>();
        for (Directive directive : directives) {
            OptionSpec option = directive.option();
            Directive earlier = option.isMultiValue() ? null : last.put(option.longestName(), directive);
            if (earlier != null && !earlier.value().equals(directive.value())) {
                session.notice(place(directive) + "this " + option.shortestName() + " replaces that of line "
                        + earlier.line());
            }
        }
        for (Directive directive : last.values()) {
            OptionSpec option = directive.option();
            if (!directive.value().isEmpty()
                    && spec.commandLine().getParseResult().hasMatchedOption(option)
                    && !option.originalStringValues().contains(directive.value())) {
                session.notice(place(directive) + option.shortestName() + " on the command line replaces this one");
            }
        }
    }

    private Optional<KeptScript> kept(CommandText running, byte[] text) {
        if (!recurs) {
            return ScriptText.keep(
                    files.asTheShellExpands(running.program(), files.absolute(Absence.orEmpty(options.directory))),
                    running.end(),
                    text);
        }
        String start = new String(text, 0, Math.min(text.length, 512), UTF_8);
        if (start.startsWith("\ufeff") || start.contains("\r")) {
            session.notice(path
                    + " has Windows line ends or a byte order mark, and a recurring job runs it as it is. Mend it with: dos2unix "
                    + ShellWord.of(path));
        }
        return Optional.empty();
    }

    private void warnOfPath() {
        session.notice(
                "the job's shell will look for " + path + " in PATH; for the file in its directory, write ./" + path);
    }

    private boolean isAbsolute() {
        return files.expanded(path).startsWith("/");
    }

    private String place(Directive directive) {
        return path + ", line " + directive.line() + ": ";
    }
}
