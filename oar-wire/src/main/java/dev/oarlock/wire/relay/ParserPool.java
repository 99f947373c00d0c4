package dev.oarlock.wire.relay;

import dev.oarlock.core.text.Spelling;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.BlockingDeque;
import java.util.concurrent.LinkedBlockingDeque;
import java.util.function.Supplier;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.UnmatchedArgumentException;

/** A pool of picocli parsers for one command, with GNU's rules. Building one takes milliseconds, so they are reused. */
public final class ParserPool {
    private static final int KEPT = 128;

    private final Supplier<?> command;
    private final BlockingDeque<CommandLine> idle = new LinkedBlockingDeque<>(KEPT);

    public ParserPool(Supplier<?> command) {
        this.command = command;
    }

    public CommandLine borrow() {
        CommandLine parser = idle.pollFirst();
        return parser != null ? parser : create(command.get());
    }

    public void giveBack(CommandLine parser) {
        idle.offerFirst(parser);
    }

    public static CommandLine create(Object command) {
        CommandLine parser = new CommandLine(command);
        if (command instanceof RelayCommand parent) {
            parent.subcommands().forEach(parser::addSubcommand);
        }
        parser
                // An @file would be read here, with the server's rights.
                .setExpandAtFiles(false)
                .setInterpolateVariables(false)
                .setOverwrittenOptionsAllowed(true)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setUsageHelpWidth(100)
                .setUsageHelpLongOptionsMaxWidth(32)
                .setColorScheme(CommandLine.Help.defaultColorScheme(CommandLine.Help.Ansi.OFF));
        addConventions(parser);
        return parser;
    }

    private static void addConventions(CommandLine parser) {
        CommandSpec spec = parser.getCommandSpec();
        // A value may start with a dash, unless that would make "-u -J" a user named -J.
        spec.parser()
                .allowOptionsAsOptionParameters(spec.options().stream()
                        .noneMatch(
                                option -> option.arity().min() < option.arity().max()));
        spec.usageMessage().sortOptions(false).abbreviateSynopsis(true);
        if (spec.usageMessage().footer().length > 0) {
            spec.usageMessage().footerHeading("%nExamples:%n");
        }
        String[] help = spec.findOption('h') == null ? new String[] {"-h", "--help"} : new String[] {"--help"};
        spec.addOption(OptionSpec.builder(help)
                .usageHelp(true)
                .description("Show this help.")
                .build());
        if (spec.parent() == null) {
            spec.addOption(OptionSpec.builder("-V", "--version")
                    .versionHelp(true)
                    .description("Show the version.")
                    .build());
        }
        parser.getSubcommands().values().forEach(ParserPool::addConventions);
    }

    /** Fills the command's fields. A long option may be cut to a prefix that only it has. */
    public static ParseResult parse(CommandLine parser, List<String> arguments) {
        // Picocli's own abbreviations would also take "-" and "" for options.
        String[] whole = arguments.toArray(String[]::new);
        CommandLine command = parser;
        for (int i = 0; i < whole.length && !whole[i].equals("--"); i++) {
            if (whole[i].startsWith("--")) {
                whole[i] = complete(command, whole[i]);
            }
            OptionSpec option = command.getCommandSpec().optionsMap().get(whole[i]);
            if (option != null) {
                i += option.arity().min();
            } else if (!whole[i].startsWith("-")
                    && command.getCommandSpec().parser().stopAtPositional()) {
                // The rest is another program's.
                break;
            } else {
                command = command.getSubcommands().getOrDefault(whole[i], command);
            }
        }
        return parser.parseArgs(whole);
    }

    private static String complete(CommandLine command, String argument) {
        String prefix = argument.split("=", 2)[0];
        Map<String, OptionSpec> options = command.getCommandSpec().optionsMap();
        if (options.containsKey(prefix)) {
            return argument;
        }
        List<String> names = options.keySet().stream()
                .filter(name -> name.startsWith(prefix))
                .toList();
        if (names.stream().map(options::get).distinct().count() > 1) {
            throw new ParameterException(command, prefix + " could be " + String.join(" or ", names));
        }
        return names.isEmpty() ? argument : names.get(0) + argument.substring(prefix.length());
    }

    /** What is wrong with the arguments, and for a slip the word that was meant. */
    public static String explain(ParameterException problem) {
        if (problem instanceof UnmatchedArgumentException unmatched
                && !unmatched.getUnmatched().isEmpty()) {
            CommandSpec spec = problem.getCommandLine().getCommandSpec();
            String word = unmatched.getUnmatched().get(0);
            if (word.startsWith("-")) {
                String name = word.split("=", 2)[0];
                List<String> known = spec.optionsMap().keySet().stream()
                        .filter(option -> option.length() > 2)
                        .toList();
                boolean followsCommand = spec.positionalParameters().stream()
                        .anyMatch(words -> words.paramLabel().contains("COMMAND")
                                && !words.originalStringValues().isEmpty());
                Optional<String> advice =
                        spec.userObject() instanceof RelayCommand command ? command.insteadOf(name) : Optional.empty();
                return "unknown option " + name
                        + advice.or(() -> Spelling.nearest(name, known).map(nearest -> "did you mean " + nearest + "?"))
                                .map(text -> "; " + text)
                                .orElse("")
                        + (followsCommand ? "\nIf it is the command's, put the whole command in quotes." : "");
            }
            return spec.subcommands().isEmpty()
                    ? "unexpected argument " + word
                    : "unknown command " + word + "; "
                            + Spelling.hint(
                                    word,
                                    problem.getCommandLine()
                                            .getHelp()
                                            .subcommands()
                                            .keySet());
        }
        return String.valueOf(problem.getMessage())
                .replaceFirst("^Error: ", "")
                .replaceFirst("is not an? (int|long)$", "is not a whole number");
    }
}
