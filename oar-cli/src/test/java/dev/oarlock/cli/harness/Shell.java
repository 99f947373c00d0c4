package dev.oarlock.cli.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.oarlock.cli.output.ShellWord;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;

/** Runs lines as a user would type them, in a folder of its own, with the time zone UTC. */
public final class Shell implements AutoCloseable {
    /** A job's command, already quoted, that runs until {@link #release}. */
    public static final String GATED = "'until [ -e released ]; do sleep 0.05; done'";

    public static final Duration PATIENCE = Duration.ofMinutes(2);

    private static final ObjectMapper JSON = new ObjectMapper();
    private static final Pattern JOB_ID = Pattern.compile("^OAR_JOB_ID=(\\d+)$", Pattern.MULTILINE);

    public record Result(int status, String out, String err) {}

    private final Path cluster;
    private final Path folder;
    private final String user;
    private final List<String> entrance;

    Shell(Path cluster, Path folder, String user) {
        this(cluster, folder, user, List.of());
    }

    /** The entrance is a command that runs the rest of its words on another host. */
    Shell(Path cluster, Path folder, String user, List<String> entrance) {
        this.entrance = entrance;
        this.cluster = cluster;
        this.folder = folder;
        this.user = user;
    }

    /** In a new folder, with commands that go to the server or the agent of this directory. */
    public static Shell of(Path cluster) {
        return new Shell(cluster, Installed.folder("work"), null);
    }

    /** The same folder as another user, such as nobody or daemon. Without root the test is skipped, except in CI. */
    public Shell as(String other) {
        assumeTrue(System.getProperty("user.name").equals("root") || System.getenv("CI") != null, "needs root");
        return new Shell(cluster, folder, other, entrance);
    }

    public Path folder() {
        return folder;
    }

    /** For a command to talk to, or to leave running. The caller ends it. */
    public ProcessBuilder process(String line) {
        List<String> command = new ArrayList<>(entrance);
        if (user != null) {
            command.addAll(List.of("setpriv", "--reuid", user, "--regid", "nogroup", "--clear-groups"));
        }
        command.addAll(List.of("sh", "-c", line));
        ProcessBuilder builder = new ProcessBuilder(command).directory(folder.toFile());
        Map<String, String> variables = builder.environment();
        variables.keySet().removeIf(name -> name.matches("(OAR|SLURM|SBATCH)_.*"));
        variables.put(
                "PATH",
                Installed.ROOT.resolve("bin") + ":" + Installed.ROOT.resolve("bin/slurm") + ":"
                        + System.getenv("PATH"));
        variables.put("JAVA_HOME", System.getProperty("java.home"));
        variables.put("OAR_JAVA_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:CompileThresholdScaling=0.5 -Xmx384m");
        variables.put("OAR_DIR", cluster.toString());
        variables.put("HOME", folder.toString());
        variables.put("TZ", "UTC");
        return builder;
    }

    public Result run(String line) {
        try {
            Path out = Files.createTempFile(Installed.SCRATCH, "out", "");
            Path err = Files.createTempFile(Installed.SCRATCH, "err", "");
            Process process = process(line)
                    .redirectInput(new File("/dev/null"))
                    .redirectOutput(out.toFile())
                    .redirectError(err.toFile())
                    .start();
            if (!process.waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS)) {
                process.descendants().forEach(ProcessHandle::destroyForcibly);
                process.destroyForcibly();
                throw new AssertionError(line + " never ended: " + Files.readString(err));
            }
            return new Result(process.exitValue(), Files.readString(out), Files.readString(err));
        } catch (IOException | InterruptedException e) {
            throw new IllegalStateException(line, e);
        }
    }

    /** The line must succeed. Returns its standard output. */
    public String ok(String line) {
        Result result = run(line);
        assertThat(result.status).as("%s: %s", line, result).isZero();
        return result.out;
    }

    /** The line must fail, with a message and no trace of a bug. Returns its standard error. */
    public String refused(String line) {
        Result result = run(line);
        assertThat(result.status).as("%s: %s", line, result).isNotZero();
        assertThat(result.err).as(line).isNotBlank().doesNotContain("Exception", "internal error");
        return result.err;
    }

    public JsonNode json(String line) {
        try {
            return JSON.readTree(ok(line));
        } catch (IOException e) {
            throw new AssertionError(line + " printed no JSON", e);
        }
    }

    /** Runs oarsub with these arguments. Returns the ids that it printed. */
    public List<Long> submitAll(String arguments) {
        return ids(ok("oarsub " + arguments));
    }

    public long submit(String arguments) {
        List<Long> ids = submitAll(arguments);
        assertThat(ids).hasSize(1);
        return ids.get(0);
    }

    /** Runs sbatch with these arguments. Returns the id that it printed. */
    public long sbatch(String arguments) {
        return Long.parseLong(ok("sbatch --parsable " + arguments).strip());
    }

    /** Runs a line of sh, which must succeed, as a job of sbatch with these options. Returns all its output. */
    public String batch(String options, String line) {
        Result result = run("sbatch --parsable --wait " + options + " --wrap " + ShellWord.of(line));
        String output = read("slurm-" + result.out.strip() + ".out");
        assertThat(result.status).as("%s: %s%s", line, result, output).isZero();
        return output;
    }

    public static List<Long> ids(String printed) {
        return JOB_ID.matcher(printed)
                .results()
                .map(id -> Long.valueOf(id.group(1)))
                .toList();
    }

    /** Starts a job that runs until {@link #release}. */
    public long occupy(String options) {
        long id = submit(options + " " + GATED);
        reaches(id, "Running");
        return id;
    }

    public void release() {
        write("released", "");
    }

    /** What {@code oarstat -fJ} says of the job. */
    public JsonNode job(long id) {
        return json("oarstat -fJ -j " + id).required(Long.toString(id));
    }

    public String state(long id) {
        return job(id).get("state").asText();
    }

    /** Waits for the job to be in this state, and fails at once if it ends in another. */
    public JsonNode reaches(long id, String state) {
        until(() -> List.of(state, "Terminated", "Error").contains(state(id)));
        JsonNode job = job(id);
        assertThat(job.get("state").asText()).as("%s", job).isEqualTo(state);
        return job;
    }

    /** Submits a job, which must end with status 0. Returns its standard output. */
    public String output(String arguments) {
        return read(job(submit("--wait " + arguments)).get("stdout_file").asText());
    }

    public void until(Callable<Boolean> condition) {
        await().atMost(PATIENCE)
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(20))
                .until(condition);
    }

    /** Writes a file that every user can read and run. */
    public Path write(String name, String text) {
        try {
            return Files.setPosixFilePermissions(
                    Files.writeString(folder.resolve(name), text), PosixFilePermissions.fromString("rwxr-xr-x"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Empty if there is no such file. */
    public String read(String name) {
        try {
            return Files.exists(folder.resolve(name)) ? Files.readString(folder.resolve(name)) : "";
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Leaves the cluster with no job. */
    @Override
    public void close() {
        release();
        until(() -> run("ids=$(oarstat | awk 'NR > 2 { print $1 }'); [ -z \"$ids\" ] || { oardel $ids; false; }").status
                == 0);
    }
}
