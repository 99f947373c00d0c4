package dev.oarlock.cli.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.oarlock.cli.harness.OnSharedCluster;
import dev.oarlock.cli.harness.Shell;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A job's life, as its owner sees it from a shell. */
class JobCommandsTest extends OnSharedCluster {
    @Test
    void aCommandThatCannotBeRunAsTypedGetsTheFix() {
        assertThat(shell.refused("oarsub python train.py --rate 0.1")).contains("in quotes");
        assertThat(shell.refused("touch plain; oarsub --wait ./plain")).contains("chmod +x");
        assertThat(shell.refused("oarsub --wait plain")).contains("needs ./");
    }

    @Test
    void aJobIsToldWhatItWasGiven() {
        assertThat(shell.output("-l gpu=2 'echo $CUDA_VISIBLE_DEVICES; wc -l < \"$OAR_NODEFILE\"; oarprint host'"))
                .isEqualTo("0,1\n8\nnode3\n");
        assertThat(
                        shell.output(
                                "-l host=2/core=1 -p \"rack='r1'\" 'echo \"[${CUDA_VISIBLE_DEVICES-unset}]\"; cat \"$OAR_NODEFILE\"'"))
                .isEqualTo("[]\nnode1\nnode2\n");
    }

    @Test
    void aScriptsOptionsYieldToTheCommandLine() {
        shell.write(
                "job.sh", "#!/bin/sh\n#OAR -n scripted\n#OAR -l core=3\n#OAR --project p\nwc -l < \"$OAR_NODEFILE\"\n");

        long id = shell.submit("--wait -n typed -S ./job.sh");

        assertThat(shell.read("OAR.typed." + id + ".stdout")).isEqualTo("3\n");
        assertThat(shell.job(id).get("project").asText()).isEqualTo("p");
    }

    @Test
    void whatSbatchWouldReadOtherwiseIsPointedOut() {
        shell.write("slurm.sh", "#!/bin/sh\n#SBATCH --gpus=1\n");

        assertThat(shell.refused("oarsub ./slurm.sh")).contains("submit it with sbatch");
        assertThat(shell.refused("oarsub -S ./slurm.sh")).contains("submit it with sbatch");
        assertThat(shell.run("oarsub --hold -l core=1 ./slurm.sh").err()).contains("#SBATCH lines", "ignored");
        assertThat(shell.run("oarsub --hold -O out.%A_%a -d afterok:1 true").err())
                .contains("%jobid%", "--after-ok");
        assertThat(shell.run("oarsub --hold -O %jobid%.%arrayindex%x -E %jobname%a true")
                        .err())
                .isEmpty();
    }

    @Test
    void anArrayFailsIfAnyOfItsJobsDoes() {
        shell.write("codes", "0\r\n\r\n5\r\n0\r\n");

        Shell.Result result = shell.run("oarsub --wait -l core=1 --array-param-file codes exit");

        assertThat(result.status()).isEqualTo(5);
        assertThat(Shell.ids(result.out())).hasSize(3);
    }

    @Test
    void aHeldJobWaitsToBeResumed() {
        long id = shell.submit("--hold true");
        shell.output("true");
        assertThat(shell.state(id)).isEqualTo("Hold");

        shell.ok("oarresume " + id);

        assertThat(shell.reaches(id, "Terminated").get("exit_code").asInt()).isZero();
    }

    @Test
    void aChangeThatDoesNotSuitTheJobsStateNamesTheOneThatDoes() {
        long held = shell.submit("--hold true");
        long running = shell.occupy("-l core=1");

        assertThat(shell.run("oarwalltime " + held + " +1").out()).contains("oaralter " + held + " -l walltime=");
        assertThat(shell.refused("oarwalltime " + running + " --longer")).contains("unknown option");
        assertThat(shell.refused("oarhold " + held)).doesNotContain("-r");
        assertThat(shell.refused("oarhold " + running)).contains("oarhold -r " + running);
    }

    @Test
    void aHostMayFollowTheOptionForEvents() {
        assertThat(shell.json("oarnodes -J -e node1").fieldNames()).toIterable().containsExactly("node1");
        assertThat(shell.json("oarnodes -J -e node1 node2").fieldNames())
                .toIterable()
                .containsExactly("node1", "node2");
    }

    @Test
    void aJobEndsAtItsWalltime() {
        long id = shell.submit("-l core=1,walltime=0:0:1 'sleep 600'");

        assertThat(shell.reaches(id, "Error").get("reason").asText()).containsIgnoringCase("walltime");
    }

    @Test
    void aWaitingJobSaysWhoHoldsItsGpusAndStartsWhenTheyAreFreed() {
        long holder = shell.occupy("-l gpu=2");
        long waiter = shell.submit("-l gpu=1 true");
        assertThat(shell.ok("oarstat --why " + waiter)).contains("GPU", "Job " + holder, "it is likely to start");
        assertThat(shell.ok("oarstat -J --why " + waiter)).contains("likelyStart", "earliest", "latest");
        assertThat(shell.ok("oarsub --dry-run -l gpu=1 true")).contains("whole walltime", "it is likely to start");
        assertThat(shell.ok("oarsub --dry-run -Y -l gpu=1 true")).contains("likelyStart:", "earliest:");

        shell.ok("oardel " + holder);

        shell.reaches(holder, "Error");
        assertThat(shell.reaches(waiter, "Terminated").get("assigned_gpus")).hasSize(1);
    }

    @Test
    void aJobRunsAsItsOwnerAndOnlyItsOwnerChangesIt() {
        Shell owner = shell.as("daemon");
        Shell other = shell.as("bin");
        owner.run("oarsub --wait -O out true");
        assertThat(shell.ok("stat -c %U out")).isEqualTo("daemon\n");
        long id = owner.submit("--hold true");

        for (String command : List.of("oardel", "oarresume", "oarhold")) {
            assertThat(other.refused(command + " " + id)).contains("daemon");
        }

        assertThat(shell.state(id)).isEqualTo("Hold");
        owner.ok("oardel " + id);
    }

    @Test
    void aNameStaysText() {
        String name = "a/b'; DROP TABLE job; $(touch x) \u001b[2J é";
        shell.write("name", name);

        long id = shell.submit("--hold -n \"$(cat name)\" true");

        assertThat(shell.job(id).get("name").asText()).isEqualTo(name);
        assertThat(shell.ok("oarstat; oarstat -fj " + id)).doesNotContain("\u001b");
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            -l host=1/gpu=3 true           | gpu=2
            -l host=9 true                 | host=3
            -l gpus=x true                 | gpu
            -p "rakc='r1'" true            | rack
            -p "rack='r1" true             | quote
            -l core=1,walltime=soon true   | walltime
            -q defualt true                | default
            -a 99999999 true               | 99999999
            -S ./absent.sh                 | absent.sh
            --array 100001 true            | 100
            --gres=gpu:1 true              | -l gpu=N
            -N 2 true                      | -l host=N
            --hodl true                    | --hold
            """)
    void aBadRequestIsRefusedWithWhatWouldWorkAndStoresNothing(String arguments, String hint) {
        long before = shell.submit("--hold true");

        assertThat(shell.refused("oarsub " + arguments)).contains(hint);

        assertThat(shell.submit("--hold true")).isEqualTo(before + 1);
    }

    @Test
    void jsonIsAloneOnStandardOutput() {
        JsonNode receipt = shell.json("oarsub -J --hold -l nodes=1 -l walltime=1 true");

        assertThat(receipt.get("job_id").isTextual()).isTrue();
        assertThat(shell.json("oarstat -J -u nobody-at-all")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"oar", "oar up", "oarsub", "oarstat", "oardel", "oarhold", "oarresume", "oarnodes", "oarprint"})
    void helpHasExamples(String command) {
        assertThat(shell.ok(command + " --help")).contains("Usage: " + command, "Examples:");
    }
}
