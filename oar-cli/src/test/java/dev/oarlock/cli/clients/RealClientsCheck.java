package dev.oarlock.cli.clients;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oarlock.cli.harness.OnSharedCluster;
import dev.oarlock.cli.output.ShellWord;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Programs that drive OAR, unchanged. The profile real-clients installs them and runs this. */
class RealClientsCheck extends OnSharedCluster {
    /** The shell's own folder has a blank in its path, which these programs do not quote. */
    @TempDir
    Path folder;

    private String run(String file, String line) throws IOException {
        try (InputStream in = getClass().getResourceAsStream(file)) {
            Files.copy(in, folder.resolve(file));
        }
        return shell.ok("cd " + folder + " && HOME=$PWD LOGNAME=$(id -un) " + line);
    }

    @Test
    void daskStartsWorkersAndEndsThem() throws IOException {
        assertThat(run("sums.py", ShellWord.of(System.getProperty("dask.prefix")) + "/bin/python sums.py"))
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
}
