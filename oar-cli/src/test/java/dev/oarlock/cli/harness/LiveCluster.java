package dev.oarlock.cli.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** A server and an agent in processes of their own, started by {@code oar up}. */
public final class LiveCluster implements AutoCloseable {
    /** The hardware of the shared cluster. */
    public static final String NODES = """
            name,cpus,cores,memory_mb,gpus,gpu_model,rack
            node1,2,8,65536,0,,r1
            node2,2,8,65536,0,,r1
            node3,2,8,131072,2,A100,r2
            """;

    private static final Set<LiveCluster> OPEN = ConcurrentHashMap.newKeySet();
    private static LiveCluster shared;

    private final Path directory = Installed.folder("cluster").resolve("state");

    /** Nothing runs until someone calls {@link #up}, or runs {@code oar up} in its shell. */
    public LiveCluster() {
        OPEN.add(this);
    }

    /**
     * One cluster for every test that can share it, since a start takes seconds. Closing a {@link #shell} deletes the
     * jobs that are left; a test that changes nodes, queues or rules must change them back.
     */
    public static synchronized LiveCluster shared() {
        if (shared == null) {
            LiveCluster cluster = new LiveCluster();
            Shell shell = cluster.shell();
            shell.write("nodes.csv", NODES);
            shell.ok("oar up --port 0 --cluster nodes.csv");
            shared = cluster;
        }
        return shared;
    }

    /** Runs {@code oar up} with these further options. With none, it starts what is missing, as it was. */
    public LiveCluster up(String options) {
        shell().ok("oar up --port 0 " + options);
        return this;
    }

    /** Writes the configuration file, which is read at the next start. */
    public LiveCluster configure(String settings) throws IOException {
        Files.writeString(Files.createDirectories(directory).resolve("oar.conf"), settings);
        return this;
    }

    public Path directory() {
        return directory;
    }

    /** A shell in a new, empty folder, whose commands reach this cluster. */
    public Shell shell() {
        return new Shell(directory, Installed.folder("work"), null);
    }

    /** Sends SIGKILL to "server" or "agent", and does not wait. */
    public void kill(String daemon) throws IOException {
        long pid = Long.parseLong(
                Files.readString(directory.resolve(daemon + ".pid")).strip());
        assertThat(ProcessHandle.of(pid).orElseThrow().destroyForcibly()).isTrue();
    }

    @Override
    public void close() {
        if (OPEN.remove(this)) {
            shell().ok("oar down");
        }
    }

    static void closeAll() {
        OPEN.forEach(LiveCluster::close);
    }
}
