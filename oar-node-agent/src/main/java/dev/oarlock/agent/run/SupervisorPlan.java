package dev.oarlock.agent.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.oarlock.core.agent.RunSpec;
import dev.oarlock.core.agent.SlurmJob;
import dev.oarlock.core.job.SignalTarget;
import dev.oarlock.core.text.Refusal;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The instructions for a run's supervisor, the C program that starts and watches the job: entries {@code key=value},
 * each ended by a zero byte.
 */
final class SupervisorPlan {
    /** The other nodes keep the time too, in case the first is cut off, but leave it room to end the job itself. */
    private static final long OTHER_NODES_SLACK_SECONDS = 60;

    /** How long an interactive job waits for its terminal, whose relay may have been killed while the job waited. */
    private static final long TERMINAL_PATIENCE_MILLIS = 60_000;

    private static final int USUAL_UMASK = 0b000_010_010;

    private final StringBuilder entries = new StringBuilder(2048);

    static SupervisorPlan of(
            RunRecord record,
            RunSettings site,
            long walltimeSeconds,
            long stagedMillis,
            Map<String, String> environment,
            List<String> cgroupEntries) {
        RunSpec spec = record.spec();
        RunSpec.TimeLimits timing = spec.timing();
        SlurmJob slurm = spec.command().slurm();
        long walltime = walltimeMillis(record, site, walltimeSeconds, stagedMillis);
        // Every node warns its own tasks, at the same time, whatever slack its walltime has.
        long slack = record.isFirst() || timing.checkpointSeconds() == 0 ? 0 : walltime - walltimeSeconds * 1000;
        SignalTarget target = timing.checkpointTarget();
        SupervisorPlan plan = new SupervisorPlan()
                .put("job", spec.job().id())
                .put("user", spec.job().user())
                .put("root", site.acceptsRoot() ? 1 : 0)
                .put("scratch", record.scratch())
                .put("shm", hasOwnShm(record, site) ? 1 : 0)
                .put("walltime", walltime)
                .put("await", record.isFirst() && spec.command().interactive() ? TERMINAL_PATIENCE_MILLIS : 0)
                .put("grace", timing.graceSeconds() * 1000L)
                .put("checkpoint", timing.checkpointSeconds() * 1000 + slack)
                .put(
                        "checkpoint-target",
                        target != null && (record.isFirst() || target.isOnEveryNode()) ? target : null)
                .put("checkpoint-signal", timing.checkpointSignal())
                .put("checkpoint-note", checkpointNote(timing.checkpointSignal()))
                .put("directory", spec.command().directory())
                .put("folders", slurm != null ? 1 : 0)
                .put("truncate", slurm != null && !slurm.appends() ? 1 : 0)
                .put("stdout", spec.command().stdout())
                .put("stderr", spec.command().stderr())
                .put("umask", Objects.requireNonNullElse(spec.command().umask(), USUAL_UMASK));
        cgroupEntries.forEach(plan::add);
        return plan.variables(environment);
    }

    /** A new {@code /dev/shm} would hide whatever of the job's lies in the host's. */
    private static boolean hasOwnShm(RunRecord record, RunSettings site) {
        RunSpec.Command command = record.spec().command();
        return site.privateShm()
                && Stream.of(
                                command.directory(),
                                command.stdout(),
                                command.stderr(),
                                record.scratch(),
                                site.directory().toString(),
                                site.commands().toString())
                        .noneMatch(path -> (path + "/").startsWith("/dev/shm/"));
    }

    static long walltimeMillis(RunRecord record, RunSettings site, long seconds, long stagedMillis) {
        // The command starts only after the slowest prologue of the other nodes, and then the first node's.
        long slack = record.isFirst()
                ? 0
                : 2 * site.hooks().prologueSeconds()
                        + record.spec().timing().graceSeconds()
                        + OTHER_NODES_SLACK_SECONDS;
        // The same goes for the copies of inputs, which may each take the walltime. The first node's count against it.
        long copies = record.isFirst() || record.spec().command().staged().isEmpty() ? 0 : seconds;
        return Math.max(1, (seconds + slack + copies) * 1000 - (record.isFirst() ? stagedMillis : 0));
    }

    static String checkpointNote(int signal) {
        return "CHECKPOINTED with signal " + signal;
    }

    /** A null value makes no entry. */
    SupervisorPlan put(String key, @Nullable Object value) {
        return value == null ? this : add(key + "=" + value);
    }

    SupervisorPlan variables(Map<String, String> variables) {
        variables.forEach((name, value) -> put("env", name + "=" + value));
        return this;
    }

    /** With a zero byte, a user's text could add entries of its own, which a supervisor would obey as root. */
    private SupervisorPlan add(String entry) {
        if (entry.indexOf('\0') >= 0) {
            throw Refusal.malformed("a command, path or variable holds a zero byte");
        }
        entries.append(entry).append('\0');
        return this;
    }

    byte[] bytes() {
        return entries.toString().getBytes(UTF_8);
    }
}
