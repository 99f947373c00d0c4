package dev.oarlock.agent.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.oarlock.core.agent.KeptScript;
import dev.oarlock.core.agent.RunSpec;
import dev.oarlock.core.agent.SlurmJob;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;

/**
 * Runs the text of a script as it was submitted, under the name that its file had. So it finds the files beside it, and nothing is written into its folder.
 */
final class ScriptLauncher {
    static final String FILE = "script";
    static final String VARIABLE = "OAR_SCRIPT_COPY";

    private static final int LONGEST_FIRST_LINE = 4096;
    private static final Pattern INTERPRETER = Pattern.compile("#![ \t]*(\\S+)[ \t]*(.*?)[ \t]*");
    private static final Pattern NOT_THE_LANGUAGE = Pattern.compile("-.*|.*=.*|(.*/)?env");

    private static final String SHELL = "eval \"$(cat \"$" + VARIABLE + "\")\"";
    /** Bash lets nothing assign BASH_SOURCE, but takes it from the environment. */
    private static final String BASH = "declare +x -a BASH_SOURCE; eval \"$(<\"$" + VARIABLE + "\")\"";

    private static final String PYTHON = "launcher.py";
    private static final String LOGIN = "login.sh";
    /** Other interpreters cannot be given a name apart from the text, so they get the file itself if it is unchanged. */
    private static final String OTHER = "f=$0; cmp -s \"$f\" \"$" + VARIABLE + "\" || f=$" + VARIABLE
            + "; n=$1; shift; exec \"${@:1:n}\" \"$f\" \"${@:n+1}\"";

    private ScriptLauncher() {}

    /** Gives the supervisor the line to run. Only a job's first node has one. */
    static void putCommand(SupervisorPlan plan, RunRecord record, RunSettings site, Path folder) throws IOException {
        RunSpec.Command command = record.spec().command();
        String line = record.isFirst() ? command.line() : null;
        KeptScript script = command.script();
        if (script != null && line != null) {
            line = prepare(script, line, folder, JobEnvironment.commands(record.spec(), site));
            plan.put("script", FILE);
        }
        SlurmJob slurm = command.slurm();
        plan.put("line", slurm == null || line == null ? line : asBatchScript(line, slurm.login(), folder));
    }

    /** Writes the copy into the run's folder, and returns the line that runs it in the place of the given one. {@code commands} is what Oarlock puts first on the {@code PATH}. */
    private static String prepare(KeptScript script, String line, Path folder, String commands) throws IOException {
        Path copy = folder.resolve(FILE);
        byte[] text;
        try (InputStream in =
                new GZIPInputStream(new ByteArrayInputStream(Base64.getDecoder().decode(script.packed())))) {
            text = in.readAllBytes();
        }
        Files.deleteIfExists(copy);
        Spool.writePrivate(copy, text);
        String first = new String(text, 0, Math.min(text.length, LONGEST_FIRST_LINE), UTF_8)
                .lines()
                .findFirst()
                .orElse("");
        return words(first, script.path(), folder, commands).stream()
                        .map(ScriptLauncher::quoted)
                        .collect(Collectors.joining(" "))
                + line.substring(script.wordEnd());
    }

    /** For a line that is one plain command. No shell stays above it, since signals must reach the script itself. */
    private static String asBatchScript(String line, boolean login, Path folder) throws IOException {
        return login ? "exec /bin/bash -p " + quoted(publish(LOGIN, folder)) + " " + line : "exec " + line;
    }

    private static String quoted(String word) {
        return "'" + word.replace("'", "'\\''") + "'";
    }

    /** Returns its path. */
    private static String publish(String resource, Path folder) throws IOException {
        try (InputStream text = Objects.requireNonNull(ScriptLauncher.class.getResourceAsStream(resource))) {
            Spool.publish(folder.resolve(resource), new String(text.readAllBytes(), UTF_8));
        }
        return folder.resolve(resource).toString();
    }

    private static List<String> words(String firstLine, String path, Path folder, String commands) throws IOException {
        Matcher named = INTERPRETER.matcher(firstLine);
        // As the kernel has it, all that follows the interpreter is one argument.
        List<String> interpreter = named.matches()
                ? Stream.of(named.group(1), named.group(2))
                        .filter(word -> !word.matches("-{0,2}"))
                        .toList()
                : List.of("/bin/bash");
        String language = interpreter.stream()
                .flatMap(word -> Stream.of(word.split("\\s+", -1)))
                .filter(NOT_THE_LANGUAGE.asMatchPredicate().negate())
                .findFirst()
                .orElse("")
                .replaceFirst(".*/", "");
        // Under "#!/bin/bash -l" the system's profile sets the PATH anew, which would lose srun and oarrun.
        String restore = "case $PATH: in %1$s:*) ;; *) PATH=%1$s:$PATH ;; esac; ".formatted(quoted(commands));
        if (language.equals("bash")) {
            return joined(List.of("/usr/bin/env", "BASH_SOURCE=" + path), interpreter, "-c", restore + BASH, path);
        }
        if (language.matches("sh|dash|ksh|zsh")) {
            return joined(List.of(), interpreter, "-c", restore + SHELL, path);
        }
        if (language.matches("python[\\d.]*")) {
            return joined(List.of(), interpreter, publish(PYTHON, folder), path);
        }
        return joined(List.of("/bin/bash", "-pc", OTHER, path, Integer.toString(interpreter.size())), interpreter);
    }

    private static List<String> joined(List<String> before, List<String> interpreter, String... after) {
        return Stream.of(before, interpreter, List.of(after))
                .flatMap(List::stream)
                .toList();
    }
}
