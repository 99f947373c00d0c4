package dev.oarlock.cli.backup;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.oarlock.cli.harness.LiveCluster;
import dev.oarlock.cli.harness.Shell;
import dev.oarlock.server.rig.MariaDb;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Moves a cluster from embedded H2 to a real MariaDB, by the steps of docs/reliability.md. */
class MoveDatabaseTest {
    @Test
    void jobsAreTheSameAfterwardsAndCarryOn() throws IOException {
        String url = MariaDb.newDatabase();
        String move = "oar move-db --to '" + url + "'";
        try (LiveCluster cluster = new LiveCluster().up("--nodes 1 --cores 2 --gpus 1")) {
            Shell shell = cluster.shell();
            long finished = shell.submit("--wait -n 'café, \"one\" 🚀' --project vision -l gpu=0.5 true");
            long failed = shell.submit("'exit 3'");
            shell.reaches(failed, "Terminated");
            long running = shell.occupy("-l core=1");
            long waiting = shell.submit("-a " + running + " -l core=2,walltime=1h 'echo moved'");
            long held = shell.submit("--hold -t idempotent -p \"host = 'node1'\" true");
            List<Long> still = List.of(finished, failed, waiting, held);
            List<JsonNode> before = describe(shell, still);
            assertThat(shell.refused(move)).contains("running");

            stopServer(shell);
            assertThat(shell.ok(move)).startsWith("Copied ");
            Path embedded = cluster.directory().resolve("oarlock.mv.db");
            Files.delete(embedded);
            cluster.configure("database = " + url + "\n").up("");

            assertThat(describe(shell, still)).isEqualTo(before);
            assertThat(shell.state(running)).isEqualTo("Running");
            shell.release();
            assertThat(shell.reaches(running, "Terminated").get("exit_code").asInt())
                    .isZero();
            shell.reaches(waiting, "Terminated");
            assertThat(shell.read("OAR." + waiting + ".stdout")).isEqualTo("moved\n");
            assertThat(shell.submit("true")).isEqualTo(held + 1);
            assertThat(embedded).doesNotExist();
        }
    }

    /** All but what changes in the background: the node's report of what was used, and the latest forecast. */
    private static List<JsonNode> describe(Shell shell, List<Long> jobs) {
        return jobs.stream()
                .<JsonNode>map(id -> ((ObjectNode) shell.job(id)).without(List.of("usage", "reason", "scheduledStart")))
                .toList();
    }

    private static void stopServer(Shell shell) {
        ProcessHandle server = ProcessHandle.of(
                        Long.parseLong(shell.ok("cat \"$OAR_DIR/server.pid\"").strip()))
                .orElseThrow();
        server.destroy();
        shell.until(() -> !server.isAlive());
    }
}
