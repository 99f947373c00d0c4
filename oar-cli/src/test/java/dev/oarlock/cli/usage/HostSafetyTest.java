package dev.oarlock.cli.usage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oarlock.cli.harness.LiveCluster;
import dev.oarlock.cli.harness.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What keeps one job from harming its node, with a real server and agent. */
class HostSafetyTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "exec >\"$TMPDIR/big\"",
                "cd \"$TMPDIR\"; for n in $(seq 5000); do : >$n; [ $((n % 40)) != 0 ] || sleep 0.05; done",
                "exec >\"$TMPDIR/big\"; rm \"$TMPDIR/big\""
            })
    void aJobThatFillsTheDiskIsEndedAndItsNeighbourIsNot(String opening) throws IOException {
        try (LiveCluster cluster = new LiveCluster()) {
            Shell shell = cluster.shell();
            Shell asRoot = shell.as("root");
            Path disk = Files.createDirectory(shell.folder().resolve("disk"));
            Files.writeString(
                    Files.createDirectories(cluster.directory()).resolve("agent.conf"), "tmp = " + disk + "\n");
            asRoot.ok(
                    "unshare -m sh -c 'mount -t tmpfs -o size=200M,nr_inodes=2000 none disk && ulimit -Sn 999 && oar up --port 0 --nodes 1 --cores 2'");

            long neighbour = shell.submit(
                    "-l core=1 'head -c 90M /dev/zero >\"$TMPDIR/staged\"; touch staged; until [ -e released ]; do date >\"$TMPDIR/now\" || exit; sleep 0.05; done; ulimit -Sn >limit'");
            shell.until(() -> Files.exists(shell.folder().resolve("staged")));
            long filler = shell.submit(
                    "-l core=1 'trap \"\" TERM; " + opening + "; while :; do head -c 4M /dev/zero; sleep 0.02; done'");

            assertThat(shell.reaches(filler, "Error").get("reason").asText())
                    .contains("TMPDIR held", "filling the disk");
            shell.release();
            assertThat(shell.reaches(neighbour, "Terminated").get("exit_code").asInt())
                    .isZero();
            assertThat(shell.read("limit")).isEqualTo("999\n");
        }
    }
}
