package dev.oarlock.cli.clients;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oarlock.cli.harness.OnSharedCluster;
import dev.oarlock.cli.harness.Shell;
import dev.oarlock.cli.output.ShellWord;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Programs that drive OAR or Slurm, unchanged. The profile real-clients installs them and runs this. */
class RealClientsCheck extends OnSharedCluster {
    /** The shell's own folder has a blank in its path, which these programs do not quote. */
    @TempDir
    Path folder;

    /** What activating the environment does. */
    private static final String ACTIVE = "CONDA_PREFIX=" + ShellWord.of(System.getProperty("python.prefix", ""))
            + " PATH=" + ShellWord.of(System.getProperty("python.prefix", "")) + "/bin:$PATH ";

    private String run(String file, String line) throws IOException {
        try (InputStream in = getClass().getResourceAsStream(file)) {
            Files.copy(in, folder.resolve(file));
        }
        return shell.ok("cd " + folder + " && HOME=$PWD LOGNAME=$(id -un) " + line);
    }

    @Test
    void daskStartsWorkersAndEndsThem() throws IOException {
        assertThat(run("sums.py", ShellWord.of(System.getProperty("python.prefix")) + "/bin/python sums.py"))
                .contains("328350 from 2 jobs");
        shell.until(() -> shell.ok("oarstat").isEmpty());
    }

    @Test
    void snakemakeRunsItsRules() throws IOException {
        run(
                "Snakefile",
                "/usr/bin/snakemake --jobs 2 --cores 2 --cluster-cancel oardel"
                        + " --cluster 'oarsub -n {rule} --project demo -l nodes=1/core={threads},walltime=0:05:00'");
        assertThat(folder.resolve("total")).hasContent("50 total");
    }

    @Test
    void nipypeRunsItsNodes() throws IOException {
        assertThat(run("chain.py", "NIPYPE_NO_ET=1 NO_ET=1 /usr/bin/python3 chain.py"))
                .contains("result 20");
    }

    @Test
    void twoTorchrunJobsShareTheirHostsAndAFailingRankFailsItsOwn() throws IOException {
        String submit =
                ACTIVE + "oarsub -l \"{rack='r1'}/host=2/core=4\" -O %s -E %<s.err 'oarrun torchrun ranks.py %s'";
        List<Long> jobs =
                Shell.ids(run("ranks.py", submit.formatted("sound", "") + "; " + submit.formatted("failing", "1")));

        assertThat(shell.reaches(jobs.get(0), "Terminated").get("exit_code").asInt())
                .isZero();
        assertThat(shell.reaches(jobs.get(1), "Terminated").get("exit_code").asInt())
                .isNotZero();
        assertThat(Files.readAllLines(folder.resolve("sound")))
                .containsExactlyInAnyOrder("rank 0 of 2 has 3", "rank 1 of 2 has 3");
        assertThat(folder.resolve("failing")).content().contains("rank 1 of 2 has 3");
    }

    @Test
    void jupyterLabAnswersThroughAForwardedPort() throws IOException {
        long id = Shell.ids(
                        shell.ok(
                                ACTIVE
                                        + "oarsub -l core=4 --export HOME -E log 'jupyter lab --no-browser --allow-root --port $MASTER_PORT'"))
                .get(0);
        Pattern link = Pattern.compile("http://localhost:(\\d+)/lab\\?token=(\\w+)");
        shell.until(() -> link.matcher(shell.read("log")).find());
        MatchResult printed =
                link.matcher(shell.read("log")).results().findFirst().orElseThrow();

        Process forwarder = shell.process("exec oarconnect --port 0:" + printed.group(1) + " " + id)
                .start();
        try {
            String curl = "curl -fsS --noproxy '*' -H 'Authorization: token " + printed.group(2) + "' "
                    + forwarder.inputReader(UTF_8).readLine().split(" ", 2)[0];

            assertThat(shell.ok(curl + "/lab")).contains("<title>JupyterLab</title>");
            assertThat(shell.json(curl + "/api/kernels -X POST").get("name").asText())
                    .isEqualTo("python3");
        } finally {
            forwarder.destroy();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"submitit", "dask", "parsl"})
    void aLauncherForSlurmGetsItsResults(String launcher) throws IOException {
        assertThat(run("on_slurm.py", ACTIVE + "python on_slurm.py " + launcher))
                .contains("[0, 1, 4, 9]");
        shell.until(() -> shell.ok("squeue -h").isEmpty());
    }

    @Test
    void srunStartsTorchrunOnTwoHosts() throws IOException {
        run(
                "ranks.py",
                ACTIVE
                        + "sbatch --wait -N2 -c4 -o out -e err --wrap 'srun torchrun --nnodes $SLURM_NNODES --rdzv-backend c10d"
                        + " --rdzv-id $SLURM_JOB_ID --rdzv-endpoint $MASTER_ADDR:$MASTER_PORT --local-addr $MASTER_ADDR ranks.py'");
        assertThat(Files.readAllLines(folder.resolve("out")))
                .containsExactlyInAnyOrder("rank 0 of 2 has 3", "rank 1 of 2 has 3");
    }

    @Test
    void lightningSavesItselfOnASignalAndIsRequeued() throws IOException {
        long id = Long.parseLong(run(
                        "fit.py",
                        ACTIVE
                                + "sbatch --parsable -N2 --ntasks-per-node=1 -c4 -o out -e err --open-mode=append --wrap 'srun python fit.py'")
                .strip());
        shell.until(() -> Files.exists(folder.resolve("training"))
                || shell.ok("squeue -h").isEmpty());
        shell.ok("scancel -s USR1 " + id);
        assertThat(shell.reaches(id, "Terminated").get("exit_code").asInt())
                .as(Files.readString(folder.resolve("err")))
                .isZero();
        assertThat(Files.readAllLines(folder.resolve("out")))
                .contains("rank 0 of 2 resumes: False", "rank 0 of 2 resumes: True", "rank 1 of 2 resumes: True");
    }
}
