package dev.oarlock.cli.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oarlock.cli.harness.OnSharedCluster;
import dev.oarlock.cli.harness.Shell;
import org.junit.jupiter.api.Test;

class OarrunTest extends OnSharedCluster {
    private Shell.Result inAJob(String resources, String lines) {
        shell.write("job.sh", "#!/bin/bash\n" + lines + "\n");
        int status = shell.run("oarsub --wait -l " + resources + " -O out -E err ./job.sh")
                .status();
        return new Shell.Result(status, shell.read("out"), shell.read("err"));
    }

    @Test
    void eachRankHasTheCallersVariablesAndDirectoryAndItsOwnNode() {
        Shell.Result job = inAJob("host=2/core=2", """
                mkdir 'sub dir' && cd 'sub dir' && export LATE='a  b' MASTER_PORT=1234
                oarrun -l --per-core sh -c 'printf "%s" "$LOCAL_RANK/$WORLD_SIZE $OAR_NODE_RANK $LATE ${PWD##*/} $0"' '$x' | sort
                oarrun sh -c 'echo $PET_NODE_RANK/$PET_NNODES $PET_NPROC_PER_NODE $PET_MASTER_PORT $(cat)' <<<typed | sort
                """);

        assertThat(job).isEqualTo(new Shell.Result(0, """
                0: 0/4 0 a  b sub dir $x
                1: 1/4 0 a  b sub dir $x
                2: 0/4 1 a  b sub dir $x
                3: 1/4 1 a  b sub dir $x
                0/2 1 1234 typed
                1/2 1 1234
                """, ""));
    }

    @Test
    void whatTheScriptHasChangedOfItsNodesSettingsIsPassedOn() {
        assertThat(inAJob(
                                "gpu=2",
                                "umask 077; CUDA_VISIBLE_DEVICES=1 TMPDIR=/x oarrun sh -c 'echo $(umask) $CUDA_VISIBLE_DEVICES $TMPDIR'")
                        .out())
                .isEqualTo("0077 1 /x\n");
    }

    @Test
    void theFirstRankToFailStopsTheRestAndGivesTheStatus() {
        Shell.Result job = inAJob("gpu=2", "oarrun --per-gpu sh -c 'sleep 1000 & [ $RANK = 0 ] && wait; exit 7'");

        assertThat(job.status()).isEqualTo(7);
        assertThat(job.err()).isEqualTo("oarrun: rank 1 on node3 exited with status 7\n");
    }

    @Test
    void theLinesOfRanksDoNotMix() {
        Shell.Result job =
                inAJob("core=4", "oarrun --per-core sh -c 'yes $RANK$RANK$RANK | head -n 50000' | sort | uniq -c");

        assertThat(job.out().lines().map(String::strip))
                .containsExactly("50000 000", "50000 111", "50000 222", "50000 333");
    }

    @Test
    void theCheckpointSignalReachesEveryRankOfAJobThatThenContinues() {
        shell.write("rank.sh", """
                #!/bin/sh
                [ "$OAR_JOB_LEG" = 1 ] || exec echo "done $RANK"
                trap '[ $RANK = 1 ] || sleep 1; echo "saved $RANK"; exit $RANK' USR2
                touch "ready$RANK"
                while :; do sleep 0.05; done
                """);
        shell.write("job.sh", "#!/bin/sh\noarrun ./rank.sh\n");
        long id = shell.submit("-t continue -l host=2/core=1 -O out ./job.sh");
        shell.until(() -> shell.run("test -e ready0 -a -e ready1").status() == 0);
        shell.reaches(id, "Running");

        shell.ok("oardel -c " + id);

        shell.reaches(id, "Terminated");
        assertThat(shell.read("out").lines()).containsExactlyInAnyOrder("saved 0", "saved 1", "done 0", "done 1");
    }

    @Test
    void aJobCanAskToBeQueuedAgain() {
        assertThat(inAJob(
                                "core=1",
                                "echo $OAR_JOB_LEG; [ $OAR_JOB_LEG = 2 ] || { oar requeue >/dev/null; sleep 1000; }")
                        .out())
                .isEqualTo("1\n2\n");
    }

    @Test
    void mistakesAreNamed() {
        assertThat(shell.refused("oarrun true")).contains("not inside a job");
        Shell.Result job = inAJob("core=1", "oarrun --per-gpu true; oarrun no-such-program");

        assertThat(job.status()).isEqualTo(127);
        assertThat(job.err()).contains("ask for GPUs", "cannot run no-such-program");
    }
}
