package dev.oarlock.cli.slurm.submit;

import dev.oarlock.cli.submit.UserText;
import dev.oarlock.core.text.Absence;
import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.wire.relay.Invocation;
import dev.oarlock.wire.relay.ParserPool;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;

/** The {@code #SBATCH} lines of a script. */
final class BatchScript {
    private static final String MARK = "#SBATCH";
    private static final int MOST_LINES = 10_000;
    private static final int LONGEST_LINE = 1 << 17;
    private static final Pattern WORD = Pattern.compile("(?:\"[^\"]*+\"|'[^']*+'|\\\\.|[^\\s\"'#\\\\])++|#.*+|\\S");
    private static final Pattern QUOTED = Pattern.compile("\"([^\"]*+)\"|'([^']*+)'|\\\\(.)");

    private BatchScript() {}

    /** Reads them up to the first command, with sbatch's own parser. */
    static SlurmOptions options(String source, byte[] script, CommandLine parser, Consumer<String> notices) {
        Iterator<String> lines = UserText.lines(source, script);
        if (!lines.hasNext() || !lines.next().startsWith("#!")) {
            throw Refusal.impossible(
                    source
                            + " does not look like a batch script; start it with a line such as #!/bin/bash, or give a command with --wrap");
        }
        SlurmOptions options = SlurmOptions.NONE;
        boolean commandSeen = false;
        for (int number = 2, read = 0; lines.hasNext(); number++) {
            String line = lines.next().replace('\u00a0', ' ');
            String place = source + ", line " + number + ": ";
            if (!line.startsWith(MARK)) {
                commandSeen |= !line.isBlank() && !line.stripLeading().startsWith("#");
                if (commandSeen && line.contains("<<")) {
                    // What follows may be another script.
                    break;
                }
            } else if (commandSeen) {
                notices.accept(place + "as in Slurm, #SBATCH lines after the first command are ignored");
                break;
            } else if (++read > MOST_LINES || line.length() > LONGEST_LINE) {
                throw Refusal.limit(place + "past the limit of " + MOST_LINES + " #SBATCH lines of 128 KiB each");
            } else {
                options = options.then(parse(line.substring(MARK.length()), parser, place));
            }
        }
        return options;
    }

    private static SlurmOptions parse(String line, CommandLine parser, String place) {
        List<String> words = WORD.matcher(line)
                .results()
                .map(MatchResult::group)
                .takeWhile(word -> !word.startsWith("#"))
                .toList();
        if (words.stream().anyMatch(word -> word.matches("[\"']") || !Invocation.isUtf8(word))) {
            throw Refusal.malformed(place + "a quote is never closed, or the text is not UTF-8");
        }
        try {
            ParseResult parsed = ParserPool.parse(
                    parser, words.stream().map(BatchScript::unquoted).toList());
            if (parsed.hasMatchedPositional(0)) {
                String word = parsed.matchedPositional(0).originalStringValues().get(0);
                throw Refusal.malformed(place
                        + (word.matches("hetjob|packjob")
                                ? SubmitCommand.NO_COMPONENTS
                                : Excerpt.of(word) + " is no option; put a value with blanks in quotes"));
            }
            return SlurmOptions.of(parsed);
        } catch (ParameterException e) {
            throw Refusal.malformed(place + ParserPool.explain(e));
        }
    }

    private static String unquoted(String word) {
        return QUOTED.matcher(word)
                .replaceAll(quoted -> Matcher.quoteReplacement(Absence.orEmpty(quoted.group(1))
                        + Absence.orEmpty(quoted.group(2))
                        + Absence.orEmpty(quoted.group(3))));
    }
}
