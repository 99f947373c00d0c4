package dev.oarlock.cli.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oarlock.cli.harness.OnSharedCluster;
import dev.oarlock.cli.harness.Shell;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SweepTest extends OnSharedCluster {
    @Test
    void aSweepIsSummedUpAndOnlyItsFailuresRunAgain() {
        List<Long> ids = shell.submitAll(
                "--hold --array 0-4:2,7,9 'echo $OAR_ARRAY_INDEX >>ran; [ $OAR_ARRAY_INDEX -lt 3 ] || [ -e mended ]'");
        long array = ids.get(0);
        shell.ok("oardel " + ids.get(4) + " && oarresume --array " + array + " && oarsub --wait -a " + array + " true");

        assertThat(shell.ok("oarstat -c --array " + array).lines().skip(2))
                .singleElement()
                .asString()
                .startsWith("5@" + array)
                .endsWith("(2 succeeded, 2 failed, 1 deleted)");
        assertThat(shell.json("oarstat -J --failed --array " + array).fieldNames())
                .toIterable()
                .map(Long::valueOf)
                .isEqualTo(ids.subList(2, 5));
        assertThat(shell.ok("oarstat -u --failed --since yesterday"))
                .contains("GPU EFFICIENCY", "failed: Exited with status 1")
                .doesNotContain("succeeded");

        List<Long> copies = Shell.ids(shell.run("touch mended; oarsub --wait --retry " + array + " -l core=2")
                .out());

        assertThat(copies)
                .hasSize(2)
                .allMatch(id -> shell.job(id).get("assigned_resources").size() == 2);
        assertThat(shell.read("ran").lines()).containsExactlyInAnyOrder("0", "2", "4", "7", "4", "7");
        assertThat(shell.ok("oarstat -c --array " + array)).contains("5@", "(4 succeeded, 1 deleted)");
        assertThat(shell.refused("oarsub --retry " + array)).contains("nothing of job");
    }

    @Test
    void jobsAreChosenByUserAndByDate() {
        long mine = shell.submit("--hold true");
        long theirs = shell.as("nobody").submit("--hold true");

        assertThat(shell.ok("oarstat -s --sql \"job_id = " + mine
                        + " AND submission_time >= 'yesterday' AND submission_time < '2099-01-01'\""))
                .isEqualTo(mine + ": Hold\n");
        assertThat(shell.ok("oarstat --sql \"job_id = " + mine + " AND start_time < '2099-01-01'\""))
                .isEmpty();
        assertThat(shell.refused("oardel -u " + mine)).contains("leave out -u");
        shell.as("nobody").ok("oardel -u");

        assertThat(List.of(shell.state(mine), shell.state(theirs))).containsExactly("Hold", "Error");
    }

    @Test
    void aDryRunPrintsTheWholeRequest() {
        assertThat(shell.ok("oarsub --dry-run -l gpu=1 -t continue --array 0-3%2"))
                .contains(
                        "understood as: -l /gpu=1,walltime=2:0:0 -q default --project default -t continue --array 0-3 --array-cap 2 -d ");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "5-2|no index or range",
                "1-5,3|overlap",
                "1,|no index or range",
                "0|1 or more",
                "0-100000|limit of 100000"
            })
    void badIndicesAreRefused(String indices, String cause) {
        assertThat(shell.refused("oarsub --array " + indices + " true")).contains(cause);
    }

    @Test
    void aJobOfAnArrayIsNamedByItsIndexToo() {
        List<Long> ids = shell.submitAll("--hold --array 0-2 'exit 1'");
        long array = ids.get(0);

        assertThat(shell.ok("oarstat --why " + array + "_1")).contains("Job " + ids.get(1) + " is Hold");
        assertThat(shell.refused("oarstat -j " + array + "_9")).contains("no job with the index 9");
        assertThat(shell.refused("oarsub -a " + array + "_0 true")).contains("give the number");
        shell.ok("oardel " + array + "_2 && oarresume --array " + array + " && oarsub --wait -a " + array + " true");
        assertThat(shell.state(ids.get(2))).isEqualTo("Error");
        assertThat(shell.submitAll("--retry " + array + "_0").stream()
                        .map(id -> shell.job(id).get("array_index").asInt()))
                .containsExactly(0);
    }
}
