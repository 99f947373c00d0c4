package dev.oarlock.sim;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.text.Spelling;
import dev.oarlock.sim.command.CompareCommand;
import dev.oarlock.sim.command.GenerateCommand;
import dev.oarlock.sim.command.ReplayCommand;
import dev.oarlock.sim.command.StudyCommand;
import dev.oarlock.sim.command.Terminal;
import dev.oarlock.sim.command.TrainCommand;
import java.io.BufferedWriter;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The entry point of {@code oarsim}. */
@Command(
        name = "oarsim",
        description = "Shows what would have happened to a workload, with the server's own planner and policies.")
public final class Main {
    private static final int FAILED = 1;
    private static final int MISUSED = 2;
    private static final int HELP_WIDTH = 100;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    @Option(
            names = {"-V", "--version"},
            versionHelp = true,
            description = "Show the version.")
    boolean version;

    private Main() {}

    public static void main(String[] arguments) {
        Terminal terminal = new Terminal(
                System.in,
                writer(FileDescriptor.out),
                writer(FileDescriptor.err),
                errorsGoToTerminal(),
                ZoneId.systemDefault());
        System.exit(run(terminal, arguments));
    }

    public static int run(Terminal terminal, String... arguments) {
        CommandLine commands = new CommandLine(new Main())
                .addSubcommand(new ReplayCommand(terminal))
                .addSubcommand(new CompareCommand(terminal))
                .addSubcommand(new GenerateCommand(terminal))
                .addSubcommand(new CommandLine(new TrainCommand(terminal)).setStopAtPositional(true))
                .addSubcommand(new StudyCommand(terminal))
                .setOut(terminal.out())
                .setErr(terminal.err())
                .setExpandAtFiles(false)
                .setUsageHelpWidth(HELP_WIDTH)
                .setParameterExceptionHandler((misuse, typed) -> {
                    terminal.notice(cause(misuse) + "\nSee "
                            + misuse.getCommandLine().getCommandSpec().qualifiedName() + " --help.");
                    return MISUSED;
                })
                .setExecutionExceptionHandler((failure, command, parsed) -> {
                    if (!(failure instanceof Refusal || failure instanceof IOException)) {
                        throw failure;
                    }
                    terminal.notice(String.valueOf(failure.getMessage()));
                    return FAILED;
                });
        commands.getCommandSpec().version("Oarlock " + Main.class.getPackage().getImplementationVersion());
        commands.getSubcommands()
                .values()
                .forEach(command -> command.getCommandSpec()
                        .usageMessage()
                        .sortOptions(false)
                        .abbreviateSynopsis(true));
        int status = commands.execute(arguments.length == 0 ? new String[] {"--help"} : arguments);
        if (terminal.out().checkError()) {
            terminal.notice("cannot write to standard output");
            return FAILED;
        }
        return status;
    }

    /** Picocli's message, without Java's names for types, and with the nearest word if one is unknown. */
    private static String cause(ParameterException misuse) {
        String message = String.valueOf(misuse.getMessage())
                .replaceFirst("is not (an int|a long)$", "is not a whole number")
                .replaceFirst("is not a double$", "is not a number such as 1.25");
        if (!(misuse instanceof UnmatchedArgumentException unknown)) {
            return message;
        }
        CommandSpec command = misuse.getCommandLine().getCommandSpec();
        List<String> known = new ArrayList<>(command.subcommands().keySet());
        known.addAll(command.optionsMap().keySet());
        return Spelling.nearest(unknown.getUnmatched().get(0).split("=", 2)[0], known)
                .map(word -> message + "; did you mean " + word + "?")
                .orElse(message);
    }

    private static PrintWriter writer(FileDescriptor stream) {
        return new PrintWriter(new BufferedWriter(new OutputStreamWriter(new FileOutputStream(stream), UTF_8)));
    }

    /** Java 17 can say this only of standard input and output, which are often redirected here. */
    private static boolean errorsGoToTerminal() {
        try {
            return Files.readSymbolicLink(Path.of("/proc/self/fd/2")).toString().matches("/dev/(pts/|tty).*");
        } catch (IOException unknown) {
            return false;
        }
    }
}
