package dev.oarlock.benchmarks.load;

import dev.oarlock.wire.link.JoinToken;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** The measurements. Each prints its figures, and leaves the cluster full and the queue at its depth. */
final class Steps {
    private static final int PROBES = 300;
    private static final long PROBE_PAUSE_MILLIS = 50;
    private static final long QUIET_SECONDS = 5;
    /** Ends that the server has not answered yet. With more, a slow server would only be buried. */
    private static final int ENDS_UNDER_WAY = 1000;

    private static final int FLOODING_SHELLS = 16;

    private final ServerProcess server;
    private final Fleet fleet;
    private final Users users;
    private final int nodes;
    private final int depth;
    private int probes;

    Steps(ServerProcess server, Fleet fleet, int nodes, int depth) {
        this.server = server;
        this.fleet = fleet;
        this.users = new Users(server.directory());
        this.nodes = nodes;
        this.depth = depth;
    }

    /** Times a piece of work, with the processor time that it costs the server. */
    private final class Watch {
        private final long began = System.nanoTime();
        private final double cpuBefore = server.cpuSeconds();

        double seconds() {
            return (System.nanoTime() - began) / 1e9;
        }

        String cost(long jobs) {
            return String.format(
                    Locale.ROOT,
                    "%.2f ms of the server's CPU each",
                    1000 * (server.cpuSeconds() - cpuBefore) / (double) jobs);
        }
    }

    void join(int agents) throws IOException, InterruptedException {
        Watch watch = new Watch();
        JoinToken token = JoinToken.parse(server.ask("oar", "join-token"));
        fleet.join(server.directory().resolve("agents"), token, agents, nodes);
        awaitNodes();
        say("join", "%d agents with %d nodes in %.1f s", agents, nodes, watch.seconds());
    }

    void fill() throws InterruptedException {
        server.ask("oarqueue", "--disable", "default");
        Watch queueing = new Watch();
        users.submit(depth);
        say("queue", "%d jobs at %.0f a second, %s", depth, depth / queueing.seconds(), queueing.cost(depth));

        Watch filling = new Watch();
        server.ask("oarqueue", "--enable", "default");
        while (fleet.starts() == 0 || System.nanoTime() - fleet.lastStart() < TimeUnit.SECONDS.toNanos(QUIET_SECONDS)) {
            Thread.sleep(100);
        }
        long starts = fleet.starts();
        double seconds = (fleet.lastStart() - filling.began) / 1e9;
        say("fill", "%d starts in %.1f s, %.0f a second, %s", starts, seconds, starts / seconds, filling.cost(starts));
        topUp();
    }

    private void topUp() {
        for (long lack = depth - waiting(); lack > 0; lack = depth - waiting()) {
            users.submit(lack);
        }
    }

    private long waiting() {
        return users.acknowledged() + probes - fleet.starts();
    }

    void latency(String label) throws IOException, InterruptedException {
        double[] answers = new double[PROBES];
        double[] starts = new double[PROBES];
        for (int at = 0; at < PROBES; at++) {
            String name = "probe" + probes++;
            CompletableFuture<Long> launched = fleet.probe(name);
            ProcessBuilder oarsub = server.command(List.of("oarsub", "-n", name, "-l", "core=1,walltime=5m", "true"))
                    .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                    .redirectError(ProcessBuilder.Redirect.INHERIT);
            long began = System.nanoTime();
            if (oarsub.start().waitFor() != 0) {
                throw new IllegalStateException("oarsub failed");
            }
            answers[at] = (System.nanoTime() - began) / 1e6;
            starts[at] = (launched.orTimeout(2, TimeUnit.MINUTES).join() - began) / 1e6;
            Thread.sleep(PROBE_PAUSE_MILLIS);
        }
        say(label, "oarsub answers in %s; a job that fits starts in %s", spread(answers), spread(starts));
    }

    /** Another user submits and lists as fast as they can, and leaves listings unread. */
    void flood() throws IOException, InterruptedException {
        ProcessBuilder flood = server.command(List.of("oarsub"));
        String bin = Path.of(flood.command().get(0)).resolveSibling("").toString();
        String lines = "for i in $(seq 200); do \"$0/oarstat\" -f | sleep 600 & done; for i in $(seq " + FLOODING_SHELLS
                + "); do while :; do \"$0/oarsub\" --hold true; \"$0/oarstat\" -J; done & done; wait";
        Process flooder = flood.command(
                        "setsid",
                        "nice",
                        "setpriv",
                        "--reuid=nobody",
                        "--regid=nogroup",
                        "--clear-groups",
                        "sh",
                        "-c",
                        lines,
                        bin)
                .directory(new File("/"))
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        try {
            if (flooder.waitFor(2, TimeUnit.SECONDS)) {
                throw new IllegalStateException("the flood did not start; it needs root, to be another user");
            }
            latency("flood");
        } finally {
            new ProcessBuilder("kill", "-KILL", "--", "-" + flooder.pid())
                    .start()
                    .waitFor();
        }
    }

    /** Jobs end, others start in their place, and as many are submitted. The slowest of the three is the rate. */
    void sustain(int seconds) throws IOException {
        Watch watch = new Watch();
        long submitted = users.acknowledged();
        long started = fleet.starts();
        long ended = fleet.ends();
        AtomicLong ending = new AtomicLong(ended);
        users.submitWhile(() -> {
            while (ending.get() - fleet.ends() > ENDS_UNDER_WAY && watch.seconds() < seconds) {
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(20));
            }
            ending.incrementAndGet();
            fleet.endOldest();
            return watch.seconds() < seconds;
        });
        double took = watch.seconds();
        long least =
                Math.min(users.acknowledged() - submitted, Math.min(fleet.starts() - started, fleet.ends() - ended));
        say(
                "sustain",
                "%.0f jobs a second for %.0f s, %s; %s",
                least / took,
                took,
                watch.cost(least),
                server.footprint());
    }

    void restart() throws IOException, InterruptedException {
        long began = System.nanoTime();
        server.killAndStart();
        server.awaitAnswer();
        double answering = (System.nanoTime() - began) / 1e9;
        awaitNodes();
        say(
                "restart",
                "answers %.1f s after SIGKILL, and every agent is back after %.1f s",
                answering,
                (System.nanoTime() - began) / 1e9);
    }

    private void awaitNodes() throws InterruptedException {
        while (!server.ask("oarsql", "--csv", "SELECT COUNT(*) FROM node WHERE state = 'Alive'")
                .lines()
                .anyMatch(Integer.toString(nodes)::equals)) {
            Thread.sleep(250);
        }
    }

    private static String spread(double[] millis) {
        Arrays.sort(millis);
        return String.format(
                Locale.ROOT,
                "%.1f ms (99%%: %.1f, most: %.1f)",
                millis[millis.length / 2],
                millis[millis.length * 99 / 100 - 1],
                millis[millis.length - 1]);
    }

    @SuppressWarnings("AnnotateFormatMethod") // The annotation would be one more dependency.
    static void say(String step, String format, Object... values) {
        System.out.printf(Locale.ROOT, "%-8s %s%n", step, String.format(Locale.ROOT, format, values));
    }
}
