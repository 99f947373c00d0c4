package dev.oarlock.cli.personal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oarlock.cli.harness.LiveCluster;
import dev.oarlock.cli.harness.Shell;
import org.junit.jupiter.api.Test;

class DemoTest {
    @Test
    void aNewUserIsToldHowToStartAndThenSeesRealResults() {
        try (LiveCluster cluster = new LiveCluster()) {
            Shell shell = cluster.shell();
            assertThat(shell.refused("oarsub true")).contains("no server is running", "oar up");

            assertThat(shell.ok("oar demo")).contains("pi is 3.14159", "the best of the sweep", "What to try next");
            assertThat(shell.ok("oar up")).contains("virtual", "--real");
            assertThat(shell.refused("oar up --nodes 9 --cores 1")).contains("other nodes", "oar down");

            shell.submit("-l host=ALL 'echo $$ > pid; exec sleep 600'");
            shell.until(() -> shell.read("pid").endsWith("\n"));
            shell.ok("oar down");
            assertThat(ProcessHandle.of(Long.parseLong(shell.read("pid").strip())))
                    .isEmpty();
            assertThat(shell.refused("oarstat")).contains("no server is running");
        }
    }
}
