package dev.oarlock.agent.data;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oarlock.agent.cgroup.CgroupHierarchies;
import dev.oarlock.agent.run.Bench;
import dev.oarlock.agent.run.Job;
import dev.oarlock.core.agent.CacheReport;
import dev.oarlock.core.agent.Outcome;
import dev.oarlock.core.agent.RunReport.Phase;
import dev.oarlock.core.agent.RunSpec;
import dev.oarlock.core.agent.ToAgent;
import dev.oarlock.core.agent.Wanted;
import dev.oarlock.core.data.Input;
import dev.oarlock.core.text.SettingsText;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Inputs through the real supervisor, with the test in the server's place. */
class InputStagingTest {
    private static final int MB = 1 << 20;

    @TempDir
    Path folder;

    private Bench bench;

    @BeforeEach
    void start() throws IOException {
        bench = new Bench(folder, CgroupHierarchies.none());
        configure("cache_size = 5M");
    }

    @AfterEach
    void stop() throws IOException {
        bench.close();
    }

    private void configure(String settings) throws IOException {
        bench.cache = CacheSettings.read(folder, SettingsText.parse("agent.conf", settings));
        bench.restart();
    }

    private Path file(String name, int megabytes) throws IOException {
        return Files.write(folder.resolve(name), new byte[megabytes * MB]);
    }

    private Job job(Path source, String line) {
        Job job = bench.job(line);
        job.inputs = List.of(new Input("d", source.toString()));
        return job;
    }

    private String output(Job job) {
        Outcome outcome = bench.outcome(bench.launch(job));
        assertThat(outcome.waitStatus())
                .as("%s %s", outcome, job.read(job.stderr))
                .isZero();
        return job.printed();
    }

    private String failure(Job job) {
        Outcome outcome = bench.outcome(bench.launch(job));
        assertThat(outcome.cause()).isEqualTo(Outcome.Cause.INPUT);
        return outcome.message();
    }

    private CacheReport last() {
        return bench.cached.isEmpty() ? CacheReport.empty("node1") : bench.cached.get(bench.cached.size() - 1);
    }

    private List<String> held() {
        return last().copies().stream()
                .map(copy -> Input.fileName(copy.path()) + " " + copy.state())
                .toList();
    }

    private void prefetch(long neededAt, Path... sources) {
        String user = System.getProperty("user.name");
        bench.runs.obey(new ToAgent.Prefetch(
                "node1",
                Stream.of(sources)
                        .map(source -> new Wanted(user, source.toString(), neededAt))
                        .toList()));
    }

    private void awaitHeld(String... copies) {
        Bench.soon().untilAsserted(() -> assertThat(held()).containsExactlyInAnyOrder(copies));
    }

    @Test
    void aCopyIsReusedUntilItsSourceChanges() throws IOException {
        Path set = Files.createDirectories(folder.resolve("my set/empty")).getParent();
        Files.writeString(set.resolve("a\nb"), "one\n");
        Files.createSymbolicLink(set.resolve("link"), Files.writeString(folder.resolve("outside"), "two\n"));
        String line = "cd \"$OAR_INPUT_D\"; basename \"$PWD\"; cat a*b link; stat -c %A link empty";
        assertThat(output(job(set, line))).isEqualTo("my set\none\ntwo\n-r--r--r--\ndr-xr-xr-x\n");
        long copied = last().copiedBytes();
        output(job(set, line));
        assertThat(last().copiedBytes()).isEqualTo(copied);

        Files.writeString(folder.resolve("outside"), "owt\n");
        assertThat(output(job(set, line))).contains("owt");
        assertThat(held()).containsExactly("my set IDLE");
    }

    @Test
    void theLeastRecentlyUsedGoesAndNeverWhatIsInUseEvenAfterARestart() throws IOException {
        Path a = file("a", 2);
        Path b = file("b", 2);
        Path c = file("c", 2);
        for (Path source : List.of(a, b, a, c)) {
            output(job(source, "true"));
        }
        assertThat(held()).containsExactly("a IDLE", "c IDLE");

        bench.reaches(bench.launch(job(a, "sleep 100")), Phase.RUNNING);
        output(job(c, "true"));
        bench.restart();
        output(job(b, "true"));
        assertThat(held()).containsExactly("a IN_USE", "b IDLE");
        assertThat(failure(job(file("e", 6), "true"))).contains("larger than the node's cache of 5M");
    }

    @Test
    void aJobWaitsForRoomThatOthersUseAndGivesUpIfItHoldsSomeItself() throws IOException {
        Job holder = bench.launch(job(file("a", 3), "until [ -e released ]; do sleep 0.02; done"));
        bench.reaches(holder, Phase.RUNNING);
        Job withTwo = job(file("small", 1), "true");
        withTwo.inputs =
                List.of(withTwo.inputs.get(0), new Input("E", file("b", 3).toString()));
        assertThat(bench.outcome(bench.launch(withTwo)))
                .matches(outcome -> outcome.cause() == Outcome.Cause.CACHE_FULL)
                .extracting(Outcome::message)
                .asString()
                .contains("it needs 3M, and jobs are using 4M");

        Job waiter = bench.launch(job(file("c", 3), "test -e released"));
        Files.createFile(folder.resolve("released"));

        assertThat(bench.outcome(waiter).waitStatus()).isZero();
    }

    @Test
    void aSourceThatCannotBeCopiedFailsItsJobWithTheCause() throws IOException {
        assertThat(failure(job(folder.resolve("gone"), "true")))
                .isEqualTo("Cannot stage the input D on node1: " + folder + "/gone: No such file or directory");
        assertThat(failure(job(Path.of("/dev/null"), "true"))).endsWith("neither a file nor a folder");
        Path set = Files.createDirectory(folder.resolve("set"));
        Files.createSymbolicLink(set.resolve("loop"), set);
        assertThat(failure(job(set, "true"))).endsWith("loop: it is a link to a folder that holds it");
    }

    @Test
    void aSourceThatChangesDuringTheCopyIsNotUsed() throws IOException {
        configure("copy_mb_per_second = 2");
        Path source = file("a", 2);
        Job job = bench.launch(job(source, "true"));
        Bench.soon().until(() -> !last().copies().isEmpty());
        Files.writeString(source, "x", StandardOpenOption.WRITE);
        assertThat(bench.outcome(job).message()).contains("it changed during the copy");
        assertThat(folder.resolve("cache/node1")).isEmptyDirectory();
    }

    @Test
    void aCopyEndsWithItsJobOrItsWalltime() throws IOException {
        configure("copy_mb_per_second = 1");
        Job stopped = bench.launch(job(file("a", 40), "true"));
        awaitHeld("a COPYING");
        Job second = job(folder.resolve("a"), "true");
        second.timing = new RunSpec.TimeLimits(1, 10, 0, 12);
        assertThat(failure(second)).contains("the walltime passed during the copy");
        bench.runs.obey(new ToAgent.Stop(stopped.run, "node1"));
        assertThat(bench.outcome(stopped).cause()).isEqualTo(Outcome.Cause.STOPPED);
        assertThat(folder.resolve("cache/node1")).isEmptyDirectory();
    }

    @Test
    void aWalltimeThatIsChangedDuringTheCopyHoldsForTheCopyAndTheCommand() throws IOException {
        configure("copy_mb_per_second = 1");
        Job lengthened = job(file("a", 3), "sleep 0.2");
        lengthened.timing = new RunSpec.TimeLimits(2, 10, 0, 12);
        bench.runs.obey(new ToAgent.SetWalltime(bench.launch(lengthened).run, "node1", 100));
        assertThat(bench.outcome(lengthened).cause()).isEqualTo(Outcome.Cause.EXITED);

        Job shortened = bench.launch(job(file("b", 40), "true"));
        awaitHeld("a IDLE", "b COPYING");
        bench.runs.obey(new ToAgent.SetWalltime(shortened.run, "node1", 1));
        assertThat(bench.outcome(shortened).message()).contains("the walltime passed during the copy");
    }

    @Test
    void aCopyThatACrashLeftWithoutItsLabelIsNotUsed() throws IOException {
        Path source = Files.writeString(folder.resolve("a"), "whole\n");
        Path copy = Path.of(output(job(source, "readlink -f $OAR_INPUT_D")).strip());
        Files.setPosixFilePermissions(copy, PosixFilePermissions.fromString("rw-r--r--"));
        Files.writeString(copy, "wh");
        Files.delete(Path.of(copy.getParent() + ".label"));
        bench.restart();
        assertThat(output(job(source, "cat $OAR_INPUT_D"))).isEqualTo("whole\n");
        Bench.soon().until(() -> !Files.exists(copy.getParent()));
    }

    @Test
    void usersShareACopyOnlyIfEachCanReadTheSource() throws IOException {
        Bench.needs(Bench.ROOT, "root");
        Path open = Files.createDirectory(folder.resolve("open"));
        Path secret = Files.writeString(folder.resolve("secret"), "hush\n");
        Files.setPosixFilePermissions(open, PosixFilePermissions.fromString("rwxr-xr-x"));
        Files.setPosixFilePermissions(secret, PosixFilePermissions.fromString("rw-------"));
        Files.setPosixFilePermissions(
                Files.writeString(open.resolve("a"), "hi\n"), PosixFilePermissions.fromString("rw-r--r--"));
        Path secretCopy =
                Path.of(output(job(secret, "readlink -f $OAR_INPUT_D")).strip());
        Path copy = Path.of(output(job(open, "readlink -f $OAR_INPUT_D")).strip());
        assertThat(asNobody("cat " + copy + "/a")).contains("Permission denied");

        // The account has no shell, so its job only holds the copy.
        Job holder = bench.launch(ofNobody(job(open, null)));
        awaitHeld("secret IDLE", "open IN_USE");
        assertThat(asNobody("cat " + copy + "/a")).isEqualTo("hi\n");
        assertThat(asNobody("{ touch " + copy + "/b || chmod +w " + copy + "/a || cat " + secretCopy
                        + "; } 2>&- || echo no"))
                .isEqualTo("no\n");
        bench.runs.obey(new ToAgent.Stop(holder.run, "node1"));
        bench.outcome(holder);
        assertThat(asNobody("cat " + copy + "/a")).contains("Permission denied");

        assertThat(failure(ofNobody(job(secret, "true")))).endsWith("secret: Permission denied");
        Files.createSymbolicLink(open.resolve("link"), secret);
        assertThat(failure(ofNobody(job(open, "true")))).endsWith("link: Permission denied");
    }

    private static Job ofNobody(Job job) {
        job.user = "nobody";
        return job;
    }

    private static String asNobody(String line) throws IOException {
        Process process = new ProcessBuilder(
                        "setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups", "sh", "-c", line)
                .redirectErrorStream(true)
                .start();
        return new String(process.getInputStream().readAllBytes(), UTF_8);
    }

    @Test
    void aPrefetchIsTimedCancelledAndTakenOverByItsJob() throws IOException {
        configure("prefetch_mb_per_second = 1\ncache_size = 50M");
        Path small = Files.writeString(folder.resolve("small"), "x");
        Path large = file("large", 40);
        String user = System.getProperty("user.name");
        long inAnHour = System.currentTimeMillis() / 1000 + 3600;
        bench.runs.obey(new ToAgent.Prefetch(
                "node1", List.of(new Wanted(user, large.toString(), inAnHour), new Wanted(user, small.toString(), 0))));
        awaitHeld("small IDLE");

        prefetch(0, large);
        awaitHeld("small IDLE", "large COPYING");
        prefetch(0);
        awaitHeld("small IDLE");

        // At its cap it would outlast the test's patience.
        prefetch(0, large);
        awaitHeld("small IDLE", "large COPYING");
        assertThat(output(job(large, "wc -c <$OAR_INPUT_D"))).isEqualTo(40 * MB + "\n");
        assertThat(last().reusedBytes()).isEqualTo(40 * MB);

        prefetch(0, file("other", 40));
        awaitHeld("other COPYING");
        output(job(large, "true"));
        assertThat(held()).containsExactly("large IDLE");
    }
}
