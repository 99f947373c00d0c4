package dev.oarlock.cli.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.time.Duration;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A line that runs on a real pseudo-terminal, of 24 rows and 80 columns, under a shell that outlives it. */
public final class Terminal implements AutoCloseable {
    private final Shell shell;
    private final Process script;
    private final String name;

    public Terminal(Shell shell, String line) throws IOException {
        this.shell = shell;
        name = "terminal-" + UUID.randomUUID();
        shell.write(
                name,
                "trap : INT; stty rows 24 cols 80; tty >%s.tty\n%s\necho \"status $?, $(stty -a | grep -o '.icanon')\"; read -r line"
                        .formatted(name, line));
        script = shell.process("TERM=xterm SHELL=/bin/sh exec script -qc 'exec sh %s' /dev/null".formatted(name))
                .redirectErrorStream(true)
                .redirectOutput(shell.folder().resolve(name + ".screen").toFile())
                .start();
    }

    public Terminal type(String keys) throws IOException {
        script.getOutputStream().write(keys.getBytes(UTF_8));
        script.getOutputStream().flush();
        return this;
    }

    /** Waits for the pattern, and returns its last group. */
    public String shows(String pattern) {
        Pattern wanted = Pattern.compile(pattern, Pattern.DOTALL);
        await().atMost(Shell.PATIENCE)
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(20))
                .untilAsserted(() -> assertThat(screen()).containsPattern(wanted));
        Matcher found = wanted.matcher(screen());
        return found.find() ? found.group(found.groupCount()) : "";
    }

    /** Waits for the line to end, which must leave the terminal as it found it. */
    public int status() {
        assertThat(shows("status \\d+, (.)icanon"))
                .as("the terminal is not left raw")
                .isNotEqualTo("-");
        return Integer.parseInt(shows("status (\\d+), .icanon"));
    }

    public void resize(int rows, int columns) {
        shell.ok("stty -F \"$(cat %s.tty)\" rows %d cols %d".formatted(name, rows, columns));
    }

    private String screen() {
        return shell.read(name + ".screen");
    }

    /** Hangs up, as a closed window does. */
    @Override
    public void close() {
        script.destroyForcibly();
    }
}
