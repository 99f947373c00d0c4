package dev.oarlock.server.energy;

import dev.oarlock.core.text.Excerpt;
import dev.oarlock.server.config.EnergySettings;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Runs the site's own commands, which get the nodes' names as arguments and, as in OAR, on standard input. */
final class SiteCommands implements PowerSwitch {
    private static final Duration TIME_LIMIT = Duration.ofMinutes(5);

    /** A shell feeds the input, so that a command that never reads it blocks no thread of ours. */
    private static final String FEED = "printf '%s\\n' \"$@\" | sh -c \"$0\" oarlock \"$@\" >&2";

    private final EnergySettings settings;
    private final Consumer<String> failures;

    SiteCommands(EnergySettings settings, Consumer<String> failures) {
        this.settings = settings;
        this.failures = failures;
    }

    @Override
    public void sleep(List<String> nodes) {
        run("sleep_command", settings.sleepCommand(), nodes);
    }

    @Override
    public void wake(List<String> nodes) {
        run("wake_command", settings.wakeCommand(), nodes);
    }

    private void run(String name, String command, List<String> nodes) {
        List<String> line = Stream.concat(Stream.of("sh", "-c", FEED, command), nodes.stream())
                .toList();
        String what = name + " for " + Excerpt.of(String.join(" ", nodes));
        try {
            Process process = new ProcessBuilder(line)
                    .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                    .redirectError(ProcessBuilder.Redirect.INHERIT)
                    .start();
            var unused = process.onExit()
                    .orTimeout(TIME_LIMIT.toSeconds(), TimeUnit.SECONDS)
                    .whenComplete((ended, late) -> {
                        if (late != null) {
                            process.descendants().forEach(ProcessHandle::destroyForcibly);
                            process.destroyForcibly();
                            failures.accept(what + " was killed after " + TIME_LIMIT.toMinutes() + " minutes");
                        } else if (ended.exitValue() != 0) {
                            failures.accept(
                                    what + " exited with " + ended.exitValue() + "; its output is in the server's log");
                        }
                    });
        } catch (IOException e) {
            failures.accept(what + " could not be started: " + e.getMessage());
        }
    }
}
