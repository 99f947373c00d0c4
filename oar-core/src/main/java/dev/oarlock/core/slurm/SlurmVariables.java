package dev.oarlock.core.slurm;

import dev.oarlock.core.agent.RunSpec;
import dev.oarlock.core.agent.SlurmJob;
import dev.oarlock.core.agent.TaskLayout;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The variables by which Slurm describes a job and its nodes. */
public final class SlurmVariables {
    public static final String CLUSTER = "oarlock";

    private final Map<String, String> variables = new TreeMap<>();

    /** Sets {@code SLURM_NAME} for each name, unless the value is null. */
    public SlurmVariables set(@Nullable Object value, String... names) {
        if (value != null) {
            Stream.of(names).forEach(name -> variables.put("SLURM_" + name, value.toString()));
        }
        return this;
    }

    public Map<String, String> toMap() {
        return variables;
    }

    /** Those that are the same on every node. */
    public static Map<String, String> ofJob(
            RunSpec.JobIdentity job, boolean inArray, String queue, SlurmJob asked, List<RunSpec.HostShare> hosts) {
        TaskLayout layout = asked.layout();
        List<Integer> tasks = layout.fillsNodes() && !layout.countsTasks()
                ? hosts.stream().map(layout::roomOn).toList()
                : layout.spreadOver(hosts);
        SlurmVariables all = new SlurmVariables();
        all.variables.putAll(asked.variables());
        return all.set(job.id(), "JOB_ID", "JOBID")
                .set(job.name(), "JOB_NAME")
                .set(job.user(), "JOB_USER")
                .set(job.project(), "JOB_ACCOUNT")
                .set(queue, "JOB_PARTITION")
                .set(CLUSTER, "CLUSTER_NAME")
                .set(HostList.fold(hosts.stream().map(RunSpec.HostShare::name).toList()), "JOB_NODELIST", "NODELIST")
                .set(hosts.size(), "JOB_NUM_NODES", "NNODES")
                .set(counts(hosts.stream().map(host -> host.cores().size()).toList()), "JOB_CPUS_PER_NODE")
                .set(counts(tasks), "TASKS_PER_NODE")
                .set(
                        layout.countsTasks()
                                ? tasks.stream().mapToInt(Integer::intValue).sum()
                                : null,
                        "NTASKS",
                        "NPROCS")
                .set(layout.tasksPerNode(), "NTASKS_PER_NODE")
                .set(layout.coresPerTask(), "CPUS_PER_TASK")
                .set(layout.gpusPerTask(), "GPUS_PER_TASK")
                .set(inArray ? job.arrayId() : null, "ARRAY_JOB_ID")
                .set(inArray ? job.arrayIndex() : null, "ARRAY_TASK_ID")
                .set(job.restarts() > 0 ? job.restarts() : null, "RESTART_COUNT")
                .toMap();
    }

    /** Those of a batch script, on the job's first host. */
    public static Map<String, String> ofScript(RunSpec.HostShare host) {
        return ofNode(host, 0, host.gpus(), "JOB_GPUS")
                .set(0, "PROCID", "LOCALID", "GTIDS")
                .toMap();
    }

    /** For the node at this place in a job or a step, which uses these of its GPUs. */
    public static SlurmVariables ofNode(
            RunSpec.HostShare host, int place, List<RunSpec.BoundGpu> gpus, String nameOfGpus) {
        SlurmVariables node =
                new SlurmVariables().set(place, "NODEID").set(host.cores().size(), "CPUS_ON_NODE");
        node.variables.put("SLURMD_NODENAME", host.name());
        return gpus.isEmpty()
                ? node
                : node.set(gpus.size(), "GPUS_ON_NODE")
                        .set(
                                gpus.stream()
                                        .map(gpu -> Integer.toString(gpu.index()))
                                        .collect(Collectors.joining(",")),
                                nameOfGpus);
    }

    /** A number for each node, such as {@code 8(x2),4}. */
    public static String counts(List<Integer> numbers) {
        StringJoiner text = new StringJoiner(",");
        for (int at = 0, end = 1; at < numbers.size(); end++) {
            if (end == numbers.size() || !numbers.get(end).equals(numbers.get(at))) {
                text.add(numbers.get(at) + (end - at > 1 ? "(x" + (end - at) + ")" : ""));
                at = end;
            }
        }
        return text.toString();
    }
}
