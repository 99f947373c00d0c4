package dev.oarlock.cli.submit;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.text.Spelling;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/**
 * One {@code #OAR} line of a script.
 *
 * @param value empty for an option that takes none
 */
record Directive(int line, String text, OptionSpec option, String value) {
    private static final int MOST = 10_000;
    private static final Pattern START = Pattern.compile("#OAR[\\s\\u00a0]");
    private static final Pattern NEAR_MISS = Pattern.compile("(?i)\\h*#OAR:?\\h*-");
    private static final Pattern FOREIGN = Pattern.compile("(#SBATCH|#PBS|#BSUB)\\s");
    private static final Pattern FORM = Pattern.compile("(--[^\\s=]+|-[^\\s-])\\s*=?\\s*(.*)", Pattern.DOTALL);
    private static final Pattern LATER_OPTION = Pattern.compile("(?<=\\s)--?[a-zA-Z][a-z-]*(?=[\\s=]|$)");

    /** As the command line would spell it. */
    String argument() {
        return option.longestName() + (value.isEmpty() ? "" : "=" + value);
    }

    /**
     * Reads the whole script.
     *
     * @param command has every option of the command line
     * @param allowed those of them that a script may set
     */
    static List<Directive> scan(String source, byte[] script, CommandSpec command, CommandSpec allowed) {
        List<Directive> directives = new ArrayList<>();
        Iterator<String> lines = UserText.lines(source, script);
        for (int number = 1; lines.hasNext(); number++) {
            String line = lines.next();
            if (!START.matcher(line).lookingAt()) {
                continue;
            }
            if (directives.size() == MOST) {
                throw Refusal.pastLimit(source + " has more #OAR lines than the limit of " + MOST);
            }
            String text =
                    UserText.withoutComment(line.substring("#OAR".length()).replace('\u00a0', ' '));
            try {
                if (!text.isEmpty()) {
                    directives.add(read(number, text, command, allowed));
                }
            } catch (Refusal refusal) {
                throw UserText.at(source, number, refusal.getMessage());
            }
        }
        return directives;
    }

    /** Lines that seem meant as options, and are not read. A script may serve several schedulers, if it serves this one. */
    static Optional<String> overlooked(String source, byte[] script) {
        boolean hasOwn = anyIn(script);
        Iterator<String> lines = new String(script, UTF_8).lines().iterator();
        for (int number = 1; lines.hasNext(); number++) {
            String line = lines.next();
            if (NEAR_MISS.matcher(line).lookingAt() && !START.matcher(line).lookingAt()) {
                return Optional.of(source + ", line " + number
                        + " is ignored; an option's line starts with #OAR in the first column, and then a blank");
            }
            Matcher foreign = FOREIGN.matcher(line);
            if (!hasOwn && foreign.lookingAt()) {
                return Optional.of("the " + foreign.group(1) + " lines of " + source
                        + " are ignored; write them as #OAR lines, which -S reads, as in: #OAR -l gpu=1,walltime=4h");
            }
        }
        return Optional.empty();
    }

    static boolean anyIn(byte[] script) {
        return new String(script, UTF_8)
                .lines()
                .anyMatch(line -> START.matcher(line).lookingAt());
    }

    static boolean onlyForSbatch(byte[] script) {
        return !anyIn(script) && new String(script, UTF_8).lines().anyMatch(line -> line.matches("#SBATCH\\s.*"));
    }

    private static Directive read(int line, String text, CommandSpec command, CommandSpec allowed) {
        UserText.requireReadable(text);
        Matcher form = FORM.matcher(text);
        if (!form.matches()) {
            throw Refusal.malformed("expected an option, as in \"#OAR -l gpu=1\", but found " + Excerpt.of(text)
                    + "; to switch the line off, start it with ##");
        }
        OptionSpec option = option(form.group(1), command, allowed);
        String name = form.group(1);
        // What follows "exec:" is another program's command line.
        if (!option.longestName().equals("--notify")) {
            requireOneOption(text, command);
        }
        String value = unquoted(form.group(2));
        if (value.isEmpty() != (option.arity().max() == 0)) {
            throw Refusal.malformed(name + (value.isEmpty() ? " needs a value" : " takes no value"));
        }
        return new Directive(line, "#OAR " + text, option, value);
    }

    private static OptionSpec option(String name, CommandSpec command, CommandSpec allowed) {
        Map<String, OptionSpec> options = command.optionsMap();
        List<OptionSpec> meant = options.containsKey(name)
                ? List.of(options.get(name))
                : options.entrySet().stream()
                        .filter(known -> name.startsWith("--") && known.getKey().startsWith(name))
                        .map(Map.Entry::getValue)
                        .distinct()
                        .toList();
        if (meant.size() != 1) {
            List<String> known = allowed.options().stream()
                    .filter(option -> !option.hidden())
                    .map(OptionSpec::longestName)
                    .toList();
            throw Refusal.malformed("unknown option " + Excerpt.of(name) + "; "
                    + SlurmHabits.insteadOf(name).orElseGet(() -> Spelling.hint(name, known)));
        }
        if (!allowed.optionsMap().containsKey(meant.get(0).longestName())) {
            throw Refusal.malformed(name + " cannot be set in a script; give it on the command line");
        }
        return meant.get(0);
    }

    private static void requireOneOption(String text, CommandSpec command) {
        for (Matcher later = LATER_OPTION.matcher(UserText.bare(text)); later.find(); ) {
            if (command.optionsMap().containsKey(later.group())) {
                throw Refusal.malformed("write one option per line: give " + later.group()
                        + " an #OAR line of its own or, if it is part of the value, put the value in double quotes");
            }
        }
    }

    /** Drops one pair of quotes around the whole value. Any others are SQL's, or part of a name. */
    private static String unquoted(String value) {
        char quote = value.isEmpty() ? ' ' : value.charAt(0);
        boolean enclosed = (quote == '"' || quote == '\'') && value.indexOf(quote, 1) == value.length() - 1;
        return enclosed ? value.substring(1, value.length() - 1) : value;
    }
}
