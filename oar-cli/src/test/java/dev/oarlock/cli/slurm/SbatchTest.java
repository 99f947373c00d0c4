package dev.oarlock.cli.slurm;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oarlock.cli.harness.OnSharedCluster;
import dev.oarlock.cli.harness.Shell;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SbatchTest extends OnSharedCluster {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            -t 90                                  | /core=1,walltime=1:30:0
            -t 1:30 -n12                           | /core=12,walltime=0:2:0
            -t 1-2 -N2                             | /host=2/core=1,walltime=26:0:0
            -t 1-2:3 -c4 --mem=1GB                 | /host=1/core=4,mem=1G,walltime=26:3:0
            -t 0 -N2 -n3 --mem-per-cpu=100         | /host=2/core=2,mem=200M,walltime=8760:0:0
            -n4 -c4                                | /host=2/core=8,walltime=8760:0:0
            -t5 --gres=gpu:1                       | /host=1/gpu=1,walltime=0:5:0
            -t5 --gres=gpu:a100:1 -c2              | {gpu_model = 'A100'}/host=1/gpu=1,cores_per_host=2,walltime=0:5:0
            -t5 --gres=gpu --ntasks-per-node=6     | /host=1/gpu=1,cores_per_host=6,walltime=0:5:0
            -t5 -n2 --gpus-per-task=1              | /host=1/gpu=2,walltime=0:5:0
            -t5 -G2 --cpus-per-gpu=3 --mem-per-gpu=1G | /host=1/gpu=2,cores_per_host=6,mem=2G,walltime=0:5:0
            -t5 --exclusive --gpus-per-node=2      | {gpu_count >= 2}/host=1,walltime=0:5:0
            -t5 -w node[1-2]                       | {host IN ('node1', 'node2')}/host=2/core=1,walltime=0:5:0
            """)
    void optionsBecomeARequest(String options, String request) {
        assertThat(shell.job(shell.sbatch("-H " + options + " --wrap true"))
                        .get("wanted_resources")
                        .asText())
                .isEqualTo("-l \"" + request + "\"");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            -t soon                     | 255 | --time: 'soon' is not a time limit
            --mem=1G --mem-per-cpu=1G   | 255 | only one of
            --container-image=x         | 255 | apptainer
            --nice=5                    | 255 | fair share
            -a 5-x                      | 255 | --array
            -p defalt                   | 1   | no partition 'defalt'
            -p oardel                   | 1   | no partition 'oardel'
            -c 99                       | 1   | --cpus-per-task=8
            -x node[1-3]                | 1   | --exclude
            -C a10                      | 1   | no node has the feature
            --gres=gpu:h100:1           | 1   | a100
            --gres=gpu:3                | 1   | --gpus-per-node=2
            --qos=high                  | 1   | -p
            --reservation=x             | 1   | oarsub -r
            -m cyclic                   | 1   | --distribution
            -d aftercorr:1              | 1   | afterok
            -d afterok:99999999         | 1   | squeue lists
            -M other                    | 1   | --clusters
            """)
    void whatCannotBeHonouredIsRefusedByName(String options, int status, String cause) {
        Shell.Result result = shell.run("sbatch " + options + " --wrap true");
        assertThat(result.status()).isEqualTo(status);
        assertThat(result.out()).isEmpty();
        assertThat(result.err()).contains(cause).doesNotContain("walltime", "oarstat", " -l \"");
    }

    @ParameterizedTest
    @ValueSource(strings = {"\n", "\r\n"})
    void aScriptIsKeptWithItsDirectivesAndTheCommandLineWins(String end) {
        shell.write("job.sh", """
 \ufeff#!/bin/bash

 #SBATCH --job-name='two words' -c2 # remark
 #SBATCH --mem-per-cpu 5 -t 7
 #SBATCH -o logs/%x/%9j.%N
 echo "$1 $SLURM_CPUS_PER_TASK $SLURM_MEM_PER_NODE ${SLURM_NTASKS-none}"
 #SBATCH -c3
 """.replace("\n", end));
        long id = Long.parseLong(shell.ok("SBATCH_TIMELIMIT=5 sbatch --parsable -H -C r2 --mem=1g job.sh --n")
                .strip());
        assertThat(shell.ok("rm job.sh && squeue -h -j " + id + " -o '%j|%l|%r'"))
                .isEqualTo("two words|5:00|JobHeldUser\n");
        shell.ok("scontrol release " + id);
        shell.reaches(id, "Terminated");
        assertThat(shell.read("logs/two words/%09d.node3".formatted(id))).isEqualTo("--n 2 1024 none\n");
    }

    @Test
    void onlyItsOwnJobsGetSlurmsVariablesAndCommands() {
        String probe = "env | grep -c ^SLURM; echo $PATH | cut -d: -f1 | grep -c /slurm; true";
        assertThat(shell.batch("", probe)).matches("\\d\\d\n1\n");
        shell.batch(
                "-a 4",
                "oarsub --wait --export ALL -O inner '" + probe
                        + "'; sbatch -W -o again --wrap 'echo ${SLURM_ARRAY_TASK_ID-none}'");
        assertThat(shell.read("inner")).isEqualTo("0\n0\n");
        assertThat(shell.read("again")).isEqualTo("none\n");
    }

    @Test
    void aChoiceOfVariablesStartsFromALoginAndHoldsForTheSteps() {
        shell.write(".profile", "export FROM_LOGIN=yes B=overridden; echo noise\n");
        shell.write(
                "job.sh",
                "#!/bin/sh\nexport LATE=1\necho $FROM_LOGIN $A $B ${C-none}\nsrun sh -c 'echo $A $B ${LATE-none}'\n");
        shell.ok("A=1 C=3 sbatch -W -o out --export='HOME,A,UNSET,B=\"x,y\"' job.sh");
        assertThat(shell.read("out")).isEqualTo("yes 1 x,y none\n1 x,y none\n");
    }

    @Test
    void aRequeuedJobKeepsItsIdAndEmptiesItsOutputUnlessItAppends() {
        String line = " --wrap 'echo run ${SLURM_RESTART_COUNT-0}'";
        List<Long> jobs =
                List.of(shell.sbatch("-W -o plain" + line), shell.sbatch("-W -o kept --open-mode=append" + line));
        jobs.forEach(id -> shell.ok("scontrol requeue " + id));
        jobs.forEach(id -> shell.reaches(id, "Terminated"));
        assertThat(List.of(shell.read("plain"), shell.read("kept"))).containsExactly("run 1\n", "run 0\nrun 1\n");
        assertThat(shell.refused("scontrol requeue " + shell.sbatch("-W --no-requeue" + line)))
                .contains("--no-requeue");
    }

    @Test
    void aJobThatOnlyLacksNodesWaitsAndIsTold() {
        Shell.Result result = shell.run("sbatch --parsable -N9 --wrap true");
        assertThat(result.err()).contains("cannot start until", "--nodes=3");
        assertThat(shell.ok("squeue -h -o %r -j " + result.out())).isEqualTo("PartitionNodeLimit\n");
        assertThat(shell.refused("srun -N9 true")).contains("--nodes=3");
    }

    @Test
    void aDependencyOnTheFirstTaskIsNotOneOnItsArray() {
        long array = shell.sbatch("-a 0-1 --wrap 'exit $SLURM_ARRAY_TASK_ID'");
        shell.reaches(shell.sbatch("-d afterok:" + array + "_0,afternotok:" + array + " --wrap true"), "Terminated");
        assertThat(shell.run("sbatch -W -d afterok:" + array + " --wrap true").status())
                .isOne();
    }

    @ParameterizedTest
    @ValueSource(strings = {"/bin/bash -l", "/bin/sh -l"})
    void aLoginShellKeepsTheCommands(String interpreter) {
        shell.write("login.sh", "#!" + interpreter + "\ncommand -v srun >found\n");
        shell.ok("sbatch --wait login.sh");
        assertThat(shell.read("found")).endsWith("/bin/slurm/srun\n");
    }

    @Test
    void aFailedJobStaysInTheAccountsWhenItIsRetried() {
        long id = shell.sbatch("--wrap 'exit 3'");
        shell.reaches(id, "Terminated");
        shell.submit("--retry " + id);
        assertThat(shell.ok("sacct -XnP -o State,ExitCode -j " + id)).isEqualTo("FAILED|3:0\n");
    }
}
