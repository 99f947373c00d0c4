package dev.oarlock.agent.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oarlock.agent.cgroup.CgroupHierarchies;
import dev.oarlock.core.agent.Outcome;
import dev.oarlock.core.agent.Outcome.Cause;
import dev.oarlock.core.agent.RunReport;
import dev.oarlock.core.agent.RunReport.Phase;
import dev.oarlock.core.agent.RunSpec;
import dev.oarlock.core.agent.ToAgent;
import dev.oarlock.core.text.SettingsText;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HooksTest {
    @TempDir
    Path folder;

    private Bench bench(String prologue, String epilogue, String more) throws IOException {
        String settings = "prologue = %s\nepilogue = %s\n%s"
                .formatted(script("prologue", prologue), script("epilogue", epilogue), more);
        return new Bench(
                folder, CgroupHierarchies.none(), Bench.NODES, Hooks.read(SettingsText.parse("agent.conf", settings)));
    }

    private Path script(String name, String text) throws IOException {
        Path script = Files.writeString(folder.resolve(name), "#!/bin/sh\ncd \"${0%/*}\"\n" + text + "\n");
        return Files.setPosixFilePermissions(script, PosixFilePermissions.fromString("rwx------"));
    }

    @Test
    void theHooksSurroundTheJobOnceAndGetNothingThatItsOwnerExported() throws IOException {
        try (Bench bench = bench(
                "echo \"before $1 $2 $(cat $3) $4 $OAR_GPU_UUIDS [$BASH_ENV$OAR_FORGED]\" >>log",
                "[ -e /proc/$(cat pid)/cwd ] || echo after $OAR_JOB_ID >>log",
                "")) {
            Job job = bench.job("echo during >>log; sleep 300 & echo $! >pid");
            job.gpus = List.of(new RunSpec.BoundGpu(1, "virtual-node1-1", 1000));
            job.variables = Map.of("BASH_ENV", "/dev/null", "OAR_FORGED", "yes");

            assertThat(bench.outcome(bench.launch(job)).epilogueError()).isEmpty();
            bench.reports.clear();
            bench.restart();
            bench.outcome(job);
            assertThat(job.read("log"))
                    .isEqualTo("before %d %s node1 300 virtual-node1-1 []\nduring\nafter %1$d\n"
                            .formatted(job.id, job.user));
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
echo noise; echo no disk; exit 1 | PROLOGUE_FAILURE | The prologue failed on node1: no disk
echo no quota; exit 77           | PROLOGUE_REFUSAL | The prologue refused the job on node1: no quota
sleep 300                        | PROLOGUE_FAILURE | The prologue failed on node1: no answer within 1 s
""")
    void aJobDoesNotRunWithoutItsPrologue(String prologue, Cause cause, String message) throws IOException {
        try (Bench bench =
                bench(prologue, "echo busy; exit 1", prologue.startsWith("sleep") ? "prologue_seconds = 1" : "")) {
            assertThat(bench.outcome(bench.launch(bench.job("touch ran"))))
                    .extracting(Outcome::cause, Outcome::message, Outcome::epilogueError)
                    .containsExactly(cause, message, "busy");
            assertThat(folder.resolve("ran")).doesNotExist();
        }
    }

    @Test
    void aRunInItsPrologueIsNotPreparedAndCanBeStopped() throws IOException {
        try (Bench bench = bench(NodeRunsTest.GATED, "echo >undone", "")) {
            Job job = bench.launch(bench.job("touch ran"));
            assertThat(bench.held()).extracting(RunReport::phase).containsExactly(Phase.PREPARING);
            bench.runs.obey(new ToAgent.Stop(job.run, "node1"));
            Files.createFile(folder.resolve("released"));

            assertThat(bench.outcome(job).cause()).isEqualTo(Cause.STOPPED);
            assertThat(folder.resolve("undone")).exists();
            assertThat(folder.resolve("ran")).doesNotExist();
        }
    }

    @Test
    void aSignalDuringTheProloguePassesToTheCommandOnceItRuns() throws IOException {
        try (Bench bench = bench(NodeRunsTest.GATED, "true", "")) {
            Job job = bench.launch(bench.job("exec sleep 20"));
            bench.runs.obey(new ToAgent.Signal(job.run, "node1", 9, "KILL", false, null));
            Files.createFile(folder.resolve("released"));

            assertThat(bench.outcome(job).waitStatus()).isEqualTo(9);
        }
    }

    @Test
    void refusesAHookThatIsNoProgram() {
        assertThatThrownBy(() -> Hooks.read(SettingsText.parse("agent.conf", "epilogue = " + folder)))
                .hasMessageContainingAll("agent.conf, line 1", "is not a program");
    }
}
