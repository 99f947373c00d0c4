package dev.oarlock.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oarlock.cli.harness.Installed;
import dev.oarlock.cli.harness.LiveCluster;
import dev.oarlock.cli.harness.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Opens what each release stored, and keeps what it offered to plugins. The script src/test/releases/make adds a release. */
class ReleasesTest {
    private static final Path RELEASES = Installed.CHECKOUT.resolve("oar-cli/src/test/releases");
    private static final long SPOOLED_JOB = 6;

    static List<Path> releases() throws IOException {
        try (Stream<Path> files = Files.list(RELEASES)) {
            return files.filter(Files::isDirectory).toList();
        }
    }

    @ParameterizedTest
    @MethodSource("releases")
    void theDatabaseSettingsModelAndSpoolOpen(Path release) throws IOException {
        try (LiveCluster cluster = new LiveCluster()) {
            Shell shell = cluster.shell();
            shell.ok("mkdir \"$OAR_DIR\" && tar -C \"$OAR_DIR\" --no-same-owner -xzf '" + release
                    + "/directory.tar.gz'");
            cluster.up("");

            assertHoldsAll(shell, release);
            assertThat(shell.reaches(SPOOLED_JOB, "Terminated").get("exit_code").asInt())
                    .isEqualTo(3 << 8);
            long next = shell.submit("--wait -q learned true");
            assertThat(shell.job(next).get("walltime").asInt()).isEqualTo(90 * 60);
        }
    }

    @ParameterizedTest
    @MethodSource("releases")
    void theBackupRestores(Path release) throws IOException {
        try (LiveCluster cluster = new LiveCluster()) {
            Shell shell = cluster.shell();
            shell.ok("oar restore '" + release + "/backup.zip'");
            cluster.up("--nodes 2 --cores 4 --gpus 2");

            assertHoldsAll(shell, release);
        }
    }

    @ParameterizedTest
    @MethodSource("releases")
    void aPluginBuiltAgainstItStillLinks(Path release) throws IOException, ReflectiveOperationException {
        List<String> promised = Files.readAllLines(release.resolve("plugin-interface.txt"));
        Set<String> today = new TreeSet<>();
        for (String type :
                promised.stream().map(line -> line.split(" ", 2)[0]).distinct().toList()) {
            today.addAll(PluginInterface.describe(type));
        }

        // A method that was abstract may have gained a default.
        assertThat(promised)
                .filteredOn(line -> !line.contains(PluginInterface.REQUIRES) && !today.contains(line))
                .as("what a plugin may use, and is gone")
                .isEmpty();
        assertThat(today)
                .filteredOn(line -> line.contains(PluginInterface.REQUIRES) && !promised.contains(line))
                .as("abstract methods that no plugin has; give them a default")
                .isEmpty();
    }

    private static void assertHoldsAll(Shell shell, Path release) throws IOException {
        assertThat(shell.ok("sh '" + RELEASES + "/describe'"))
                .isEqualTo(Files.readString(release.resolve("described.txt")));
    }
}
