package dev.oarlock.cli.jobs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oarlock.cli.harness.OnSharedCluster;
import dev.oarlock.cli.harness.Shell;
import dev.oarlock.server.rig.Needs;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class PortForwardingTest extends OnSharedCluster {
    @Test
    void aForwardedPortServesItsOwnerAndNobodyElse() throws IOException {
        Needs.present(shell.run("command -v python3 && command -v curl").status() == 0, "Python and curl");
        shell.ok("head -c 3000000 /dev/urandom >large");
        long id = shell.submit("-O log 'python3 -u -m http.server --bind 127.0.0.1 0'");
        shell.until(() -> shell.read("log").contains("port"));
        String port = shell.read("log").replaceFirst("(?s).* port (\\d+).*", "$1");

        Process forwarder =
                shell.process("exec oarconnect --port 0:" + port + " " + id).start();
        try {
            String fetch = "curl -sS --noproxy '*' "
                    + forwarder.inputReader(UTF_8).readLine().split(" ", 2)[0] + "/large";

            shell.ok(fetch + " | cmp - large");
            assertThat(shell.as("nobody").run(fetch))
                    .matches(result -> result.status() != 0 && result.out().isEmpty());
            assertThat(shell.refused("oarconnect --port 80 " + id)).contains("from 1024");
            shell.ok("oardel " + id);
            assertThat(forwarder.onExit()).succeedsWithin(Shell.PATIENCE);
        } finally {
            forwarder.destroy();
        }
    }
}
