package dev.oarlock.cli;

import dev.oarlock.cli.backend.ServerCommand;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.store.embedded.DamagedDatabase;
import dev.oarlock.wire.relay.ParserPool;
import dev.oarlock.wire.relay.RelayCommand;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.ParameterException;

/** What bin/oar runs in a JVM: the commands that need no server, and any command's help. The first word is the name. */
public final class Main {
    private Main() {}

    public static void main(String[] words) throws Exception {
        List<String> arguments = new ArrayList<>(List.of(words).subList(1, words.length));
        if (arguments.isEmpty() || (words[0].equals("oar") && arguments.remove("help"))) {
            arguments.add("--help");
        }
        System.exit(run(words[0], arguments));
    }

    private static int run(String name, List<String> arguments) throws Exception {
        try {
            CommandLine parser = ParserPool.create(command(name));
            List<CommandLine> named = ParserPool.parse(parser, arguments).asCommandLineList();
            CommandLine last = named.get(named.size() - 1);
            if (parser.isVersionHelpRequested()) {
                System.out.println(parser.<RelayCommand>getCommand().version());
            } else if (!last.isUsageHelpRequested() && last.getCommand() instanceof Callable<?> local) {
                return (Integer) local.call();
            } else {
                last.usage(System.out);
            }
            return 0;
        } catch (ParameterException e) {
            return fail(
                    name,
                    ParserPool.explain(e) + "\nTry \""
                            + e.getCommandLine().getCommandSpec().qualifiedName() + " --help\".");
        } catch (Refusal | DamagedDatabase e) {
            return fail(name, e.getMessage());
        } catch (AccessDeniedException e) {
            return fail(
                    name, "you have no permission for " + e.getFile() + "; name a directory of your own with --dir");
        } catch (FileAlreadyExistsException e) {
            return fail(name, e.getFile() + " is not a directory; name another with --dir");
        } catch (IOException e) {
            return fail(
                    name,
                    e instanceof FileSystemException || e instanceof FileNotFoundException
                            ? "cannot use " + e.getMessage()
                            : e.getMessage());
        }
    }

    private static RelayCommand command(String name) {
        return CommandCatalog.commands(ServerCommand.NO_SERVER).stream()
                .map(Supplier::get)
                .filter(command -> command.name().equals(name))
                .findFirst()
                .orElseThrow(() -> Refusal.malformed(
                        "this runs in an agent or a server, and none answers; start one with: oar up"));
    }

    private static int fail(String name, @Nullable String message) {
        System.err.println(name + ": " + message);
        return 1;
    }
}
