package dev.oarlock.agent.run;

import dev.oarlock.agent.data.InputStaging;
import dev.oarlock.core.agent.JobVariables;
import dev.oarlock.core.agent.Peers;
import dev.oarlock.core.agent.RunSpec;
import dev.oarlock.core.agent.SlurmJob;
import dev.oarlock.core.request.Walltime;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Builds the environment variables of a job's processes. The supervisor adds {@code HOME} and {@code SHELL}, from the
 * account, unless they are exported.
 */
final class JobEnvironment {
    private static final String SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin:/usr/local/sbin:/usr/sbin:/sbin";

    private final Map<String, String> variables = new TreeMap<>();

    private final List<String> suggested = new ArrayList<>();

    private JobEnvironment() {}

    static Map<String, String> of(RunRecord record, RunSettings site, List<String> visibleGpus, Path folder) {
        RunSpec spec = record.spec();
        JobEnvironment environment = new JobEnvironment();
        environment.variables.putAll(site.inherited());
        environment.variables.putAll(spec.command().variables());
        environment.identity(spec);
        environment.places(record, site, folder);
        spec.command().staged().forEach(input -> environment.set(InputStaging.pathOf(input, folder), input.variable()));
        environment.set(String.join(",", visibleGpus), "CUDA_VISIBLE_DEVICES", "OAR_JOB_GPUS");
        // By default CUDA numbers the fastest card first, and nvidia-smi and the agent do not.
        environment.set("PCI_BUS_ID", "CUDA_DEVICE_ORDER");
        environment.launchers(record, folder);
        SlurmJob slurm = spec.command().slurm();
        if (slurm != null) {
            environment.variables.putAll(slurm.variables());
            environment.putFirstOnPath(site.commands().resolve("slurm"));
        }
        // Over the owner's session bus, Podman would have systemd move its container out of the job's cgroup.
        environment.suggest("unix:path=/nonexistent", "DBUS_SESSION_BUS_ADDRESS");
        if (spec.command().script() != null) {
            environment.set(folder.resolve(ScriptLauncher.FILE), ScriptLauncher.VARIABLE);
        }
        environment.set(String.join(" ", environment.suggested), JobVariables.LIST);
        return environment.variables;
    }

    /** For the site's hooks, which run as root: nothing that the submitter exported, and no folder of theirs to start in. */
    static Map<String, String> forHooks(RunRecord record, RunSettings site, Path folder) {
        JobEnvironment environment = new JobEnvironment();
        environment.identity(record.spec());
        environment.places(record, site, folder);
        environment.launchers(record, folder);
        environment.variables.keySet().removeIf(name -> !name.startsWith("OAR_") && !name.equals("PATH"));

        return environment.variables;
    }

    /** The folders that start a job's {@code PATH}, as they stand in it. */
    static String commands(RunSpec spec, RunSettings site) {
        return (spec.command().slurm() == null ? "" : site.commands().resolve("slurm") + ":") + site.commands();
    }

    private void set(Object value, String... names) {
        for (String name : names) {
            variables.put(name, value.toString());
        }
    }

    /** Unless the submitter has exported it. */
    private void suggest(Object value, String... names) {
        for (String name : names) {
            if (variables.putIfAbsent(name, value.toString()) == null) {
                suggested.add(name);
            }
        }
    }

    private void identity(RunSpec spec) {
        RunSpec.JobIdentity job = spec.job();
        long walltime = spec.timing().walltimeSeconds();
        set(job.id(), "OAR_JOB_ID", "OAR_JOBID");
        set(job.arrayId(), "OAR_ARRAY_ID", "OAR_ARRAYID");
        set(job.arrayIndex(), "OAR_ARRAY_INDEX", "OAR_ARRAYINDEX");
        set(job.name(), "OAR_JOB_NAME");
        set(job.project(), "OAR_PROJECT_NAME");
        set(String.join(";", job.types()), "OAR_JOB_TYPES");
        set(job.user(), "OAR_USER");
        suggest(job.user(), "USER", "LOGNAME");
        set(job.restarts() + 1, "OAR_JOB_LEG");
        set(Walltime.text(walltime), "OAR_JOB_WALLTIME");
        set(walltime, "OAR_JOB_WALLTIME_SECONDS");
    }

    private void places(RunRecord record, RunSettings site, Path folder) {
        RunSpec.Command command = record.spec().command();
        set(folder.resolve(Spool.NODE_FILE), "OAR_NODEFILE", "OAR_NODE_FILE", "OAR_FILE_NODES", "OAR_RESOURCE_FILE");
        set(folder.resolve(Spool.PROPERTIES_FILE), "OAR_RESOURCE_PROPERTIES_FILE");
        set(command.directory(), "OAR_WORKDIR", "OAR_O_WORKDIR", "OAR_WORKING_DIRECTORY", "PWD");
        set(command.stdout(), "OAR_STDOUT");
        set(command.stderr(), "OAR_STDERR");
        set(record.scratch(), "TMPDIR");
        set(site.directory(), "OAR_DIR");
        putFirstOnPath(site.commands());
    }

    private void putFirstOnPath(Path folder) {
        String commands = folder.toString();
        set(
                Stream.concat(
                                Stream.of(commands),
                                Stream.of(variables
                                                .getOrDefault("PATH", SYSTEM_PATH)
                                                .split(":", -1))
                                        .filter(entry -> !entry.equals(commands)))
                        .collect(Collectors.joining(":")),
                "PATH");
    }

    /** What {@code mpirun} and {@code torchrun} need to reach the other nodes. */
    private void launchers(RunRecord record, Path folder) {
        List<RunSpec.HostShare> hosts = record.spec().hosts();
        String first = hosts.get(0).name();
        set(hosts.size(), "OAR_NODE_COUNT");
        set(record.spec().places().indexOf(record.node()), "OAR_NODE_RANK");
        set(record.node(), "OAR_NODE_NAME");
        set(record.host().gpus().size(), "OAR_GPU_COUNT");
        set(
                record.host().gpus().stream().map(RunSpec.BoundGpu::uuid).collect(Collectors.joining(",")),
                "OAR_GPU_UUIDS");
        // With no peers, all of the job is on this machine.
        suggest(
                record.peers().nodes().stream()
                        .filter(peer -> peer.node().equals(first))
                        .map(Peers.Peer::host)
                        .findFirst()
                        .orElse(record.peers().nodes().isEmpty() ? "127.0.0.1" : first),
                "MASTER_ADDR");
        suggest(JobVariables.portOf(record.spec().job().id()), "MASTER_PORT");
        // torchrun ignores MASTER_PORT, and would take the same port for every job.
        suggest(Objects.requireNonNull(variables.get("MASTER_PORT")), "PET_MASTER_PORT");
        if (record.spec().command().slurm() != null) {
            // Both MPIs then go by Slurm's variables, and start their ranks with srun.
            return;
        }
        suggest("oarsh", "OMPI_MCA_plm_rsh_agent", "PRTE_MCA_plm_ssh_agent", "HYDRA_LAUNCHER_EXEC");
        if (hosts.size() > 1) {
            suggest(
                    folder.resolve(Spool.NODE_FILE),
                    "OMPI_MCA_orte_default_hostfile",
                    "PRTE_MCA_prte_default_hostfile",
                    "HYDRA_HOST_FILE");
        }
    }
}
