package dev.oarlock.cli.submit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oarlock.cli.harness.OnSharedCluster;
import dev.oarlock.server.rig.Needs;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A job runs its script as it was submitted, and in the submitter's surroundings. */
class KeptScriptTest extends OnSharedCluster {
    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '~', quoteCharacter = '`', textBlock = """
            `#!/bin/bash -eu` ~ echo "$(cat "$(dirname "$0")/note") $(basename "${BASH_SOURCE[0]}") $1"
            `#!/usr/bin/env bash` ~ [[ $0 == "$BASH_SOURCE" ]] && echo "$(cat "${0%/*}/note") ${0##*/} $1"
            `#!/bin/sh` ~ echo "$(cat "$(dirname "$0")/note") $(basename "$0") $1"
            `# no interpreter` ~ echo "$(cat "$(dirname "$0")/note") $(basename "$0") $1"
            `#!/usr/bin/env python3` ~ import note, os, sys; print(note.TEXT, os.path.basename(__file__), sys.argv[1])
            """)
    void aScriptThatIsDeletedStillRunsUnderItsName(String firstLine, String body) {
        Needs.present(shell.run("command -v python3").status() == 0, "Python");
        shell.ok("mkdir 'my code' && echo beside >'my code/note' && echo 'TEXT = \"beside\"' >'my code/note.py'");
        shell.write("my code/train", "\ufeff" + firstLine + "\r\n" + body + "\r\n");
        long id = shell.submit("--hold -O out -E out \"'./my code/train' 'a b'\"");

        shell.ok("rm 'my code/train' && oarresume " + id);

        shell.reaches(id, "Terminated");
        assertThat(shell.read("out")).isEqualTo("beside train a b\n");
    }

    @Test
    void aScriptThatIsRewrittenWhileItRunsGoesOnAsItWas() {
        shell.write("job.sh", "#!/bin/bash\nuntil [ -e released ]; do sleep 0.05; done\necho first\n");
        long id = shell.submit("-O out ./job.sh");
        shell.reaches(id, "Running");

        shell.write("job.sh", "#!/bin/bash\nuntil [ -e released ]; do sleep 0.05; done\necho later\n");
        shell.release();

        shell.reaches(id, "Terminated");
        assertThat(shell.read("out")).isEqualTo("first\n");
    }

    @Test
    void aPythonScriptsSpawnedWorkersRunTheSameText() {
        Needs.present(shell.run("command -v python3").status() == 0, "Python");
        shell.write("pool.py", """
   #!/usr/bin/env python3
   import multiprocessing, os
   def name(): return os.path.basename(__file__)
   if __name__ == "__main__":
       with multiprocessing.get_context("spawn").Pool(1) as pool: print(pool.apply(name))
   """);
        long id = shell.submit("--hold -O out -E out ./pool.py");

        shell.ok("rm pool.py && oarresume " + id);

        shell.reaches(id, "Terminated");
        assertThat(shell.read("out")).isEqualTo("pool.py\n");
    }

    @Test
    void anotherInterpreterGetsTheFileItselfUnlessThatHasChanged() {
        shell.write("show", "#!/usr/bin/awk -f\nBEGIN { print 1 }\n");
        long id = shell.submit("--hold -O out ./show");
        shell.write("show", "#!/usr/bin/md5sum\n");

        shell.ok("oarresume " + id + " && oarsub --wait -a " + id + " -O out ./show");

        assertThat(shell.read("out")).startsWith("1\n").endsWith("  ./show\n");
    }

    @Test
    void aNewVersionIsTakenInOnlyOnRequestAndOnlyFromTheOwner() {
        shell.write("job.sh", "#!/bin/sh\n#OAR -n first\necho 1; exit 3\n");
        long kept = shell.submit("--hold -O out -S ./job.sh");
        long altered = shell.submit("--hold -a " + kept + " -O out ./job.sh");
        shell.write("job.sh", "#!/bin/sh\necho 2\n");

        shell.ok("oaralter --reload-script " + altered + " && oarresume " + kept + " " + altered);
        shell.reaches(altered, "Terminated");
        assertThat(shell.run("oarsub --wait --resubmit " + kept).status()).isEqualTo(3);
        shell.ok("oarsub --wait --reload-script --retry " + kept);

        assertThat(shell.read("out")).isEqualTo("1\n2\n1\n2\n");
        assertThat(shell.job(kept).get("initial_request").asText()).endsWith("-S ./job.sh; #OAR -n first");
        long others = shell.as("nobody").submit("--hold ./job.sh");
        assertThat(shell.refused("oaralter --reload-script " + others)).contains("only they may change its script");
    }

    @Test
    void aProgramAPipeAndAMissingFileAreNotRead() {
        shell.ok("{ yes '#' | head -n 1000; head -c 20000000 /dev/zero; } >installer && oarsub --hold ./installer");
        shell.ok("mkfifo pipe && oarsub --hold ./pipe && oarsub --hold ./missing && oarsub --wait /bin/true");

        assertThat(shell.ok("oarstat -u").lines()).hasSize(5);
    }

    @Test
    void theActiveEnvironmentAndTheUmaskCarryOver() {
        String active =
                "umask 027; export CONDA_PREFIX=/envs/x CUDA_HOME=/envs/x/cuda PATH=/envs/x/bin:$PATH SECRET=1; ";

        shell.ok(active + "oarsub --wait -O out 'echo $(umask) $CUDA_HOME ${SECRET-none}; echo $PATH'");
        shell.ok(active + "oarsub --wait --export NONE -O none env");

        assertThat(shell.read("out")).startsWith("0027 /envs/x/cuda none\n").contains(":/envs/x/bin:");
        assertThat(shell.ok("stat -c %a out")).isEqualTo("640\n");
        assertThat(shell.read("none")).doesNotContain("/envs/x");
    }

    @Test
    void functionsAndNamedVariablesArriveOrAreRefused() {
        shell.write("job.sh", "#!/bin/bash\nmodule \"$HOME|$A|\"\n");

        shell.ok(
                "bash -c 'module() { echo \"$@\"; }; export -f module; oarsub --wait --export \"ALL,HOME=/h,A=b \" -O out ./job.sh'");

        assertThat(shell.read("out")).isEqualTo("/h|b |\n");
        assertThat(shell.refused("oarsub --export UNSET true")).contains("not in your environment");
        assertThat(shell.refused("oarsub --export CUDA_VISIBLE_DEVICES=0 true")).contains("is set by Oarlock");
        assertThat(shell.refused("A=$(printf '\\351') oarsub --export A true")).contains("not UTF-8");
        assertThat(shell.refused("oarsub \"echo $(printf '\\351')\"")).contains("not UTF-8");
        assertThat(shell.run("A=$(printf '\\351') oarsub --hold --export ALL true")
                        .err())
                .contains("A is not UTF-8 text");
    }

    @Test
    void aJobThatAJobSubmitsInheritsNothingThatOarlockSet() {
        shell.write("inner.sh", "#!/bin/sh\nenv | sort >inner\n");

        shell.ok(
                "oarsub --wait -l host=2/core=1 'env | sort >outer; oarrun sh -c \"[ \\$RANK = 1 ] || oarsub --wait --export ALL ./inner.sh\"'");

        assertThat(shell.read("inner"))
                .doesNotContain("RANK=0\nS", "WORLD_SIZE", "PET_NNODES", "PET_MASTER_ADDR", "hostfile", "HOST_FILE");
        assertThat(shell.ok("comm -12 outer inner"))
                .doesNotContain("MASTER_PORT", "TMPDIR", "OAR_JOB_ID", "OAR_NODEFILE")
                .contains("\nPATH=");
    }
}
