package dev.oarlock.cli.jobs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.oarlock.cli.harness.OnSharedCluster;
import dev.oarlock.cli.harness.Shell;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Following a job's output, being told of it by a program, and suspending it. */
class WatchingTest extends OnSharedCluster {
    @Test
    void outputIsShownAsItIsWrittenAndToItsLastLine() throws Exception {
        shell.write("job", "echo first; echo trouble >&2; sh -c " + Shell.GATED + "; seq 100000; exit 6");
        Process follower =
                shell.process("exec oarsub --follow ./job >out 2>err").start();
        shell.until(
                () -> shell.read("out").endsWith("first\n") && shell.read("err").equals("trouble\n"));
        shell.release();

        assertThat(follower.waitFor()).isEqualTo(6);
        long job = Shell.ids(shell.read("out")).get(0);
        String written = shell.read("OAR." + job + ".stdout");
        assertThat(written).endsWith("100000\n");
        assertThat(shell.read("out")).isEqualTo("OAR_JOB_ID=" + job + "\n" + written);
        assertThat(shell.run("oarstat --follow " + job)).isEqualTo(new Shell.Result(6, written, "trouble\n"));
        assertThat(shell.as("nobody").refused("oarstat --follow " + job)).contains("only its owner");
    }

    @Test
    void followingSaysWhyThereIsNothingToShow() {
        assertThat(shell.run("oarsub --follow -O both -E both 'echo once'").out())
                .endsWith("\nonce\n");
        assertThat(shell.refused("oarsub --follow -d /no/such/place true"))
                .contains("Cannot enter the directory")
                .doesNotContain("cannot read");
        assertThat(shell.run("oarsub --follow -O gone 'rm gone'").err()).contains("cannot read", "gone");
    }

    @Test
    void aSuspendedJobStandsStillOnEveryNodeAndItsOwnerIsTold() {
        shell.write("tell", "#!/bin/sh\nprintf '%s|' \"$1\" \"$2\" \"$3\" \"$4\" >>told; echo >>told\n");
        shell.write("tick", "until [ -e released ]; do echo >>ticks$OAR_NODE_RANK; sleep 0.02; done");
        shell.write("job", "oarsh $(tail -n 1 \"$OAR_NODEFILE\") 'cd \"$OAR_WORKDIR\"; ./tick' & ./tick; wait");
        long job = shell.submit("-l host=2/core=1 -n '$(touch planted)' --notify 'exec:./tell first' ./job");
        shell.until(
                () -> !shell.read("ticks0").isEmpty() && !shell.read("ticks1").isEmpty());
        shell.reaches(job, "Running");

        shell.ok("oarhold -r " + job);
        shell.reaches(job, "Suspended");
        AtomicReference<String> ticks = new AtomicReference<>();
        await().during(Duration.ofMillis(300)).until(() -> ticks().equals(ticks.getAndSet(ticks())));
        shell.ok("oarresume " + job);
        shell.until(() -> !ticks().equals(ticks.get()));
        shell.release();

        shell.until(() -> shell.read("told").endsWith("END|\n"));
        assertThat(shell.read("told").lines())
                .containsExactlyElementsOf(Stream.of("RUNNING", "SUSPENDED", "RESUMING", "END")
                        .map(tag -> "first|" + job + "|$(touch planted)|" + tag + "|")
                        .toList());
        assertThat(shell.folder().resolve("planted")).doesNotExist();
        assertThat(shell.ok("oarstat -e -j " + job))
                .contains("USER_EXEC_NOTIFICATION: The program for RUNNING ran on node");
    }

    private String ticks() {
        return shell.read("ticks0") + "|" + shell.read("ticks1");
    }

    @Test
    void aJobThatNeverRanIsToldOfToo() {
        shell.write("tell", "#!/bin/sh\necho \"$3: $4\" >>told\n");
        shell.ok("oardel " + shell.submit("--hold --notify '[end, error] exec:./tell' true"));
        shell.until(() -> shell.read("told").startsWith("ERROR: Deleted by "));
    }
}
