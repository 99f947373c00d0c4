package dev.oarlock.cli.manual;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oarlock.cli.harness.Installed;
import dev.oarlock.cli.harness.LiveCluster;
import dev.oarlock.cli.harness.Shell;
import dev.oarlock.core.text.SettingsText;
import dev.oarlock.server.config.Settings;
import dev.oarlock.server.rig.Needs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds the manual to the product. */
class ManualTest {
    private static final Path README = Installed.CHECKOUT.resolve("README.md");
    private static final Path DOCS = Installed.CHECKOUT.resolve("docs");

    private static final String NODES = """
            name,cpus,cores,memory_mb,gpus,gpu_model,gpu_mem
            node1,2,16,262144,4,A100,81920
            node2,2,16,262144,4,A100,81920
            node3,2,16,262144,4,V100,32768
            """;

    private static final String NOT_RUN = "(^<!-- not run: [^\\n]*\\n)";

    /** The groups are the mark that it is not run, the commands, and the output that is shown right under them. */
    private static final Pattern EXAMPLE =
            Pattern.compile("(?ms)" + NOT_RUN + "?^```sh\\n(.*?)^```$(?:\\n\\n```text\\n(.*?)^```$)?");

    private static final Pattern LINK = Pattern.compile("]\\((?!https?:)([^)#]*)#?([^)]*)\\)");

    /** Scripts to save, what would change this machine, and the simulator, which is not on this module's class path. */
    private static final Pattern ONLY_READ = Pattern.compile(
            "^#!|\\b(sudo|apt|systemctl|runuser|mvn|mariadb|oarsim|sacct|oar agent|oar import)\\b|/(etc|var|usr)/");

    private static List<Path> pages() throws IOException {
        try (Stream<Path> files = Files.list(DOCS)) {
            return Stream.concat(
                            Stream.of(README, README.resolveSibling("CONTRIBUTING.md")),
                            files.filter(file -> file.toString().endsWith(".md"))
                                    .sorted())
                    .toList();
        }
    }

    @Test
    void everyExampleRunsAndPrintsWhatIsShown() throws IOException {
        try (LiveCluster cluster = new LiveCluster()) {
            Shell first = cluster.shell();
            Needs.present(first.run("command -v curl").status() == 0, "curl");
            first.write("nodes.csv", NODES);
            first.ok("oar up --port 0 --cluster nodes.csv");
            // Its rules and quotas would refuse the other pages' jobs.
            Comparator<Path> administrationLast = Comparator.comparing(page -> page.endsWith("administration.md"));
            for (Path page : pages().stream().sorted(administrationLast).toList()) {
                Shell shell = cluster.shell();
                shell.ok("ln -s '" + Installed.CHECKOUT.resolve("sql") + "' . && mkdir -p models/sentiment");
                shell.ok("{ echo customer; seq 100; } >reviews.csv");
                for (MatchResult example :
                        EXAMPLE.matcher(Files.readString(page)).results().toList()) {
                    run(page, shell, example);
                }
            }
        }
    }

    private static boolean isRun(MatchResult example) {
        return example.group(1) == null && !ONLY_READ.matcher(example.group(2)).find();
    }

    private static void run(Path page, Shell shell, MatchResult example) {
        String lines = example.group(2);
        String shown = example.group(3);
        shell.write("example", lines);
        shell.ok("bash -n example");
        if (!isRun(example)) {
            return;
        }
        if (shown != null) {
            // The jobs of earlier examples may still be ending.
            shell.until(() -> shell.ok("oarstat --sql \"state NOT IN ('Waiting', 'Terminated', 'Error')\"")
                    .isEmpty());
        }
        // The manual's job 42 is any running job.
        if (lines.contains(" 42")) {
            shell.write("example", lines.replace(" 42", " " + shell.occupy("-l core=1")));
        }
        Shell.Result result = shell.run("bash -eo pipefail example 2>&1");
        assertThat(result.status()).as("%s%s", lines, result).isZero();
        if (shown != null) {
            assertThat(new ShownOutput(lines, shown).matches(result.out()))
                    .withFailMessage("In %s,%n%sis shown to print%n%sbut printed%n%s", page, lines, shown, result.out())
                    .isTrue();
        }
        shell.ok("oar cron | awk 'NR > 1 { print $1 }' | xargs -rn1 oar cron --remove");
        shell.run("oardel --sql 'job_id > 0'");
    }

    @Test
    void allOutputThatIsShownIsCheckedOrSaysWhyNot() throws IOException {
        for (Path page : pages()) {
            // The references are generated from the commands' help, and have tests of their own.
            if (page.toString().endsWith("commands.md")) {
                continue;
            }
            String rest = EXAMPLE.matcher(Files.readString(page))
                    .replaceAll(example -> example.group(1) != null || isRun(example) ? "" : "$0")
                    .replaceAll("(?m)" + NOT_RUN + "```text", "");
            assertThat(rest.lines())
                    .withFailMessage("%s shows output with no example right above it that is run", page)
                    .doesNotContain("```text");
        }
    }

    @Test
    void everyLinkLeadsSomewhere() throws IOException {
        for (Path page : pages()) {
            String prose = Files.readString(page).replaceAll("(?s)```.*?```|`[^`\\n]*`", "");
            for (MatchResult link : LINK.matcher(prose).results().toList()) {
                Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
                assertThat(target).as("%s in %s", link.group(), page).exists();
                if (!link.group(2).isEmpty()) {
                    assertThat(anchors(target))
                            .as("%s in %s", link.group(), page)
                            .contains(link.group(2));
                }
            }
        }
    }

    private static List<String> anchors(Path page) throws IOException {
        return Files.readAllLines(page).stream()
                .filter(line -> line.startsWith("#"))
                .map(line -> line.toLowerCase(Locale.ROOT)
                        .replaceAll("^#+ |[^\\w -]", "")
                        .replace(' ', '-'))
                .toList();
    }

    @Test
    void theReadmeListsEveryPage() throws IOException {
        String readme = Files.readString(README);
        assertThat(pages())
                .filteredOn(page -> page.startsWith(DOCS))
                .allSatisfy(page -> assertThat(readme).contains("(docs/" + page.getFileName() + ")"));
    }

    @Test
    void everySettingIsDescribed() throws IOException {
        SettingsText none = SettingsText.parse("oar.conf", "");
        Settings.read(Path.of("."), false, none);
        assertThat(Files.readString(DOCS.resolve("configuration.md")))
                .contains(none.asked().stream().map(key -> "`" + key + "`").toList());
    }
}
