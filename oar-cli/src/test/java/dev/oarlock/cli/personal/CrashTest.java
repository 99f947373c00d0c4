package dev.oarlock.cli.personal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oarlock.cli.harness.LiveCluster;
import dev.oarlock.cli.harness.Shell;
import dev.oarlock.server.rig.Backend;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What was acknowledged or started is still there after SIGKILL. One story a database, since a start takes seconds. */
class CrashTest {
    @ParameterizedTest
    @EnumSource(Backend.class)
    void nothingIsLostWithTheServerAndTheAgent(Backend backend) throws IOException {
        try (LiveCluster cluster =
                new LiveCluster().configure(backend.setting()).up("--nodes 1 --cores 2")) {
            Shell shell = cluster.shell();
            assertThat(shell.run("oarsub --wait -n first 'exit 3'").status()).isEqualTo(3);
            assertThat(shell.ok("oarsql --csv 'SELECT job_name, state, exit_code FROM jobs'")
                            .lines())
                    .containsExactly("job_name,state,exit_code", "first,Terminated," + (3 << 8));

            long running =
                    shell.submit("-l core=1 'echo ran >> runs; until [ -e released ]; do sleep 0.05; done; exit 7'");
            shell.until(() -> !shell.read("runs").isEmpty());
            List<Long> acknowledged = Shell.ids(shell.ok("for i in $(seq 100); do oarsub --hold true; done;"
                    + " kill -KILL $(cat \"$OAR_DIR/server.pid\")"));
            cluster.kill("agent");
            shell.release();

            assertThat(shell.ok("oar up --nodes 2 --cores 2")).contains("2 virtual nodes");
            assertThat(acknowledged).hasSize(100).doesNotHaveDuplicates();
            assertThat(shell.ok("oarsql --csv \"SELECT job_id FROM jobs WHERE state = 'Hold' ORDER BY 1\"")
                            .lines()
                            .skip(1)
                            .map(Long::valueOf))
                    .containsExactlyElementsOf(acknowledged);
            assertThat(shell.submit("true")).isGreaterThan(Collections.max(acknowledged));
            assertThat(shell.reaches(running, "Terminated").get("exit_code").asInt())
                    .isEqualTo(7 << 8);
            assertThat(shell.read("runs")).isEqualTo("ran\n");
        }
    }
}
