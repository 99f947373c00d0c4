package dev.oarlock.cli.slurm;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oarlock.cli.harness.OnSharedCluster;
import dev.oarlock.cli.harness.Shell;
import java.util.List;
import java.util.UUID;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/** The very lines by which well-known tools drive Slurm, with what they need of each answer. */
class SlurmClientsTest extends OnSharedCluster {
    private static final String STAMP = "\\d{4}-\\d\\d-\\d\\dT\\d\\d:\\d\\d:\\d\\d";

    @Test
    void snakemake() {
        String name = UUID.randomUUID().toString();
        assertThat(shell.ok("sacctmgr -n -s list user root format=account%256; sshare -U --format Account --noheader"))
                .isEmpty();
        assertThat(shell.ok("sinfo -o %P").lines()).startsWith("PARTITION", "default*");
        assertThat(shell.ok("scontrol show config")).containsPattern("MinJobAge +=  ?\\d+ sec");
        long id = shell.sbatch(
                "--job-name " + name
                        + " --output .logs/rule/%j.log --export=ALL --comment rule_a -A lab -p default -t 10 --mem 1000"
                        + " --gpus=2 --ntasks-per-gpu=1 --cpus-per-task=2 -D . --wrap 'srun -n1 --cpu-bind=q --cpus-per-task=2 printenv CUDA_VISIBLE_DEVICES'");
        shell.reaches(id, "Terminated");
        assertThat(shell.read(".logs/rule/" + id + ".log")).isEqualTo("0,1\n");
        assertThat(shell.ok(
                        "sacct -X --parsable2 --clusters all --noheader --format=JobIdRaw,State --starttime now-2days --endtime now --name "
                                + name))
                .isEqualTo(shell.ok("squeue '--format=%i|%T' --states=all --noheader --name " + name))
                .isEqualTo(id + "|COMPLETED\n");
    }

    @Test
    void nextflow() {
        shell.write(
                ".command.run",
                "#!/bin/bash\n#SBATCH -J nf-a_(1)\n#SBATCH -o .command.log\n#SBATCH --no-requeue\n#SBATCH --signal B:USR2@30\n#SBATCH -c 2\n#SBATCH -t 01:00:00\n#SBATCH --mem 100M\nsleep 1000\n");
        String id = shell.ok("sbatch .command.run").replaceFirst("^Submitted batch job (\\d+)\n$", "$1");
        Supplier<List<String>> poll = () -> shell.ok("squeue --noheader -o '%i %t' -t all -p default -u $(id -un)")
                .lines()
                .toList();
        shell.until(() -> poll.get().contains(id + " R"));
        shell.ok("scancel " + id);
        shell.until(() -> poll.get().contains(id + " CA"));
        assertThat(shell.ok("sacct -nXP -o State -j " + id)).isEqualTo("CANCELLED by " + shell.ok("id -u"));
    }

    @Test
    void batchspawner() {
        shell.write(
                "spawn",
                "#!/bin/bash\n#SBATCH --output=hub_%j.log\n#SBATCH --job-name=spawner-jupyterhub\n#SBATCH --chdir=.\n#SBATCH --export=PATH,TOKEN\n#SBATCH --get-user-env=L\nsrun sh -c 'echo $TOKEN; sleep 1000'\n");
        long id =
                Long.parseLong(shell.ok("TOKEN=secret sbatch --parsable <spawn").strip());
        shell.until(() -> shell.read("hub_" + id + ".log").equals("secret\n"));
        assertThat(shell.ok("squeue -h -j " + id + " -o '%T %B'")).matches("RUNNING node\\d\n");
    }

    @Test
    void openOnDemand() {
        long id = Long.parseLong(shell.ok(
                        "printf '#!/bin/sh\\ntrue\\n' | sbatch --parsable --export NONE -J app -H --begin now+1hour --mail-type NONE -M oarlock")
                .replace(";oarlock\n", ""));
        assertThat(shell.ok("squeue --all --states=all --noconvert -j " + id
                        + " -O \"$(printf 'JobID:\\037,StateCompact:\\037,')\""))
                .isEqualTo("JOBID\037ST\037\n" + id + "\037PD\037\n");
        assertThat(shell.ok("scontrol release " + id + " && squeue -h -j " + id + " -o '%r %S'"))
                .matches("BeginTime " + STAMP + "\n");
        assertThat(shell.ok("scontrol show part -o")).containsPattern("(?m)^PartitionName=default .*TotalCPUs=24");
        assertThat(shell.ok("sinfo -aho %F/%C")).isEqualTo("0/3/0/3/0/24/0/24\n");
        assertThat(shell.ok("squeue -M oarlock -h -o %i -j " + id)).isEqualTo(id + "\n");
        assertThat(shell.refused("scancel -M other " + id)).contains("there is only this one");
        assertThat(shell.refused("squeue -j 99999999")).contains("Invalid job id specified");
    }

    @Test
    void rayAndDeepSpeed() {
        assertThat(
                        shell.batch(
                                "-w node[1-2] --tasks-per-node=1",
                                "head=$(scontrol show hostnames $SLURM_JOB_NODELIST | tail -n 1);"
                                        + " srun --nodes=1 --ntasks=1 -w $head printenv SLURMD_NODENAME; srun -n 2 --comment x --export=ALL,K=V printenv K"))
                .isEqualTo("node2\nV\nV\n");
    }

    @Test
    void submititSeesWaitingTasksFoldedAndCanCancelOne() {
        long array = shell.sbatch("-H -a 0-4%2 --wckey=submitit --signal=USR2@90 --wrap true");
        shell.ok("scancel " + array + "_1 && scontrol update JobId=" + array + " ArrayTaskThrottle=3");
        assertThat(shell.ok("sacct -o JobID,State,NodeList --parsable2 -j " + array)
                        .replace(array + "_", "")
                        .replaceAll(" by \\d+", "")
                        .lines())
                .containsExactly(
                        "JobID|State|NodeList", "[0,2-4%3]|PENDING|None assigned", "1|CANCELLED|None assigned");
    }

    @Test
    void aPersonIsToldWhyAJobWaitsAndCanChangeIt() {
        long running = shell.sbatch("-t 30 --gpus=2 --wrap " + Shell.GATED);
        shell.reaches(running, "Running");
        long waiting = shell.sbatch("-t 5 --gpus=1 -J \"$(printf 'a\\033b')\" --wrap true");
        assertThat(shell.ok("squeue --start -h -o '%S %Y %R'"))
                .isEqualTo(shell.ok("squeue -h -j " + running + " -o %e").strip() + " node3 (Resources)\n");
        assertThat(shell.ok("scontrol show job " + waiting + "; squeue; sacct"))
                .contains("Job " + running + " (", "holds 2 GPUs")
                .doesNotContain("\033");
        shell.ok("scontrol update JobId=" + running + " TimeLimit+=30 JobName=long && scontrol update job=" + waiting
                + " TimeLimit=2:00:00 Comment=soon");
        assertThat(shell.ok("squeue -h -S -i -o '%l %k'; squeue -h -n long -o %i"))
                .isEqualTo("2:00:00 soon\n1:00:00 (null)\n" + running + "\n");
        assertThat(shell.refused("scontrol update JobId=" + waiting + " NumNodes=2"))
                .contains("NumNodes", "submit it anew", "oarnodesetting");
        assertThat(shell.ok("scontrol update job " + waiting + " dependency=afterok:" + running
                        + " && squeue -h -o %E -j " + waiting))
                .isEqualTo("afterok:" + running + "\n");
        shell.ok("scancel " + running);
        shell.reaches(waiting, "Error");
        assertThat(shell.ok("squeue -h -t all -o '%T %r' -j " + waiting))
                .isEqualTo("CANCELLED DependencyNeverSatisfied\n");
    }
}
