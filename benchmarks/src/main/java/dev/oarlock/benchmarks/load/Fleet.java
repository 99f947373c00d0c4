package dev.oarlock.benchmarks.load;

import dev.oarlock.agent.uplink.Membership;
import dev.oarlock.core.cluster.ClusterFile;
import dev.oarlock.core.cluster.Hardware;
import dev.oarlock.wire.link.JoinToken;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;

/** Agents that have each joined with a credential of their own, and a count of what they have been told. */
final class Fleet implements AutoCloseable {
    static final int CORES = 64;
    static final int GPUS = 8;

    private final List<PretendAgent> agents = new ArrayList<>();
    private final Queue<Runnable> running = new ConcurrentLinkedQueue<>();
    private final Map<String, CompletableFuture<Long>> probes = new ConcurrentHashMap<>();
    private final AtomicLong starts = new AtomicLong();
    private final AtomicLong ends = new AtomicLong();
    private final Semaphore joining = new Semaphore(4);
    private volatile long lastStart;

    void join(Path folder, JoinToken token, int count, int nodes) throws IOException {
        List<Hardware> hardware = ClusterFile.uniform(nodes, CORES, GPUS);
        for (int at = 0; at < count; at++) {
            String name = "agent" + at;
            Membership membership = Membership.join(Files.createDirectories(folder.resolve(name)), name, token);
            agents.add(
                    new PretendAgent(membership, hardware.subList(at * nodes / count, (at + 1) * nodes / count), this));
        }
        // Hosts are installed a few at a time. It is coming back after a restart that they all do at once.
        for (PretendAgent agent : agents) {
            joining.acquireUninterruptibly();
            agent.start(joining::release);
        }
    }

    /** When the job of this name is launched, by {@link System#nanoTime}. It then ends at once. */
    CompletableFuture<Long> probe(String name) {
        return probes.computeIfAbsent(name, unseen -> new CompletableFuture<>());
    }

    void started(String name, Runnable end) {
        lastStart = System.nanoTime();
        starts.incrementAndGet();
        CompletableFuture<Long> probe = probes.remove(name);
        if (probe == null) {
            running.add(end);
        } else {
            probe.complete(lastStart);
            end.run();
        }
    }

    /** Ends the job that has run the longest, if any runs. */
    void endOldest() {
        Runnable end = running.poll();
        if (end != null) {
            end.run();
        }
    }

    /** The server has committed an end. */
    void ended() {
        ends.incrementAndGet();
    }

    long starts() {
        return starts.get();
    }

    long lastStart() {
        return lastStart;
    }

    long ends() {
        return ends.get();
    }

    @Override
    public void close() {
        agents.forEach(PretendAgent::close);
    }
}
