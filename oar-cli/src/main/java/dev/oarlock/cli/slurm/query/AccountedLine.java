package dev.oarlock.cli.slurm.query;

import dev.oarlock.cli.slurm.SlurmTimes;
import dev.oarlock.core.slurm.HostList;
import dev.oarlock.core.slurm.SlurmVariables;
import dev.oarlock.core.text.Absence;
import dev.oarlock.server.results.JobStep;
import dev.oarlock.server.usage.JobConsumption;
import dev.oarlock.server.view.JobView;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One line of sacct: a job, its batch script, or one of its steps.
 *
 * @param suffix after the job's id: empty, or such as ".batch"
 * @param step null for the job and its script
 */
record AccountedLine(JobLine line, String suffix, @Nullable JobStep step, UserIds users) {
    static final List<Field<AccountedLine>> FIELDS = List.of(
            field("JobID", row -> row.line.id() + row.suffix),
            field("JobIDRaw", row -> row.job().id() + row.suffix),
            field(
                    "JobName",
                    row -> row.step != null ? row.step.name() : row.suffix.isEmpty() ? row.line.name() : "batch"),
            ofJob("Partition", line -> line.job().queue()),
            field("Account", row -> row.job().project()),
            ofJob("User", line -> line.job().user()),
            field("UID", row -> row.suffix.isEmpty() ? row.users.of(row.job().user()) : ""),
            field("Cluster", row -> SlurmVariables.CLUSTER),
            ofJob("QOS", line -> "normal"),
            field("State", AccountedLine::state),
            field("ExitCode", AccountedLine::exitCode),
            ofJob("Reason", JobLine::reason),
            ofJob("Comment", line -> line.comment("")),
            ofJob("SystemComment", JobLine::why),
            field("AllocCPUS", AccountedLine::cores),
            field("NCPUS", AccountedLine::cores),
            field("ReqCPUS", AccountedLine::cores),
            field("NNodes", AccountedLine::nodes),
            field("AllocNodes", AccountedLine::nodes),
            field("NTasks", row -> row.step != null ? row.step.tasks() : row.suffix.isEmpty() ? "" : 1),
            field("NodeList", row -> row.job().hasStarted() ? HostList.fold(row.hosts()) : "None assigned"),
            ofJob("ReqMem", JobLine::memory),
            ofJob("ReqTRES", JobLine::resources),
            ofJob("AllocTRES", line -> line.job().hasStarted() ? line.resources() : ""),
            field(
                    "Submit",
                    row -> row.line.stamp(
                            row.step != null ? row.step.startedAt() : row.job().submitTime(), "")),
            field("Start", row -> row.line.stamp(row.start(), "Unknown")),
            field("End", row -> row.line.stamp(row.stop(), "Unknown")),
            field("Elapsed", row -> SlurmTimes.clock(row.elapsed())),
            field("ElapsedRaw", AccountedLine::elapsed),
            field("CPUTime", row -> SlurmTimes.clock(row.elapsed() * row.cores())),
            field("CPUTimeRAW", row -> row.elapsed() * row.cores()),
            field(
                    "TotalCPU",
                    row -> row.measured()
                            .map(used -> SlurmTimes.clock(Math.round(used.cpuSeconds())))
                            .orElse("")),
            field(
                    "MaxRSS",
                    row -> row.measured()
                            .map(JobConsumption::peakMemoryMb)
                            .map(peak -> peak * 1024 + "K")
                            .orElse("")),
            ofJob("Timelimit", line -> SlurmTimes.clock(line.job().walltime())),
            ofJob("TimelimitRaw", line -> line.job().walltime() / 60),
            ofJob("Restarts", line -> line.job().restarts()),
            ofJob("WorkDir", line -> line.job().directory()));

    private static Field<AccountedLine> field(String name, Function<AccountedLine, ?> value) {
        return new Field<>(' ', name, name, value);
    }

    /** It is blank for a step. */
    private static Field<AccountedLine> ofJob(String name, Function<JobLine, ?> value) {
        return field(name, row -> row.suffix.isEmpty() ? value.apply(row.line) : "");
    }

    /** The job's own line, and then those of its present leg. */
    static Stream<AccountedLine> withSteps(JobLine line, List<JobStep> steps, UserIds users) {
        JobView job = line.job();
        return Stream.of(
                        Stream.of(new AccountedLine(line, "", null, users)),
                        Stream.of(new AccountedLine(line, ".batch", null, users))
                                .filter(script -> job.hasStarted() && job.runsCommand()),
                        steps.stream()
                                .filter(step -> step.leg() == job.restarts())
                                .map(step -> new AccountedLine(line, "." + step.step(), step, users)))
                .flatMap(Function.identity());
    }

    private JobView job() {
        return line.job();
    }

    private List<String> hosts() {
        return step != null
                ? step.hosts()
                : job().hostNames().stream()
                        .limit(suffix.isEmpty() ? Long.MAX_VALUE : 1)
                        .toList();
    }

    private int nodes() {
        return suffix.isEmpty() ? line.nodes() : hosts().size();
    }

    private long cores() {
        Set<String> own = Set.copyOf(hosts());
        return suffix.isEmpty()
                ? line.cores()
                : job().hosts().stream()
                        .filter(host -> own.contains(host.name()))
                        .mapToLong(host -> host.cores().size())
                        .sum();
    }

    /** Only the job as a whole is measured. */
    private Optional<JobConsumption> measured() {
        return step == null ? job().consumption() : Optional.empty();
    }

    private @Nullable Long start() {
        return step != null ? (Long) step.startedAt() : job().startTime();
    }

    private @Nullable Long stop() {
        return step != null && step.stoppedAt() != null ? step.stoppedAt() : job().stopTime();
    }

    private long elapsed() {
        Long start = start();
        return start == null ? 0 : Math.max(0, Objects.requireNonNullElse(stop(), line.now()) - start);
    }

    private String state() {
        SlurmState ofJob = SlurmState.accounted(job());
        Integer status = step == null ? null : step.exitStatus();
        if (status != null) {
            return (status == 0 ? SlurmState.COMPLETED : status > 128 ? SlurmState.CANCELLED : SlurmState.FAILED)
                    .name();
        }
        if (suffix.isEmpty()) {
            return ofJob
                    + job().deleter()
                            .filter(who -> ofJob == SlurmState.CANCELLED)
                            .map(who -> " by " + users.of(who))
                            .orElse("");
        }
        boolean cutShort = job().state().isEnded() && (step != null || job().waitStatus() == null);
        return (cutShort ? SlurmState.CANCELLED : ofJob).name();
    }

    private String exitCode() {
        int status = step == null ? 0 : Absence.orZero(step.exitStatus());
        return step == null ? line.exitCode() : status > 128 ? "0:" + (status - 128) : status + ":0";
    }
}
