package dev.oarlock.cli.clients;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oarlock.cli.harness.OnSharedCluster;
import dev.oarlock.cli.harness.Shell;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The lines that other programs send to OAR, with the answers read as those programs read them. */
class ReplayedClientsTest extends OnSharedCluster {
    @Test
    void nextflowAndMlxp() {
        shell.write("run", """
                #!/bin/bash
                #OAR -n nf-align_(1)
                #OAR -O .command.log
                #OAR -E .command.log
                #OAR -p "memnode=100"
                #OAR -l /nodes=1/core=2,walltime=01:00:00
                echo out; echo err >&2; until [ -e released ]; do sleep 0.05; done
                """);
        String printed = shell.ok("oarsub -S ./run");
        assertThat(printed).matches("OAR_JOB_ID=\\d+\n");
        long id = Shell.ids(printed).get(0);
        assertThat(shell.reaches(id, "Running").get("assigned_network_address")).hasToString("[\"node3\"]");
        assertThat(shell.ok("oarstat -f default | grep -E '(Job_Id:|state =)'"))
                .isEqualTo("Job_Id: " + id + "\n    state = Running\n");
        shell.until(() -> shell.read(".command.log").equals("out\nerr\n"));
    }

    @Test
    void submitit() {
        List<Long> ids =
                shell.submitAll("-E %jobid%.err -O %jobid%.out --array 2 -l /nodes=1/gpu=1/core=1,walltime=00:05"
                        + " -n submitit -t idempotent 'export A=1; echo $OAR_ARRAY_ID $OAR_ARRAY_INDEX'");
        ids.forEach(id -> shell.reaches(id, "Terminated"));
        assertThat(shell.read(ids.get(1) + ".out")).isEqualTo(ids.get(0) + " 2\n");
        assertThat(shell.json("oarstat --array " + ids.get(0) + " -J").findValuesAsText("state"))
                .containsExactly("Terminated", "Terminated");
        assertThat(shell.ok("oarstat --sql \"resubmit_job_id='" + ids.get(0) + "'\" -J")
                        .strip())
                .isEqualTo("{}");
    }

    @Test
    void reframeAndGridScale() {
        shell.write("test.oar", "\n#!/bin/sh\n#OAR -n \"rfm test\"\n#OAR -l /host=1/core=1,walltime=0:5:0\nexit 1\n");
        long id = shell.submit("-Oout -Eerr -d . -S ./test.oar");
        shell.reaches(id, "Terminated");
        assertThat(shell.ok("oarstat -fj " + id)).containsPattern("(?m)^\\s*exit_code = 256 ");
        assertThat(shell.ok("oarstat -j " + id + " -s")).isEqualTo(id + ": Terminated\n");
        assertThat(shell.ok("oardel " + id + " >/dev/null; ls out err")).isEqualTo("err\nout\n");
    }

    @Test
    void execoFluiddynAndDirac() {
        long id =
                shell.occupy("-l \"{rack='r1'}/nodes=2+{rack='r2'}/nodes=1,walltime=0:10:00\" --project pilots -n sim");
        assertThat(shell.ok("oarstat -pj " + id + " | oarprint host -f - | sort"))
                .isEqualTo("node1\nnode2\nnode3\n");
        assertThat(shell.ok("oarstat -fj " + id))
                .containsPattern("startTime = \\d{4}-\\d\\d-\\d\\d \\d\\d:\\d\\d:\\d\\d");
        assertThat(shell.ok("oarstat -u"))
                .containsPattern("(?m)^" + id + " +R \\w+ +[\\d:]+ R=24,W=0:10:0,J=B,N=sim(,\\w=\\w+)*$");
        assertThat(shell.json("oarstat --sql \"project = 'pilots'\" -J")
                        .at("/" + id + "/state")
                        .asText())
                .isEqualTo("Running");
    }
}
