package dev.oarlock.agent.run;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.oarlock.agent.cgroup.CgroupHierarchies;
import dev.oarlock.core.agent.Outcome;
import dev.oarlock.core.agent.Outcome.Cause;
import dev.oarlock.core.agent.RunReport;
import dev.oarlock.core.agent.RunReport.Phase;
import dev.oarlock.core.agent.RunSpec;
import dev.oarlock.core.agent.ToAgent;
import dev.oarlock.wire.shell.RemoteCommand;
import dev.oarlock.wire.shell.RemoteCommand.CommandRequest;
import dev.oarlock.wire.shell.RemoteCommand.Purpose;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What holds on every node. {@link ConfinedRunsTest} runs the same with cgroups. */
class NodeRunsTest {
    static final String GATED = "until [ -e released ]; do sleep 0.02; done";

    @TempDir
    Path folder;

    Bench bench;

    CgroupHierarchies hierarchies() throws IOException {
        return CgroupHierarchies.none();
    }

    @BeforeEach
    void open() throws IOException {
        bench = new Bench(folder, hierarchies());
    }

    @AfterEach
    void close() throws IOException {
        if (bench != null) {
            bench.close();
        }
    }

    @ParameterizedTest
    @CsvSource({"true, 0", "exit 3, 768", "no-such-program, 32512", "kill -9 $$, 9"})
    void reportsTheTrueWaitStatus(String line, int status) {
        RunReport report = bench.reaches(bench.launch(bench.job(line)), Phase.ENDED);

        assertThat(report.outcome().cause()).isEqualTo(Cause.EXITED);
        assertThat(report.outcome().waitStatus()).isEqualTo(status);
        assertThat(report.startedAtMillis())
                .isPositive()
                .isLessThanOrEqualTo(report.outcome().endedAtMillis());
    }

    @Test
    void givesTheJobItsVariablesAndFiles() {
        Job job = bench.job("env; cat $OAR_NODEFILE $OAR_RESOURCE_PROPERTIES_FILE; stat -c mode=%a $TMPDIR");
        job.name = "a/b $(touch planted) 模型";
        job.cores = List.of(1, 2);
        job.gpus = List.of(new RunSpec.BoundGpu(1, "virtual-node1-1", 1000));
        job.variables = Map.of("KEPT", "a=b", "OAR_JOB_ID", "forged", "PATH", "/usr/bin:/bin");
        bench.outcome(bench.launch(job));

        assertThat(job.printed().lines())
                .contains("OAR_JOB_ID=" + job.id, "OAR_JOB_NAME=" + job.name, "OAR_JOB_WALLTIME=0:5:0", "KEPT=a=b")
                .contains("CUDA_VISIBLE_DEVICES=1", "PATH=" + folder.resolve("bin") + ":/usr/bin:/bin", "mode=700")
                .containsSequence("node1", "node1")
                .anyMatch(line -> line.startsWith(" host = 'node1' , ")
                        && line.contains("core = '3'")
                        && line.contains("rack = 'r1'"));
        assertThat(folder.resolve("planted")).doesNotExist();
    }

    @Test
    void passesOnNoDescriptorNorSignalSettingOfItsOwn() {
        Job job = bench.launch(bench.job("ls /proc/self/fd; exec grep -E 'Sig(Blk|Ign)' /proc/self/status"));
        bench.outcome(job);

        // The fourth is the one with which ls reads the folder. Signals 32 and 33 are glibc's own.
        assertThat(job.printed()).matches("0\n1\n2\n3\nSigBlk:\t0+\nSigIgn:\t0+(180000000)?\n");
    }

    @Test
    void appendsBothStreamsToOneFile() throws IOException {
        Files.writeString(folder.resolve("log"), "before\n");
        Job job = bench.job("echo out; echo err >&2; echo again");
        job.stdout = "log";
        job.stderr = "log";
        bench.outcome(bench.launch(job));

        assertThat(job.printed()).isEqualTo("before\nout\nerr\nagain\n");
    }

    @Test
    void saysWhyAJobCouldNotStart() {
        Job lost = bench.job("true");
        lost.directory += "/gone";
        Job mute = bench.job("true");
        mute.stdout = "missing/out";
        Job stranger = bench.job("true");
        stranger.user = "no-such-account";
        Job forged = bench.job("true");
        forged.variables = Map.of("A", "b\0join=/etc/passwd");

        assertThat(Stream.of(lost, mute, stranger, forged).map(bench::launch).map(bench::outcome))
                .extracting(Outcome::cause, outcome -> outcome.message().replace(folder.toString(), ""))
                .containsExactly(
                        tuple(
                                Cause.WORKING_DIRECTORY,
                                "Cannot enter the directory /gone on node1: No such file or directory"),
                        tuple(
                                Cause.OUTPUT_FILES,
                                "Cannot write the output file missing/out on node1: No such file or directory"),
                        tuple(Cause.ACCOUNT, "node1 has no account named no-such-account"),
                        tuple(
                                Cause.LAUNCH_FAILURE,
                                "Cannot start the job on node1: a command, path or variable holds a zero byte"));
    }

    @Test
    void stopsWithSigtermFirst() {
        Job job = bench.launch(bench.job("trap 'echo saved; exit' TERM; echo >up; sleep 300 & wait"));
        job.awaitFile("up");
        bench.runs.obey(new ToAgent.Stop(job.run, "node1"));

        assertThat(bench.outcome(job))
                .extracting(Outcome::cause, Outcome::waitStatus)
                .containsExactly(Cause.STOPPED, null);
        assertThat(job.printed()).isEqualTo("saved\n");
        assertThat(job.read(job.stderr)).containsPattern("## OAR \\[[-\\d]+ [:\\d]+] Job " + job.id + " KILLED ##\n$");
    }

    @Test
    void warnsAndThenKillsAtTheWalltimeWithNoAgent() throws IOException {
        Job job = bench.job("trap 'echo saving' USR1; trap '' TERM; echo $$ >pid; while :; do sleep 0.02; done");
        job.timing = new RunSpec.TimeLimits(2, 0, 1, 10);
        String pid = bench.launch(job).awaitFile("pid");
        bench.runs.close();
        Bench.soon().until(() -> !Bench.alive(pid));
        bench.restart();

        RunReport report = bench.reaches(job, Phase.ENDED);
        assertThat(report.outcome().cause()).isEqualTo(Cause.WALLTIME);
        assertThat(report.checkpointed()).isTrue();
        assertThat(job.printed()).isEqualTo("saving\n");
        assertThat(job.read(job.stderr)).contains("CHECKPOINTED with signal 10");
    }

    @Test
    void takesANewWalltime() {
        Job job = bench.launch(bench.job("sleep 300"));
        bench.runs.obey(new ToAgent.SetWalltime(job.run, "node1", 0));

        assertThat(bench.outcome(job).cause()).isEqualTo(Cause.WALLTIME);
    }

    @Test
    void aJobThatBlocksOnOpeningItsOutputCountsAsRunningAndCanBeStopped() throws Exception {
        Job job = bench.job("true");
        assertThat(new ProcessBuilder("mkfifo", folder.resolve(job.stdout).toString())
                        .start()
                        .waitFor())
                .isZero();
        bench.launch(job);
        long startedAt = bench.reaches(job, Phase.RUNNING).startedAtMillis();

        assertThat(startedAt).isLessThanOrEqualTo(System.currentTimeMillis() - 1000);
        bench.runs.obey(new ToAgent.Stop(job.run, "node1"));
        assertThat(bench.outcome(job).cause()).isEqualTo(Cause.STOPPED);
    }

    @Test
    void signalsTheCommand() {
        Job job = bench.launch(bench.job("trap 'echo >got' USR1; echo >up; " + GATED));
        job.awaitFile("up");
        bench.runs.obey(new ToAgent.Signal(job.run, "node1", 10, "USR1", false, null));

        job.awaitFile("got");
        assertThat(job.awaitFile(job.stderr)).endsWith("SIGNALED with USR1 ##");
    }

    @Test
    void aSignalPassesAShellThatWouldDieOfItAndReachesTheProgramThatHandlesIt() throws IOException {
        Files.writeString(
                folder.resolve("train"), "trap 'echo saved; exit' USR2; echo >up; while :; do sleep 0.02; done\n");
        Job job = bench.launch(bench.job("sh train | cat; echo after"));
        job.awaitFile("up");
        bench.runs.obey(new ToAgent.Signal(job.run, "node1", 12, "USR2", true, null));

        assertThat(bench.outcome(job).waitStatus()).isZero();
        assertThat(job.printed()).isEqualTo("saved\nafter\n");
    }

    @Test
    void aSignalThatNothingHandlesGoesToTheCommand() {
        Job job = bench.launch(bench.job("echo >up; sleep 300; echo after"));
        job.awaitFile("up");
        bench.runs.obey(new ToAgent.Signal(job.run, "node1", 12, "USR2", false, null));

        assertThat(bench.outcome(job).waitStatus()).isEqualTo(12);
    }

    @Test
    void leavesNoProcessAndNoTemporaryFile() {
        Job job = bench.job("""
                mkdir -p $TMPDIR/a/b; ln -s $PWD $TMPDIR/link; chmod 0 $TMPDIR/a; echo $TMPDIR
                (setsid sh -c 'trap "" TERM; echo $$ >pid; exec sleep 300' &)
                until [ -s pid ]; do sleep 0.02; done""");
        job.timing = new RunSpec.TimeLimits(300, 0, 0, 12);

        assertThat(bench.outcome(bench.launch(job)).waitStatus()).isZero();
        assertThat(Bench.alive(job.awaitFile("pid"))).isFalse();
        assertThat(Path.of(job.printed().strip())).doesNotExist();
    }

    @Test
    void aSuspendedJobStandsStillAndCanBeResumedOrStopped() {
        Job job = bench.launch(bench.job("trap 'echo >saved; exit' TERM; while :; do echo >>ticks; sleep 0.01; done"));
        job.awaitFile("ticks");
        bench.runs.obey(new ToAgent.Suspend(job.run, "node1"));
        bench.reaches(job, Phase.SUSPENDED);
        AtomicReference<String> ticks = new AtomicReference<>();
        Bench.soon()
                .during(Duration.ofMillis(200))
                .until(() -> job.read("ticks").equals(ticks.getAndSet(job.read("ticks"))));

        bench.runs.obey(new ToAgent.Resume(job.run, "node1"));
        bench.reaches(job, Phase.RUNNING);
        Bench.soon().until(() -> !job.read("ticks").equals(ticks.get()));

        bench.runs.obey(new ToAgent.Suspend(job.run, "node1"));
        bench.runs.obey(new ToAgent.Stop(job.run, "node1"));
        assertThat(bench.outcome(job).cause()).isEqualTo(Cause.STOPPED);
        assertThat(folder.resolve("saved")).exists();
    }

    @Test
    void runsAJobOnceHoweverOftenItIsLaunched() throws IOException {
        Job job = bench.job("echo ran; " + GATED + "; exit 5");
        bench.launch(bench.launch(job));
        bench.restart();
        bench.reaches(bench.launch(job), Phase.RUNNING);
        Files.createFile(folder.resolve("released"));
        assertThat(bench.outcome(job).waitStatus()).isEqualTo(5 << 8);

        bench.reports.clear();
        bench.restart();
        assertThat(bench.outcome(bench.launch(job)).waitStatus()).isEqualTo(5 << 8);
        assertThat(job.printed()).isEqualTo("ran\n");

        bench.runs.obey(new ToAgent.Forget(job.run, "node1"));
        assertThat(bench.held()).isEmpty();
        assertThat(folder.resolve("spool")).isDirectoryNotContaining(Files::isDirectory);
    }

    @Test
    void startsNoRunThatWasStoppedFirstOrMayHaveRunBeforeTheBoot() {
        Job stopped = bench.job("touch ran");
        bench.runs.obey(new ToAgent.Stop(stopped.run, "node1"));
        Job old = bench.job("touch ran");
        old.decidedAt = 1;
        bench.runs.obey(old.launch("node1").again());

        assertThat(bench.outcome(bench.launch(stopped)).cause()).isEqualTo(Cause.STOPPED);
        assertThat(bench.outcome(old).cause()).isEqualTo(Cause.LOST);
        assertThat(folder.resolve("ran")).doesNotExist();
    }

    @Test
    void startsANewRunThoughTheServersClockIsBehindTheBoot() {
        Job job = bench.job("true");
        job.decidedAt = 1;

        assertThat(bench.outcome(bench.launch(job)).cause()).isEqualTo(Cause.EXITED);
    }

    @Test
    void endsTheProcessesOfAKilledSupervisor() throws IOException {
        Job job = bench.launch(bench.job("echo $PPID >parent; echo $$ >pid; exec sleep 300"));
        String pid = job.awaitFile("pid");
        String supervisor = job.awaitFile("parent");
        ProcessHandle.of(Long.parseLong(supervisor)).orElseThrow().destroyForcibly();
        Bench.soon().until(() -> !Bench.alive(supervisor));
        bench.restart();

        assertThat(bench.outcome(job).cause()).isEqualTo(Cause.LOST);
        assertThat(Bench.alive(pid)).isFalse();
    }

    @Test
    void otherNodesRunOnlyGuests() throws Exception {
        Job job = bench.job("touch ran");
        job.hosts = List.of("node1", "node2");
        bench.runs.obey(job.launch("node2"));
        bench.reaches(job, "node2", Phase.PREPARED);
        NodeRun run = bench.runs.live(job.run, "node2").orElseThrow();

        RemoteCommand guest = run.enter(new CommandRequest(
                "echo $OAR_NODE_RANK $X; cat; (sleep 0.1; echo late) & exit 9",
                Purpose.ERRAND,
                Map.of("X", "é"),
                null));
        guest.input("typed\n".getBytes(UTF_8));
        guest.input(new byte[0]);
        ByteArrayOutputStream printed = new ByteArrayOutputStream();
        assertThat(guest.follow((stderr, bytes) -> printed.write(bytes))).isEqualTo(9);
        assertThat(printed.toString(UTF_8)).isEqualTo("1 é\ntyped\nlate\n");

        RemoteCommand left =
                run.enter(new CommandRequest("echo $$ >pid; exec sleep 300", Purpose.VISIT, Map.of(), null));
        String pid = job.awaitFile("pid");
        assertThat(run.pids()).contains(Long.valueOf(pid));
        assertThat(run.memoryBytes()).isPositive();
        left.close();
        Bench.soon().until(() -> !Bench.alive(pid));
        assertThat(folder.resolve("ran")).doesNotExist();
    }
}
