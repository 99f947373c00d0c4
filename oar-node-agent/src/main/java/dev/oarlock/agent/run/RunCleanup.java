package dev.oarlock.agent.run;

import dev.oarlock.agent.cgroup.Cgroup;
import java.io.File;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Kills what is left of a run whose supervisor has gone, and removes its cgroup and its temporary folder. */
final class RunCleanup {
    private static final Logger LOG = LoggerFactory.getLogger(RunCleanup.class);
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(5);

    private final RunRecord record;
    private final Cgroup cgroup;
    private final File scratch;

    RunCleanup(RunRecord record, Cgroup cgroup) {
        this.record = record;
        this.cgroup = cgroup;
        this.scratch = new File(record.scratch());
    }

    /** All that most runs need. Returns false if there is more to do. */
    boolean quickly() {
        return cgroup.remove() && (scratch.delete() || !scratch.exists());
    }

    /** Returns only when no process is left, since one that cannot be killed may still hold a GPU. */
    void thoroughly(boolean unsupervised) {
        Duration pause = Duration.ofMillis(5);
        while (!cgroup.remove() || (unsupervised && cgroup.isEmpty() && ProcessTable.killMarked("TMPDIR=" + scratch))) {
            LockSupport.parkNanos(pause.toNanos());
            if (pause.compareTo(LONGEST_PAUSE) < 0) {
                pause = pause.multipliedBy(2);
                if (pause.compareTo(LONGEST_PAUSE) >= 0) {
                    LOG.warn(
                            "Processes of job {} outlast SIGKILL, and keep its resources",
                            record.spec().job().id());
                }
            }
        }
        // rm cannot be led out of the folder by a link that is swapped in while it works, as a walk by path could.
        if (!remove() && !(isOwn() && run("chmod", "-R", "u+rwX") && remove())) {
            LOG.warn("Cannot remove all of {}", scratch);
        }
    }

    private boolean remove() {
        return run("rm", "-rf", "--one-file-system");
    }

    /** Only an unprivileged agent, which is the job's owner, is stopped by a folder's mode. */
    private boolean isOwn() {
        return record.spec().job().user().equals(System.getProperty("user.name"));
    }

    private boolean run(String... words) {
        List<String> command = new ArrayList<>(List.of(words));
        command.addAll(List.of("--", scratch.toString()));
        try {
            Process process = new ProcessBuilder(command)
                    .redirectErrorStream(true)
                    .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                    .start();
            return process.onExit().join().exitValue() == 0;
        } catch (IOException e) {
            return false;
        }
    }
}
