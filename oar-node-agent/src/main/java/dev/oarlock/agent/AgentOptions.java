package dev.oarlock.agent;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The command line of {@code oar agent}. */
@Command(
        name = "oar agent",
        description = "Run this host's jobs, in the foreground. Jobs go on when the agent stops.",
        footer = {
            "  oar agent --join TOKEN    join a cluster, with a token from 'oar join-token' on its server",
            "  oar agent                 start again, on a host that has joined"
        })
final class AgentOptions {
    @Option(names = "--join", paramLabel = "TOKEN", description = "Join with this token, or with - the one on stdin.")
    @Nullable
    String join;

    @Option(
            names = "--dir",
            paramLabel = "DIR",
            description = "The agent's data (default: OAR_DIR, or /var/lib/oarlock).")
    @Nullable
    Path directory;

    @Option(
            names = "--config",
            paramLabel = "FILE",
            description = "Settings (default: agent.conf in DIR or /etc/oarlock).")
    @Nullable
    Path config;

    @Option(
            names = "--name",
            paramLabel = "NAME",
            description = "The name to join with (default: the short host name).")
    @Nullable
    String name;

    @Option(
            names = "--listen",
            paramLabel = "HOST[:PORT]",
            description = "Where other agents reach this one, for oarsh.")
    @Nullable
    String listen;

    @Option(
            names = "--cgroup",
            paramLabel = "PATH",
            description = "A cgroup delegated for jobs (default: the agent's own), or none.")
    @Nullable
    String cgroup;

    @Option(names = "--tmp", paramLabel = "DIR", description = "Where each job's TMPDIR is made (default: /tmp).")
    @Nullable
    String scratch;

    @Option(names = "--cluster", paramLabel = "FILE", description = "Offer the virtual nodes of this CSV file.")
    @Nullable
    Path cluster;

    @Option(names = "--nodes", paramLabel = "N", description = "Offer this many virtual nodes.")
    @Nullable
    Integer nodes;

    @Option(names = "--cores", paramLabel = "C", description = "The cores of each virtual node.")
    @Nullable
    Integer cores;

    @Option(names = "--gpus", paramLabel = "G", description = "The GPUs of each virtual node.")
    @Nullable
    Integer gpus;

    @Option(names = "--later", description = "With --join: keep the token and exit. The next start joins with it.")
    boolean later;

    @Option(names = "--check", description = "Check this host, as 'oar doctor' does, and run nothing.")
    boolean check;

    @Option(
            names = "--show-gpus",
            description = "Print what nvidia-smi answers to the agent's questions, and run nothing.")
    boolean showGpus;

    @Option(names = "--personal", description = "Serve the cluster of 'oar up' in DIR, which runs root's jobs too.")
    boolean personal;
}
