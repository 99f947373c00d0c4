package dev.oarlock.cli.split;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oarlock.cli.harness.Installed;
import dev.oarlock.cli.harness.Shell;
import org.junit.jupiter.api.Test;

/** The real command, where no server runs. */
class OarsplitTest {
    private static final String WHEN_READING = " & until [ -s .oarsplit-*/notes ]; do sleep 0.01; done; ";

    private final Shell shell = Shell.of(Installed.folder("no-cluster"));

    @Test
    void itNeedsNoServerAndFewOpenFiles() {
        shell.ok("(echo help; seq 3000) >in.csv");
        assertThat(shell.ok("ulimit -n 256; oarsplit in.csv --shards 1000 --key help --out a/b"))
                .contains("shard-1000.csv", "3,000 rows with 3,000 keys");
        assertThat(shell.ok("ls -A a; cat a/b/* | wc -l")).isEqualTo("b\n4000\n");
    }

    @Test
    void theCurrentFolderIsNotReplaced() {
        shell.ok("(echo n; seq 9) >in.csv; mkdir out");
        assertThat(shell.refused("cd out && oarsplit ../in.csv --shards 2 --out ."))
                .contains("is the current folder");
    }

    @Test
    void aFailedWriteASignalOrAChangedInputLeavesTheOldShards() {
        shell.ok("(echo n; seq 1500000) >in.csv; mkdir out; echo old >out/shard-0001.csv");
        String split = "oarsplit in.csv --shards 2 --force --out out";

        assertThat(shell.refused("ulimit -f 100; " + split)).contains("cannot split in.csv into out");
        assertThat(shell.run(split + WHEN_READING + "kill $!; wait $!").status())
                .isNotZero();
        assertThat(shell.refused(split + WHEN_READING + "echo 1 >>in.csv; wait $!"))
                .contains("changed while it was being split");
        assertThat(shell.ok("ls -A; cat out/*")).isEqualTo("in.csv\nout\nold\n");
    }
}
