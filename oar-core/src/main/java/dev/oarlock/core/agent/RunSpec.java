package dev.oarlock.core.agent;

import dev.oarlock.core.data.Input;
import dev.oarlock.core.job.SignalTarget;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Everything that a node needs to run a job, all of it decided by the server.
 *
 * @param decidedAt epoch seconds of the decision to start. A node that has booted since then refuses a repeated launch,
 *     because it may have started the run already
 * @param hosts the command runs on the first, unless there is a front
 * @param front for a deploy or cosystem job, the node where it runs while its hosts are left alone; otherwise empty
 */
@RecordBuilder
public record RunSpec(
        UUID run,
        long decidedAt,
        JobIdentity job,
        Command command,
        TimeLimits timing,
        List<HostShare> hosts,
        String front)
        implements RunSpecBuilder.With {
    public RunSpec {
        hosts = List.copyOf(hosts);
        if (hosts.isEmpty()) {
            throw new IllegalArgumentException("run " + run + " has no host");
        }
    }

    /** The name of a run that is no job, but the program of a job's {@code --notify}. A job's run ends in its id. */
    public static UUID noticeRun(long nonce) {
        return new UUID(0, nonce | Long.MIN_VALUE);
    }

    public static boolean isNotice(UUID run) {
        return run.getMostSignificantBits() == 0 && run.getLeastSignificantBits() < 0;
    }

    public boolean isNotice() {
        return isNotice(run);
    }

    /** The nodes whose agents have the run. The command runs on the first. */
    public List<String> places() {
        return front.isEmpty() ? hosts.stream().map(HostShare::name).toList() : List.of(front);
    }

    /** Of its front the job has no part. */
    public HostShare host(String name) {
        if (name.equals(front)) {
            return new HostShare(name, List.of(), List.of(), 0, Map.of());
        }
        for (HostShare host : hosts) {
            if (host.name().equals(name)) {
                return host;
            }
        }
        throw new IllegalArgumentException(name + " is not a host of job " + job.id());
    }

    /** Who the job is. The name is empty when it has none, and the restarts count its earlier legs. */
    public record JobIdentity(
            long id,
            long arrayId,
            int arrayIndex,
            String user,
            String name,
            String project,
            List<String> types,
            int restarts) {
        public JobIdentity {
            types = List.copyOf(types);
        }
    }

    /**
     * What to run.
     *
     * @param line for the user's shell; null to hold the nodes and run nothing, until a stop or the walltime
     * @param interactive whether the run awaits its owner's terminal, and ends with it
     * @param stdout already expanded; a relative path starts from the directory
     * @param variables exported by the submitter. The job's own variables win over them
     * @param inputs null for none
     * @param script runs in the place of the line's first word
     * @param slurm null unless it came through Slurm's commands. Its variables are all that the job's script gets of Slurm's
     */
    @RecordBuilder
    public record Command(
            @Nullable String line,
            boolean interactive,
            String directory,
            String stdout,
            String stderr,
            Map<String, String> variables,
            @Nullable List<Input> inputs,
            @Nullable KeptScript script,
            @Nullable Integer umask,
            @Nullable SlurmJob slurm)
            implements RunSpecCommandBuilder.With {
        public Command {
            variables = Collections.unmodifiableMap(new TreeMap<>(variables));
            inputs = inputs == null || inputs.isEmpty() ? null : List.copyOf(inputs);
        }

        public Command(
                @Nullable String line,
                boolean interactive,
                String directory,
                String stdout,
                String stderr,
                Map<String, String> variables) {
            this(line, interactive, directory, stdout, stderr, variables, null, null, null, null);
        }

        /** What is to be on each node before the command starts. */
        public List<Input> staged() {
            return inputs == null ? List.of() : inputs;
        }
    }

    /**
     * The clock, which the node starts with the command and stops during a suspension.
     *
     * @param checkpointSeconds how long before the walltime the checkpoint signal is sent; 0 for never
     */
    public record TimeLimits(
            long walltimeSeconds,
            int graceSeconds,
            long checkpointSeconds,
            int checkpointSignal,
            @Nullable SignalTarget checkpointTarget) {
        public TimeLimits(long walltimeSeconds, int graceSeconds, long checkpointSeconds, int checkpointSignal) {
            this(walltimeSeconds, graceSeconds, checkpointSeconds, checkpointSignal, null);
        }
    }

    /**
     * The job's part of one host.
     *
     * @param memoryMb 0 for no limit
     * @param properties the host's, for the properties file, which adds the levels and their aliases by itself
     */
    public record HostShare(
            String name, List<BoundCore> cores, List<BoundGpu> gpus, long memoryMb, Map<String, String> properties) {
        public HostShare {
            cores = List.copyOf(cores);
            gpus = List.copyOf(gpus);
            properties = Collections.unmodifiableMap(new TreeMap<>(properties));
        }
    }

    /**
     * One core.
     *
     * @param number its place on the host, from 0
     * @param resourceId OAR's {@code core} and {@code resource_id}, unique in the cluster
     * @param cpuId OAR's {@code cpu}, unique in the cluster
     */
    public record BoundCore(int number, long resourceId, long cpuId) {}

    /** One GPU, or a share of it: a whole one has 1000 thousandths. */
    public record BoundGpu(int index, String uuid, int thousandths) {}

    public RunSpec withPayload(Map<String, String> variables, @Nullable KeptScript script) {
        return withCommand(command.withVariables(variables).withScript(script));
    }
}
