package dev.oarlock.cli.slurm;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oarlock.cli.harness.OnSharedCluster;
import dev.oarlock.cli.harness.Shell;
import dev.oarlock.cli.harness.Terminal;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SrunTest extends OnSharedCluster {
    @Test
    void aStepHasTheJobsShapeUnlessItNarrowsIt() {
        String probe =
                " sh -c 'echo $SLURM_STEP_ID:$SLURM_PROCID/$SLURM_NTASKS $SLURM_LOCALID $SLURM_NODEID $SLURMD_NODENAME' | sort";
        assertThat(shell.batch(
                        "-w node[1-2] --ntasks-per-node=2",
                        "srun" + probe + "; srun -w node2" + probe + "; srun -n1" + probe
                                + "; srun -n5 true 2>/dev/null || srun -N3 true 2>/dev/null || echo $?"))
                .isEqualTo("""
                        0:0/4 0 0 node1
                        0:1/4 1 0 node1
                        0:2/4 0 1 node2
                        0:3/4 1 1 node2
                        1:0/2 0 0 node2
                        1:1/2 1 0 node2
                        2:0/1 0 0 node1
                        1
                        """);
    }

    @Test
    void stepsThatRunAtOnceGetOtherNodesAndOtherGpus() {
        String meet =
                " sh -c 'touch $0.${SLURMD_NODENAME}.$CUDA_VISIBLE_DEVICES; until [ $(ls $0.* | wc -l) = 2 ]; do sleep 0.05; done' ";
        shell.batch("-w node[1-2]", "for i in 1 2; do srun -N1 -n1" + meet + "a & done; wait");
        shell.batch("-n2 --gpus=2", "for i in 1 2; do srun -n1 --gres=gpu:1" + meet + "b & done; wait");
        assertThat(
                        shell.batch(
                                "-N2 -n4",
                                "SLURM_NTASKS=2 srun echo a; srun -O -N1 -n3 echo b; srun echo c : echo d 2>&1 | grep -c heterogeneous"))
                .isEqualTo("a\na\nb\nb\nb\n1\n");
        assertThat(shell.ok("echo a.* b.*")).isEqualTo("a.node1. a.node2. b.node3.0 b.node3.1\n");
        assertThat(
                        shell.batch(
                                "-n2 --gpus-per-task=1",
                                "srun -l printenv CUDA_VISIBLE_DEVICES | sort; srun -n1 --gpus=2 printenv CUDA_VISIBLE_DEVICES; oarrun -l --per-gpu --own-gpu printenv CUDA_VISIBLE_DEVICES | sort"))
                .isEqualTo("0: 0\n1: 1\n0,1\n0: 0\n1: 1\n");
    }

    @Test
    void theStatusIsTheHighestAndEachStepIsAccounted() {
        String fails = " sh -c '[ $SLURM_PROCID = 0 ] && exit 5; exec sleep 1000'; echo $?";
        List<String> lines = shell.batch(
                        "-n2",
                        "exec 2>/dev/null; srun sh -c 'exit $((SLURM_PROCID * 2 + 1))'; echo $?; srun no-such; echo $?; srun -K"
                                + fails + "; srun --wait=1" + fails
                                + "; sacct -nP -j $SLURM_JOB_ID -o JobName,State,ExitCode")
                .lines()
                .toList();
        assertThat(lines)
                .containsExactly(
                        "3",
                        "2",
                        "143",
                        "137",
                        "wrap|RUNNING|0:0",
                        "batch|RUNNING|0:0",
                        "sh|FAILED|3:0",
                        "no-such|FAILED|2:0",
                        "sh|CANCELLED|0:15",
                        "sh|CANCELLED|0:9");
    }

    @Test
    void everyTaskGetsTheInputAndFilesAreMadeWithTheirFolders() {
        shell.write("both", "old\n");
        shell.batch("-n2", "echo hi | srun -l -o both cat; srun -o new/%t.%s -e /dev/null printf '[%s]' 'a b' '' --n");
        assertThat(shell.read("both").lines()).containsExactlyInAnyOrder("0: hi", "1: hi");
        assertThat(shell.read("new/1.1")).isEqualTo("[a b][][--n]");
    }

    @ParameterizedTest
    @CsvSource({"'', task0 task1", "-b, script", "-f, script task0 task1"})
    void aSignalReachesTheStepsTheScriptOrBoth(String flag, String heard) {
        shell.write("listen", """
                #!/bin/sh
                me=${1-task$SLURM_PROCID}
                trap 'echo $me >>heard.$me' USR1
                [ $me = script ] && srun ./listen &
                touch up.$me
                until [ -e released ]; do sleep 0.05; done
                wait
                """);
        long id = shell.sbatch("-N2 listen script");
        shell.until(() -> shell.run("ls up.*").out().lines().count() == 3);
        shell.ok("scancel -s USR1 " + flag + " " + id);
        shell.until(() -> shell.run("ls heard.*").out().lines().count() >= heard.split(" ").length);
        shell.release();
        shell.reaches(id, "Terminated");
        assertThat(shell.ok("cat heard.* | xargs").strip()).isEqualTo(heard);
    }

    @Test
    void outsideAJobItMakesOneThatEndsWithItsStatus() {
        Shell.Result result =
                shell.run("echo in | MINE=m srun -N2 sh -c 'read x; echo $x $MINE; echo $SLURM_JOB_ID >id; exit 4'");
        assertThat(List.of(result.status(), result.out())).containsExactly(4, "in m\nin m\n");
        long id = Long.parseLong(shell.read("id").strip());
        shell.reaches(id, "Terminated");
        assertThat(shell.ok("sacct -nP -o JobID,State,ExitCode -j " + id))
                .isEqualTo(id + "|FAILED|4:0\n" + id + ".0|FAILED|4:0\n");
    }

    @Test
    void sallocRunsItsProgramHereAndItsJobEndsEvenIfItIsKilled() throws IOException {
        Shell.Result result = shell.run(
                "salloc -w node[2-3] sh -c 'echo $SLURM_JOB_NAME ${SLURM_PROCID-none}; srun printenv SLURMD_NODENAME | sort; exit 4'");
        assertThat(List.of(result.status(), result.out())).containsExactly(4, "interactive none\nnode2\nnode3\n");
        assertThat(result.err()).matches("(?s).*salloc: Granted job allocation \\d+\n");
        Process killed = shell.process("exec salloc sh -c 'echo $SLURM_JOB_ID; exec cat'")
                .start();
        long id = Long.parseLong(killed.inputReader(UTF_8).readLine());
        killed.destroyForcibly();
        shell.reaches(id, "Terminated");
    }

    @Test
    void aTerminalEntersANewJobOrOneFromOarsub() throws IOException {
        for (String options : List.of("--gres=gpu:1", "--jobid " + shell.occupy("-l gpu=1"))) {
            try (Terminal terminal = new Terminal(shell, "srun " + options + " --pty sh")) {
                terminal.shows("[$#] ");
                terminal.type("test -t 0 && echo $SLURMD_NODENAME:$SLURM_GPUS_ON_NODE; exit 3\n")
                        .shows("node3:1");
                assertThat(terminal.status()).isEqualTo(3);
            }
        }
    }
}
