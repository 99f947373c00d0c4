package dev.oarlock.cli.slurm.query;

import dev.oarlock.cli.slurm.SlurmTimes;
import dev.oarlock.cli.slurm.SlurmWording;
import dev.oarlock.core.agent.SlurmJob;
import dev.oarlock.core.agent.TaskLayout;
import dev.oarlock.core.cluster.Pool;
import dev.oarlock.core.plan.explain.Explanation;
import dev.oarlock.core.slurm.HostList;
import dev.oarlock.core.slurm.SlurmVariables;
import dev.oarlock.server.config.Settings;
import dev.oarlock.server.service.SchedulerService;
import dev.oarlock.server.view.JobView;
import dev.oarlock.server.view.NodeView;
import dev.oarlock.server.view.QueueView;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** What {@code scontrol show} prints: for each thing, lines of {@code Key=Value} words. */
record Descriptions(SchedulerService service, ZoneId zone, UserIds users) {
    /** The full explanation costs a plan, so it is only for a job that is asked for by itself. */
    List<String> job(JobLine line, boolean explained) {
        JobView job = line.job();
        TaskLayout layout =
                Objects.requireNonNullElse(job.slurm(), SlurmJob.PLAIN).layout();
        List<String> lines = new ArrayList<>(List.of(
                "JobId=" + job.id()
                        + (job.isInArray() ? " ArrayJobId=" + job.arrayId() + " ArrayTaskId=" + line.index() : "")
                        + " JobName=" + line.name(),
                "UserId=" + job.user() + "(" + users.of(job.user()) + ") Account=" + job.project() + " Partition="
                        + job.queue(),
                "JobState=" + line.state() + " Reason=" + line.reason() + " Dependency=" + line.dependencies(),
                "Requeue=" + (job.types().requeue() ? 1 : 0) + " Restarts=" + job.restarts() + " BatchFlag="
                        + (job.runsCommand() ? 1 : 0) + " ExitCode=" + line.exitCode(),
                "RunTime=" + SlurmTimes.clock(line.used()) + " TimeLimit=" + SlurmTimes.clock(job.walltime()),
                "SubmitTime=" + line.stamp(job.submitTime(), "") + " EligibleTime="
                        + line.stamp(
                                Math.max(
                                        job.submitTime(), job.types().postpone().orElse(0)),
                                ""),
                "StartTime=" + line.stamp(line.start(), "Unknown") + " EndTime=" + line.stamp(line.end(), "Unknown"),
                "NodeList="
                        + (job.hasStarted()
                                ? line.hosts()
                                : "(null)"
                                        + (line.start() == null
                                                ? ""
                                                : " SchedNodeList=" + HostList.fold(job.plannedHosts())))));
        job.hostNames().stream().findFirst().ifPresent(host -> lines.add("BatchHost=" + host));
        lines.addAll(List.of(
                "NumNodes=" + line.nodes() + " NumCPUs=" + line.cores() + " NumTasks=" + line.tasks() + " CPUs/Task="
                        + Objects.requireNonNullElse(layout.coresPerTask(), 1),
                "TRES=" + line.resources() + " MinMemoryNode=" + line.memory(),
                "Command=" + job.program(),
                "WorkDir=" + job.directory()));
        if (job.runsCommand()) {
            lines.addAll(List.of(
                    "StdErr=" + line.file(job.stderr()), "StdIn=/dev/null", "StdOut=" + line.file(job.stdout())));
        }
        if (!line.comment("").isEmpty()) {
            lines.add("Comment=" + line.comment(""));
        }
        String why = (explained ? service.jobs().explain(job.id()) : Optional.<Explanation>empty())
                .map(plan -> SlurmWording.of(plan.text(zone, line.now())))
                .orElse(line.why());
        lines.addAll((why.isEmpty() ? "" : "SystemComment=" + why.replace("\n", "\n  "))
                .lines()
                .toList());
        return lines;
    }

    List<String> queue(QueueView queue) {
        List<NodeView> nodes = service.cluster().nodes();
        return List.of(
                "PartitionName=" + queue.name(),
                "Default=" + (queue.name().equals(Sinfo.DEFAULT_QUEUE) ? "YES" : "NO") + " MaxTime="
                        + Optional.ofNullable(queue.maxWalltime())
                                .map(SlurmTimes::clock)
                                .orElse("UNLIMITED"),
                "Nodes=" + HostList.fold(nodes.stream().map(NodeView::name).toList()),
                "PriorityTier=" + queue.priority() + " State=" + (queue.enabled() ? "UP" : "DOWN") + " TotalCPUs="
                        + nodes.stream().mapToInt(NodeView::cores).sum() + " TotalNodes=" + nodes.size());
    }

    static List<String> node(SlurmNode shown) {
        NodeView node = shown.node();
        return List.of(
                "NodeName=" + node.name() + " NodeAddr=" + node.name() + " NodeHostName=" + node.name(),
                "CPUAlloc=" + shown.held() + " CPUTot=" + node.cores() + " Sockets="
                        + node.hardware().coresPerSocket().size(),
                "RealMemory=" + node.hardware().memoryMb() + " AllocMem=" + node.held(Pool.Kind.MEMORY),
                "AvailableFeatures=" + shown.features(),
                "Gres=" + shown.gpus(false) + " GresUsed=" + shown.gpus(true),
                "State=" + shown.use() + " Reason=" + shown.reason());
    }

    Stream<String> configuration() {
        Settings settings = service.settings();
        return Stream.of(
                        Map.entry("ClusterName", SlurmVariables.CLUSTER),
                        Map.entry("JobRequeue", "1"),
                        Map.entry("KillWait", settings.jobs().killGrace() + " sec"),
                        Map.entry("MaxArraySize", settings.limits().arraySize()),
                        Map.entry("MinJobAge", Squeue.MIN_JOB_AGE + " sec"),
                        Map.entry("MpiDefault", "none"))
                .map(setting -> "%-23s = %s\n".formatted(setting.getKey(), setting.getValue()));
    }
}
