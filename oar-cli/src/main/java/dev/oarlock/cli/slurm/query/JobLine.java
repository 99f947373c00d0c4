package dev.oarlock.cli.slurm.query;

import dev.oarlock.cli.slurm.SlurmIds;
import dev.oarlock.cli.slurm.SlurmTimes;
import dev.oarlock.cli.slurm.SlurmWording;
import dev.oarlock.core.agent.SlurmJob;
import dev.oarlock.core.agent.TaskLayout;
import dev.oarlock.core.cluster.Amounts;
import dev.oarlock.core.plan.result.Reason;
import dev.oarlock.core.request.Group;
import dev.oarlock.core.request.Level;
import dev.oarlock.core.request.Memory;
import dev.oarlock.core.slurm.HostList;
import dev.oarlock.core.text.Absence;
import dev.oarlock.server.view.GpuCounts;
import dev.oarlock.server.view.JobView;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One line of a listing, in Slurm's terms: a job, or the waiting tasks of an array.
 *
 * @param job the first of them
 * @param indices of the tasks, if they are folded into this line
 */
record JobLine(JobView job, @Nullable String indices, ZoneId zone, long now) {
    /** The list is by id, and so is the result. */
    static List<JobLine> of(List<JobView> jobs, boolean fold, ZoneId zone, long now) {
        Map<List<Object>, List<JobView>> groups = new LinkedHashMap<>();
        for (JobView job : jobs) {
            boolean folds = fold && job.isInArray() && SlurmState.of(job) == SlurmState.PENDING && job.restarts() == 0;
            groups.computeIfAbsent(
                            folds ? List.of(job.arrayId(), job.state(), job.queue()) : List.of(job.id()),
                            key -> new ArrayList<>())
                    .add(job);
        }
        return groups.values().stream()
                .map(group -> new JobLine(group.get(0), group.size() == 1 ? null : indicesOf(group), zone, now))
                .toList();
    }

    private static String indicesOf(List<JobView> tasks) {
        Integer cap = tasks.get(0).arrayCap();
        return HostList.ranges(tasks.stream()
                        .map(JobView::arrayIndex)
                        .sorted()
                        .map(String::valueOf)
                        .toList())
                + (cap == null ? "" : "%" + cap);
    }

    String id() {
        return indices == null ? SlurmIds.of(job) : job.arrayId() + "_[" + indices + "]";
    }

    String index() {
        return indices != null ? indices : job.isInArray() ? Integer.toString(job.arrayIndex()) : "N/A";
    }

    SlurmState state() {
        return SlurmState.of(job);
    }

    String name() {
        return nameOf(job);
    }

    /** A job from oarsub may have none, and a blank would shift the columns. */
    static String nameOf(JobView job) {
        String name = job.name();
        return name != null
                ? name
                : job.program().isEmpty()
                        ? job.runsCommand() ? "job" : "interactive"
                        : job.program().replaceFirst(".*/(?=.)", "");
    }

    String comment(String ifNone) {
        return Optional.ofNullable(job.slurm()).map(SlurmJob::comment).orElse(ifNone);
    }

    String hosts() {
        return HostList.fold(job.hostNames());
    }

    String firstHost(String ifNone) {
        return job.hostNames().stream().findFirst().orElse(ifNone);
    }

    private Stream<Group> groups() {
        return job.alternatives().get(0).groups().stream();
    }

    int nodes() {
        return job.hasStarted()
                ? job.hosts().size()
                : Math.max(
                        1,
                        groups().flatMap(group -> group.level(Level.HOST).stream())
                                .mapToInt(level -> level.count().amount())
                                .sum());
    }

    long cores() {
        return Math.max(1, job.amounts().cores());
    }

    int tasks() {
        TaskLayout layout =
                Objects.requireNonNullElse(job.slurm(), SlurmJob.PLAIN).layout();
        return layout.tasks() != null ? layout.tasks() : nodes() * Objects.requireNonNullElse(layout.tasksPerNode(), 1);
    }

    /** On each node, or "0" if it has asked for no amount. */
    String memory() {
        return groups().map(Group::memoryMbPerHost)
                .filter(amount -> amount > 0)
                .findFirst()
                .map(Memory::text)
                .orElse("0");
    }

    String gpusPerNode() {
        long gpus = job.amounts().gpuThousandths();
        return gpus == 0 ? "N/A" : "gres:gpu:" + GpuCounts.of(gpus / nodes());
    }

    String resources() {
        Amounts amounts = job.amounts();
        return "cpu=" + cores() + (amounts.memoryMb() == 0 ? "" : ",mem=" + Memory.text(amounts.memoryMb())) + ",node="
                + nodes()
                + (amounts.gpuThousandths() == 0 ? "" : ",gres/gpu=" + GpuCounts.of(amounts.gpuThousandths()));
    }

    long used() {
        return job.duration(now);
    }

    /** When it started, or is expected to. */
    @Nullable
    Long start() {
        return job.hasStarted() ? job.startTime() : job.scheduledStart();
    }

    /** When it ended, or must. */
    @Nullable
    Long end() {
        Long start = start();
        return job.hasStarted()
                ? (Long) job.endTime()
                : start == null ? job.stopTime() : (Long) (start + job.walltime());
    }

    String stamp(@Nullable Long time, String ifUnknown) {
        return SlurmTimes.stamp(time, zone, ifUnknown);
    }

    /** The status and the signal. */
    String exitCode() {
        int waitStatus = Absence.orZero(job.waitStatus());
        return (waitStatus == 0 && state() == SlurmState.FAILED ? 1 : waitStatus >> 8) + ":" + (waitStatus & 0x7f);
    }

    String dependencies() {
        String text = job.conditions().stream()
                .map(on -> switch (on.milestone()) {
                            case START -> "after:";
                            case END -> "afterany:";
                            case SUCCESS -> "afterok:";
                            case FAILURE -> "afternotok:";
                        }
                        + on.parent()
                        + (on.wholeArray() ? "_*" : ""))
                .collect(Collectors.joining(","));
        return text.isEmpty() || state() != SlurmState.PENDING ? "(null)" : text;
    }

    String reason() {
        if (state() == SlurmState.PENDING) {
            return job.waitReason().map(reason -> word(reason.kind())).orElse("None");
        }
        return job.outcome()
                .map(end -> switch (end.kind()) {
                    case FAILURE -> job.waitStatus() == null ? "JobLaunchFailure" : "NonZeroExitCode";
                    case DEPENDENCY -> "DependencyNeverSatisfied";
                    case WALLTIME -> "TimeLimit";
                    case EXPIRY -> "DeadLine";
                    case OUT_OF_MEMORY -> "OutOfMemory";
                    case NODE_FAILURE -> "NodeDown";
                    case SUCCESS, CANCELLATION, PREEMPTION -> "None";
                })
                .orElse("None");
    }

    private static String word(Reason.Kind kind) {
        return switch (kind) {
            case STARTING, REFUSED -> "None";
            case HELD -> "JobHeldUser";
            case QUEUE_DISABLED -> "PartitionDown";
            case DEPENDENCY -> "Dependency";
            case POSTPONED, RESERVED -> "BeginTime";
            case DEADLINE -> "DeadLine";
            case ARRAY_CAP -> "JobArrayTaskLimit";
            case BUDGET -> "AssocGrpGRESMinutes";
            case QUOTA -> "AssociationResourceLimit";
            case RESOURCES, CONTAINER, PREEMPTING, WAKING -> "Resources";
            case PRIORITY, DATA -> "Priority";
            case RESERVATION -> "Reservation";
            case MAINTENANCE, NODES_DOWN -> "ReqNodeNotAvail";
            case IMPOSSIBLE -> "PartitionNodeLimit";
        };
    }

    /** The same in a few plain words, or how it ended. */
    String why() {
        return SlurmWording.of(Absence.orEmpty(job.reason()));
    }

    /** Absolute. */
    String file(String name) {
        return name.startsWith("/") ? name : job.directory() + "/" + name;
    }
}
