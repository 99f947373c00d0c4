package dev.oarlock.cli.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oarlock.cli.harness.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/** Submits jobs that keep a record of their own, and holds the scheduler's account against it. */
final class Witness {
    private static final String JOB = """
            #!/bin/sh
            # job KEY STATUS SECONDS: the lock on its GPU is held for as long as any process of the job lives.
            echo "$1 $OAR_JOB_ID" >> ran
            exec 9> "gpu-$(head -n 1 "$OAR_NODEFILE")-$CUDA_VISIBLE_DEVICES"
            flock -n 9 || echo "$OAR_JOB_ID" >> clashes
            [ "$2" != 3 ] || (setsid sleep 600 &)
            sleep "$3"
            exit "$2"
            """;
    private static final List<String> REQUESTS = List.of("gpu=1", "gpu=1", "gpu=1", "gpu=1/core=1", "host=2/gpu=1");
    private static final List<String> LENGTHS = List.of("0", "0", "0.1", "0.5", "2");

    private final Shell shell;
    private final Map<Long, Integer> keysByAcknowledgedId = new ConcurrentHashMap<>();
    private final AtomicInteger keys = new AtomicInteger();

    Witness(Shell shell) {
        this.shell = shell;
        shell.write("job", JOB);
        shell.write("ran", "");
    }

    int acknowledged() {
        return keysByAcknowledgedId.size();
    }

    /** An oarsub that gives up may or may not have made a job, but never two. */
    void submit(Random random) {
        int key = keys.incrementAndGet();
        String arguments = "-n k%d -O /dev/null -E /dev/null -l %s,walltime=10m './job %d %d %s'"
                .formatted(key, pick(REQUESTS, random), key, status(key), pick(LENGTHS, random));
        for (long id : Shell.ids(shell.run("oarsub " + arguments).out())) {
            assertThat(keysByAcknowledgedId.put(id, key))
                    .as("job %d is new", id)
                    .isNull();
        }
    }

    private static String pick(List<String> choices, Random random) {
        return choices.get(random.nextInt(choices.size()));
    }

    private static int status(int key) {
        return key % 7;
    }

    long unfinished() {
        Shell.Result count = shell.run("oarsql --csv 'SELECT COUNT(*) FROM job WHERE stopped_at = 0'");
        return count.status() == 0 ? Long.parseLong(count.out().lines().toList().get(1)) : Long.MAX_VALUE;
    }

    /** Once every job has ended. */
    void check() throws IOException {
        List<String> stored = rows("SELECT job_name, job_id, state, exit_code FROM jobs");
        assertThat(stored.stream().map(row -> row.split(",", -1)[0]))
                .as("one job for each oarsub")
                .doesNotHaveDuplicates();
        Set<String> expected = new TreeSet<>();
        for (String line : shell.read("ran").lines().toList()) {
            String[] words = line.split(" ", -1);
            assertThat(expected.add(row(Integer.parseInt(words[0]), Long.parseLong(words[1]))))
                    .as("job %s ran once", words[1])
                    .isTrue();
        }
        assertThat(stored.stream().filter(row -> !expected.contains(row)).map(this::story))
                .as("jobs that never ran, or whose status is not true")
                .isEmpty();
        assertThat(stored).as("every job that ran").hasSameSizeAs(expected);
        keysByAcknowledgedId.forEach((id, key) -> assertThat(expected.contains(row(key, id)))
                .as("the acknowledged job %d ran", id)
                .isTrue());
        assertThat(shell.read("clashes")).as("jobs whose GPU had another owner").isEmpty();
        assertThat(rows("SELECT job_id FROM run WHERE released_at IS NULL"))
                .as("runs that still hold resources")
                .isEmpty();
        assertThat(ProcessHandle.allProcesses().filter(this::isInOurFolder).map(ProcessHandle::info))
                .as("processes that outlived their job")
                .isEmpty();
    }

    private static String row(int key, long id) {
        return "k" + key + "," + id + ",Terminated," + (status(key) << 8);
    }

    private String story(String row) {
        return row + ": "
                + rows("SELECT description FROM job_event WHERE job_id = " + row.split(",", -1)[1] + " ORDER BY id");
    }

    private List<String> rows(String query) {
        return shell.ok("oarsql --csv '" + query + "'").lines().skip(1).toList();
    }

    private boolean isInOurFolder(ProcessHandle process) {
        try {
            return Files.readSymbolicLink(Path.of("/proc/" + process.pid() + "/cwd"))
                    .equals(shell.folder());
        } catch (IOException gone) {
            return false;
        }
    }
}
