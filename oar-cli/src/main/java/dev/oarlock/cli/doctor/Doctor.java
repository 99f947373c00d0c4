package dev.oarlock.cli.doctor;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.oarlock.cli.backend.Installation;
import dev.oarlock.cli.backend.ServerOptions;
import dev.oarlock.wire.doctor.Findings;
import dev.oarlock.wire.relay.RelaySocket;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "doctor",
        description =
                "Check this host, and say how to fix what is wrong. It changes nothing, and fails if a check does.",
        footer = {
            "  oar doctor         your personal cluster, or else the system's",
            "  sudo oar doctor    also what only root can read"
        })
public final class Doctor implements Callable<Integer> {
    private static final String NOT_SYNCHRONISED = "no";

    @Mixin
    private ServerOptions options = new ServerOptions();

    @Override
    public Integer call() throws IOException, InterruptedException {
        options.orElse(Installation.personalDirectory());
        Path directory = options.directory();
        Findings findings = new Findings(System.out);
        findings.ok("directory", directory + (Files.isDirectory(directory) ? "" : ", which does not exist yet"));
        findings.ok("Java", Runtime.version() + " in " + System.getProperty("java.home"));
        findings.check("sockets", () -> sockets(directory, findings));
        clock(findings);
        findings.check("oar.conf", () -> new ServerDoctor(options, findings).examine());
        return findings.status() | agent(directory, findings);
    }

    private static void sockets(Path directory, Findings findings) throws IOException {
        List<String> present = Stream.of(RelaySocket.SERVER, RelaySocket.AGENT)
                .filter(name -> Files.exists(directory.resolve(name)))
                .toList();
        if (present.isEmpty()) {
            findings.warn(
                    "sockets",
                    "neither a server nor an agent runs here, so commands have nobody to ask",
                    "Run \"oar up\" for a personal cluster, or start oarlock-server or oarlock-agent.");
            return;
        }
        ProcessBuilder question = Installation.commandFor(directory, "oar", "queues")
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD);
        question.command().addAll(0, List.of("timeout", "5"));
        if (question.start().onExit().join().exitValue() == 0) {
            findings.ok("sockets", "commands reach the server");
        } else {
            findings.fail(
                    "sockets",
                    "commands get no answer through " + String.join(" or ", present),
                    "Start the daemon again, with \"oar up\" or systemctl. Its log says why it stopped.");
        }
    }

    /** Only systemd can say, and only where it runs. Agents compare their clocks with the server's in any case. */
    private static void clock(Findings findings) throws IOException {
        Process question =
                new ProcessBuilder("sh", "-c", "timedatectl show --value -p NTPSynchronized 2>/dev/null").start();
        String answer = new String(question.getInputStream().readAllBytes(), UTF_8).strip();
        if (answer.equals(NOT_SYNCHRONISED)) {
            findings.warn(
                    "clock",
                    "it is not synchronised",
                    "Run \"timedatectl set-ntp true\". Agents more than 60 s off are refused.");
        } else {
            findings.ok(
                    "clock",
                    Instant.now().truncatedTo(ChronoUnit.SECONDS) + (answer.isEmpty() ? "" : ", synchronised"));
        }
    }

    private static int agent(Path directory, Findings findings) throws IOException, InterruptedException {
        if (!Installation.has("oar-supervisor")) {
            findings.ok("agent", "not installed, so this host runs no jobs");
            return 0;
        }
        ProcessBuilder check = Installation.command("oar", "agent", "--check", "--dir", directory.toString());
        if (Installation.isPersonal(directory)) {
            check.command().add("--personal");
        }
        return check.inheritIO().start().waitFor() == 0 ? 0 : 1;
    }
}
