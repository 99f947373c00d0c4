package dev.oarlock.agent.run;

import dev.oarlock.agent.hardware.ExternalProgram;
import dev.oarlock.core.agent.RunSpec;
import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.text.SettingsText;
import dev.oarlock.wire.relay.Printable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The site's programs that run before and after each job, on each of its nodes, as the agent's own user. */
public record Hooks(@Nullable Hook prologue, @Nullable Hook epilogue) {
    public static final List<String> SETTINGS = List.of("prologue", "prologue_seconds", "epilogue", "epilogue_seconds");
    public static final Hooks NONE = new Hooks(null, null);

    /** The status by which a prologue blames the job, and not the node. */
    static final int REFUSAL = 77;

    /** One program, which is killed with its children at the limit. */
    public record Hook(Path program, Duration limit) {
        /** With the four arguments that OAR gives. */
        ExternalProgram.Completion run(RunRecord record, Path folder, Map<String, String> variables) {
            RunSpec spec = record.spec();
            return new ExternalProgram(program.toString(), limit)
                    .run(
                            List.of(
                                    Long.toString(spec.job().id()),
                                    spec.job().user(),
                                    folder.resolve(Spool.NODE_FILE).toString(),
                                    Long.toString(spec.timing().walltimeSeconds())),
                            variables);
        }
    }

    public static Hooks read(SettingsText settings) {
        return new Hooks(read(settings, "prologue"), read(settings, "epilogue"));
    }

    private static @Nullable Hook read(SettingsText settings, String key) {
        Duration limit = Duration.ofSeconds(settings.whole(key + "_seconds", 60, 1, 86_400));
        return settings.get(key, path -> new Hook(program(path), limit)).orElse(null);
    }

    private static Path program(String typed) {
        Path path = Path.of(typed).toAbsolutePath();
        if (!Files.isRegularFile(path) || !Files.isExecutable(path)) {
            throw Refusal.malformed(
                    Excerpt.of(typed) + " is not a program; give its whole path with no arguments, and chmod +x it");
        }
        return path;
    }

    /** A notification's program is no job. */
    Hooks around(RunSpec spec) {
        return spec.isNotice() ? NONE : this;
    }

    long prologueSeconds() {
        return prologue == null ? 0 : prologue.limit().toSeconds();
    }

    /** What went wrong, in one short line: a script's last words are the likeliest to say. */
    static String problem(ExternalProgram.Completion answer) {
        if (answer.status() == ExternalProgram.Completion.NOT_STARTED) {
            return "it cannot be started; see to its #! line, and save it with LF line ends";
        }
        String last = answer.output()
                .lines()
                .map(String::strip)
                .filter(line -> !line.isEmpty())
                .reduce("exit status " + answer.status(), (earlier, later) -> later);
        return Printable.line(last.substring(0, Math.min(last.length(), 300)));
    }
}
