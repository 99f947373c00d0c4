package dev.oarlock.cli.personal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.oarlock.cli.backend.Installation;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.wire.relay.Failure;
import dev.oarlock.wire.relay.RelaySocket;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** A server and an agent in the background. While this is open, no other {@code oar up} or {@code oar down} acts on them. */
final class PersonalCluster implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofMinutes(5);

    private final Path directory;
    private final FileChannel lock;
    private final Daemon server;
    private final Daemon agent;

    PersonalCluster(Path path) throws IOException {
        Installation.createDirectory(path);
        directory = path.toRealPath();
        lock = FileChannel.open(directory.resolve("up.lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        lock.lock();
        server = new Daemon("server", directory);
        agent = new Daemon("agent", directory);
    }

    SavedOptions setup() throws IOException {
        return SavedOptions.load(directory).orElse(SavedOptions.USUAL);
    }

    /** Starts what is missing, and returns once jobs can run. The result says what the cluster has. */
    String up(SavedOptions wanted) throws IOException, InterruptedException {
        SavedOptions before = setup();
        boolean sameNodes = wanted.nodes().equals(before.nodes());
        boolean samePort = wanted.port().equals(before.port()) || wanted.port().equals("0");
        boolean sameServer = wanted.database().equals(before.database()) && samePort;
        if ((!sameServer && server.isRunning()) || (!sameNodes && agent.isRunning())) {
            throw Refusal.wrongState("the cluster in " + directory + " is running with "
                    + (sameNodes ? "another database or port" : "other nodes")
                    + ". Stop it first with \"oar down\", or start a second one with --dir");
        }
        boolean wasDown = !server.hasPidFile() && !agent.hasPidFile() && !hasSocket();
        try {
            String summary =
                    ask(wanted, true, sameNodes ? List.of("await-nodes") : List.of("await-nodes", "--retire-others"));
            wanted.save(directory);
            return summary;
        } catch (Refusal failure) {
            stopWhatWasStarted();
            if (wasDown) {
                removeSockets();
            }
            throw failure;
        }
    }

    boolean startedAny() {
        return server.isOurs() || agent.isOurs();
    }

    /** Whether there was anything to stop. */
    boolean down() throws IOException, InterruptedException {
        if (!server.hasPidFile() && !agent.hasPidFile()) {
            return false;
        }
        try {
            // Jobs outlive both daemons, so one that has died is started again to end them. The agent stays away until
            // the server knows not to start waiting jobs.
            if (!server.isRunning() || !agent.isRunning()) {
                agent.stop();
                ask(setup(), false, List.of("end-jobs", "--later"));
            }
            ask(setup(), true, List.of("end-jobs"));
        } catch (Refusal failure) {
            System.err.println("oar: any running jobs are left to reach their walltime, since " + failure.getMessage());
        }
        // In this order the server never sees its nodes fall silent.
        server.stop();
        agent.stop();
        removeSockets();
        return true;
    }

    /** Runs one of the server's hidden commands, and keeps the daemons up until it has answered. */
    private String ask(SavedOptions setup, boolean withAgent, List<String> arguments)
            throws IOException, InterruptedException {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        Process question = null;
        try {
            while (System.nanoTime() < deadline) {
                // At every turn, because a daemon that was killed a moment ago still looks alive at the first.
                startWhatIsMissing(setup, withAgent);
                if (question == null && Files.exists(directory.resolve(RelaySocket.SERVER))) {
                    question = relay(arguments);
                }
                if (question == null) {
                    Thread.sleep(10);
                } else if (question.waitFor(50, TimeUnit.MILLISECONDS)) {
                    if (question.exitValue() == 0) {
                        return new String(question.getInputStream().readAllBytes(), UTF_8).strip();
                    }
                    if (question.exitValue() != Failure.UNREACHABLE) {
                        throw Refusal.wrongState(
                                new String(question.getErrorStream().readAllBytes(), UTF_8).strip());
                    }
                    question = null;
                }
            }
        } finally {
            if (question != null) {
                question.destroy();
            }
        }
        throw Refusal.wrongState("the cluster gave no answer in " + PATIENCE.toMinutes()
                + " minutes; see server.log and agent.log in " + directory);
    }

    private void startWhatIsMissing(SavedOptions setup, boolean withAgent) throws IOException {
        if (server.needsStart()) {
            List<String> port = setup.port().isEmpty() ? List.of() : List.of("--port", setup.port());
            // Arguments are public, and the URL may hold a password.
            server.start(port, Map.of("OAR_DB", setup.database()));
        }
        if (withAgent && agent.needsStart()) {
            Path file = directory.resolve("virtual-nodes.csv");
            if (setup.isVirtual()) {
                Files.writeString(file, setup.nodes());
            }
            agent.start(setup.isVirtual() ? List.of("--cluster", file.toString()) : List.of(), Map.of());
        }
    }

    private void stopWhatWasStarted() throws IOException, InterruptedException {
        for (Daemon daemon : List.of(server, agent)) {
            if (daemon.isOurs()) {
                daemon.stop();
            }
        }
    }

    private Process relay(List<String> arguments) throws IOException {
        ProcessBuilder relay = Installation.commandFor(directory, "oar");
        relay.command().addAll(arguments);

        return relay.start();
    }

    private boolean hasSocket() {
        return Files.exists(directory.resolve(RelaySocket.SERVER))
                || Files.exists(directory.resolve(RelaySocket.AGENT));
    }

    /** A socket that nobody answers would make commands wait for a restart. */
    private void removeSockets() throws IOException {
        Files.deleteIfExists(directory.resolve(RelaySocket.SERVER));
        Files.deleteIfExists(directory.resolve(RelaySocket.AGENT));
    }

    @Override
    public void close() throws IOException {
        lock.close();
    }
}
