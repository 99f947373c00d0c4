package dev.oarlock.cli.shell;

import dev.oarlock.wire.relay.ParserPool;
import dev.oarlock.wire.relay.RelayCommand;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** Tab completion for a command line. It follows the commands' own definitions, so it cannot drift from them. */
final class Completer {
    private static final int MOST = 500;

    /** Users' text is offered only if no shell would give it a meaning. */
    private static final Pattern PLAIN = Pattern.compile("[\\w.@+=/:-]+");

    private static final Pattern SEPARATOR = Pattern.compile("[|;&]");

    /** What could take the place of the fragment, which is the end of the line, each with a few words about it. */
    record Answer(String fragment, Map<String, String> candidates) {
        static Answer of(String fragment, Stream<Map.Entry<String, String>> all) {
            Map<String, String> candidates = new LinkedHashMap<>();
            all.filter(one -> one.getKey().startsWith(fragment)
                            && PLAIN.matcher(one.getKey()).matches())
                    .limit(MOST)
                    .forEachOrdered(one -> candidates.putIfAbsent(one.getKey(), one.getValue()));
            return new Answer(fragment, candidates);
        }
    }

    private final Map<String, CommandSpec> commands = new TreeMap<>();

    Completer(List<Supplier<RelayCommand>> all) {
        all.forEach(command -> {
            CommandSpec spec = ParserPool.create(command.get()).getCommandSpec();
            commands.put(spec.name(), spec);
        });
    }

    /** The values tell what an argument can be, given the command, the argument and what is typed of it. */
    Answer complete(String line, ArgumentValues values) {
        List<String> words = words(line);
        String last = words.get(words.size() - 1);
        if (words.size() == 1) {
            return named(last, commands.values());
        }
        CommandSpec command = commands.get(words.get(0).replaceFirst(".*/", ""));
        if (command == null) {
            return Answer.of(last, Stream.empty());
        }
        OptionSpec open = null;
        for (String word : words.subList(1, words.size() - 1)) {
            if (open != null && (open.arity().min() > 0 || !word.startsWith("-"))) {
                open = null;
            } else if (command.subcommands().containsKey(word)) {
                command = command.subcommands().get(word).getCommandSpec();
            } else {
                open = takingValue(command, word);
            }
        }
        if (open != null && (open.arity().min() > 0 || !last.startsWith("-"))) {
            return values.of(command, open, last);
        }
        return last.startsWith("-") ? option(command, last, values) : positional(command, last, values);
    }

    /** The option whose value is the next word. In a bundle such as -fj, that is the last. */
    private static @Nullable OptionSpec takingValue(CommandSpec command, String word) {
        OptionSpec option = command.optionsMap().get(word);
        if (option == null && word.matches("-\\w{2,}")) {
            for (int at = 1; at < word.length(); at++) {
                option = command.findOption(word.charAt(at));
                if (option == null || (option.arity().max() > 0 && at < word.length() - 1)) {
                    return null;
                }
            }
        }
        return option != null && option.arity().max() > 0 ? option : null;
    }

    private static Answer option(CommandSpec command, String typed, ArgumentValues values) {
        String[] parts = typed.split("=", 2);
        OptionSpec given = parts.length == 2 ? command.optionsMap().get(parts[0]) : null;
        if (given != null) {
            return values.of(command, given, parts[1]);
        }
        return Answer.of(
                typed,
                command.options().stream()
                        .filter(option -> !option.hidden())
                        .flatMap(option -> Stream.of(option.names())
                                .map(name -> Map.entry(name, sentence(option.description())))));
    }

    private static Answer positional(CommandSpec command, String typed, ArgumentValues values) {
        if (!command.subcommands().isEmpty()) {
            return named(
                    typed,
                    command.subcommands().values().stream()
                            .map(parser -> parser.getCommandSpec())
                            .toList());
        }
        List<? extends ArgSpec> parameters = command.positionalParameters();
        return parameters.isEmpty() ? Answer.of(typed, Stream.empty()) : values.of(command, parameters.get(0), typed);
    }

    private static Answer named(String typed, Collection<CommandSpec> specs) {
        return Answer.of(
                typed,
                specs.stream()
                        .filter(spec -> !spec.usageMessage().hidden())
                        .map(spec -> Map.entry(
                                spec.name(), sentence(spec.usageMessage().description()))));
    }

    private static String sentence(String[] description) {
        return description.length == 0 ? "" : description[0].replaceFirst("\\.( .*)?$", "");
    }

    /** The words of the line's last command, without their quotes, of which the last may be open. */
    static List<String> words(String line) {
        List<String> words = new ArrayList<>();
        StringBuilder word = new StringBuilder();
        char quote = 0;
        boolean begun = false;
        for (int at = 0; at < line.length(); at++) {
            char letter = line.charAt(at);
            boolean ends =
                    quote == 0 && SEPARATOR.matcher(String.valueOf(letter)).matches();
            if (ends || (quote == 0 && Character.isWhitespace(letter))) {
                if (begun) {
                    words.add(word.toString());
                }
                if (ends) {
                    words.clear();
                }
                word.setLength(0);
                begun = false;
            } else if (quote == 0 ? letter == '"' || letter == '\'' : letter == quote) {
                quote = quote == 0 ? letter : 0;
                begun = true;
            } else {
                word.append(letter);
                begun = true;
            }
        }
        words.add(word.toString());
        return words;
    }
}
