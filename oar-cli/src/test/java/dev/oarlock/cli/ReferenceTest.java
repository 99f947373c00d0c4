package dev.oarlock.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oarlock.cli.backend.ServerCommand;
import dev.oarlock.cli.harness.Installed;
import dev.oarlock.cli.harness.Shell;
import dev.oarlock.wire.relay.ParserPool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;

/** The command reference, and through it the man pages, are what the commands' own help says. */
class ReferenceTest {
    private static final Path PAGE = Installed.CHECKOUT.resolve("docs/commands.md");

    /** By name, such as "oar up". */
    static Map<String, String> help() {
        Map<String, String> help = new TreeMap<>();
        CommandCatalog.commands(ServerCommand.NO_SERVER)
                .forEach(command -> collect(ParserPool.create(command.get()), help));
        Shell shell = Shell.of(Installed.folder("none"));
        Stream.of("oar agent", "oarcp").forEach(program -> help.put(program, shell.ok(program + " --help")));
        return help;
    }

    private static void collect(CommandLine command, Map<String, String> help) {
        if (!command.getCommandSpec().usageMessage().hidden()) {
            help.put(command.getCommandSpec().qualifiedName(), command.getUsageMessage());
            command.getSubcommands().values().forEach(subcommand -> collect(subcommand, help));
        }
    }

    @Test
    void thePageIsUpToDate() throws IOException {
        StringBuilder page = new StringBuilder("""
                # Commands

                Generated from the commands' option definitions. `oarsim` has [a page of its own](oarsim-commands.md).
                """);
        help().forEach((name, text) -> page.append("\n## " + name + "\n\n```text\n" + text + "```\n"));
        Files.writeString(Path.of("target/commands.md"), page);
        assertThat(PAGE)
                .withFailMessage("An option has changed. Run: cp oar-cli/target/commands.md docs/")
                .hasContent(page.toString());
    }

    @Test
    void everyCommandHasExamplesAndALink() {
        assertThat(help()).allSatisfy((name, text) -> {
            assertThat(text).contains("\nExamples:\n");
            assertThat(Installed.CHECKOUT
                            .resolve(name.startsWith("oar") ? "bin" : "bin/slurm")
                            .resolve(name.replaceAll(" .*", "")))
                    .isExecutable();
        });
    }
}
