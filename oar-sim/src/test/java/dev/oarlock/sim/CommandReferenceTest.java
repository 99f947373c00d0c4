package dev.oarlock.sim;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class CommandReferenceTest {
    private static final Pattern SUBCOMMAND = Pattern.compile("(?m)^  ([a-z]+)  +\\S");

    @Test
    void thePageIsUpToDate() throws IOException {
        List<String> names = new ArrayList<>(List.of(""));
        SUBCOMMAND.matcher(Oarsim.run("--help").output()).results().forEach(line -> names.add(" " + line.group(1)));
        assertThat(names).contains(" replay", " train");

        StringBuilder page = new StringBuilder("""
                # oarsim's commands

                Generated from the option definitions. [The simulator's page](simulator.md) shows how to use them.
                """);
        for (String name : names) {
            String help = Oarsim.run((name + " --help").strip()).output();
            page.append("\n## oarsim" + name + "\n\n```text\n" + help + "```\n");
        }
        Files.writeString(Path.of("target/oarsim-commands.md"), page);
        assertThat(Path.of("../docs/oarsim-commands.md"))
                .withFailMessage("An option has changed. Run: cp oar-sim/target/oarsim-commands.md docs/")
                .hasContent(page.toString());
    }
}
