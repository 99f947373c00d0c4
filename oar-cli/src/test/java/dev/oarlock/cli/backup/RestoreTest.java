package dev.oarlock.cli.backup;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oarlock.cli.harness.LiveCluster;
import dev.oarlock.cli.harness.Shell;
import java.io.IOException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** One story, since each start takes seconds. */
class RestoreTest {
    @Test
    void aSiteThatGoesBackToABackupDoesNothingTwice() throws IOException {
        try (LiveCluster cluster = new LiveCluster().up("--nodes 2 --cores 2")) {
            Shell shell = cluster.shell();
            long endsMeanwhile = shell.submit("-l host=2 'until [ -e released ]; do sleep 0.05; done; exit 7'");
            long runsMeanwhile = shell.submit("'echo ran >> ledger'");
            long waitsOn = shell.submit("-t postpone='2099-01-01 00:00:00' true");
            long startsMeanwhile = shell.submit("'sleep 300'");
            shell.reaches(endsMeanwhile, "Running");
            String backup = shell.ok("oar backup").strip();
            shell.release();
            shell.reaches(runsMeanwhile, "Terminated");
            shell.reaches(startsMeanwhile, "Running");
            long unknown = shell.submit("'sleep 300'");
            shell.reaches(unknown, "Running");

            // The agent stays, and comes back to the next server.
            cluster.kill("server");
            shell.ok(" : > \"$OAR_DIR/oarlock.mv.db\"");
            assertThat(shell.refused("oar up")).contains("oar restore");
            assertThat(shell.run("oar doctor").out()).contains("oar restore");
            assertThat(shell.ok("oar restore '" + backup + "'"))
                    .contains("Moved what was left", "3 waiting job(s) go on hold", "1 running job(s)");
            cluster.up("");

            assertThat(shell.reaches(endsMeanwhile, "Terminated")
                            .get("exit_code")
                            .asInt())
                    .isEqualTo(7 << 8);
            assertThat(shell.reaches(runsMeanwhile, "Hold").get("reason").asText())
                    .contains("backup");
            assertThat(shell.ok("oar strays")
                            .lines()
                            .skip(1)
                            .map(line -> Long.valueOf(line.strip().split(" ", 2)[0])))
                    .containsExactly(startsMeanwhile, unknown);
            assertThat(shell.refused("oar strays --end 99")).contains("no node has");
            shell.ok("oar strays --end");
            assertThat(shell.submit("--wait -l host=2 true")).isGreaterThan(unknown);
            assertThat(shell.read("ledger")).isEqualTo("ran\n");

            shell.ok("oarresume --restored");
            assertThat(Stream.of(waitsOn, runsMeanwhile, startsMeanwhile).map(shell::state))
                    .containsExactly("Waiting", "Hold", "Hold");
            assertThat(shell.job(runsMeanwhile).get("events").toString())
                    .contains("after the backup. Exited with status 0");
        }
    }
}
