package dev.oarlock.cli.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.oarlock.cli.backend.Installation;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import org.jline.builtins.Completers;
import org.jline.reader.Candidate;
import org.jline.reader.EndOfFileException;
import org.jline.reader.LineReader;
import org.jline.reader.LineReaderBuilder;
import org.jline.reader.ParsedLine;
import org.jline.reader.UserInterruptException;
import org.jline.reader.impl.DefaultParser;
import org.jline.terminal.Terminal;
import org.jline.terminal.TerminalBuilder;
import picocli.CommandLine.Command;

@Command(
        name = "shell",
        description =
                "A prompt for all the commands, with history, and completion of options, jobs, queues and properties.",
        footer = {
            "  oar> sub -l gpu=1 ./train.sh     the same as oarsub",
            "  oar> stat -u | wc -l             the rest of a line is for /bin/sh"
        })
public final class OarShell implements Callable<Integer> {
    /** These would hide a program that everyone needs. */
    private static final Set<String> NOT_SHORTENED = Set.of("oar", "oarsh", "oarcp", "oarsplit");

    /** For each short name, the command that it stands for and what that does. */
    private record Meaning(String command, String description) {}

    private final Map<String, Meaning> names = new TreeMap<>();
    private Path directory = Path.of("").toAbsolutePath();

    @Override
    public Integer call() throws IOException, InterruptedException {
        ask("oar ").candidates().forEach((name, about) -> names.put(name, new Meaning("oar " + name, about)));
        ask("").candidates().forEach((name, about) -> {
            if (!NOT_SHORTENED.contains(name)) {
                names.put(name.substring("oar".length()), new Meaning(name, about));
            }
        });
        try (Terminal terminal = TerminalBuilder.builder().dumb(true).build()) {
            // The command at hand gets the same signal, and ends.
            terminal.handle(Terminal.Signal.INT, signal -> {});
            System.out.println("Tab completes, help lists the commands, and exit leaves.");
            converse(reader(terminal));
        }
        return 0;
    }

    private LineReader reader(Terminal terminal) {
        return LineReaderBuilder.builder()
                .terminal(terminal)
                .parser(new Fragments())
                .completer(this::complete)
                .variable(LineReader.HISTORY_FILE, Installation.home().resolve(".oar_history"))
                .option(LineReader.Option.DISABLE_EVENT_EXPANSION, true)
                .build();
    }

    private void converse(LineReader reader) throws IOException, InterruptedException {
        for (String line = read(reader); !line.matches("exit|quit"); line = read(reader)) {
            if (line.matches("help|\\?")) {
                names.forEach((name, meaning) -> System.out.printf("%-16s%s%n", name, meaning.description()));
                System.out.println(
                        "help COMMAND tells more. cd changes the directory, and anything else goes to /bin/sh.");
            } else if (line.matches("cd( .*)?")) {
                Process moved = shell(line + " >/dev/null && pwd")
                        .redirectOutput(ProcessBuilder.Redirect.PIPE)
                        .start();
                String place = new String(moved.getInputStream().readAllBytes(), UTF_8).replaceFirst("\n$", "");
                directory = moved.waitFor() == 0 ? directory.resolve(place) : directory;
            } else if (!line.isEmpty()) {
                shell(line.startsWith("help ") ? expanded(line.substring(5).strip() + " --help") : expanded(line))
                        .start()
                        .waitFor();
            }
        }
    }

    private static String read(LineReader reader) {
        try {
            return reader.readLine("oar> ").strip();
        } catch (UserInterruptException e) {
            return "";
        } catch (EndOfFileException e) {
            return "exit";
        }
    }

    private String expanded(String line) {
        String first = line.split("[\\s|;&<>]", 2)[0];
        Meaning meaning = names.get(first);
        return meaning == null ? line : meaning.command() + line.substring(first.length());
    }

    private ProcessBuilder shell(String line) {
        // Someone may have removed the directory meanwhile.
        directory = Files.isDirectory(directory) ? directory : Path.of("/");
        ProcessBuilder shell = new ProcessBuilder("/bin/sh", "-c", line)
                .directory(directory.toFile())
                .inheritIO();
        shell.environment().merge("PATH", Installation.bin().toString(), (path, own) -> own + ":" + path);
        return shell;
    }

    private void complete(LineReader reader, ParsedLine parsed, List<Candidate> found) {
        String line = parsed.line().substring(0, parsed.cursor()).stripLeading();
        if (!line.contains(" ")) {
            names.forEach((name, meaning) -> {
                String word = line.startsWith("oar") ? meaning.command() : name;
                found.add(new Candidate(word, word, null, meaning.description(), null, null, true));
            });
            return;
        }
        Completer.Answer answer = ask(expanded(line));
        String typed = parsed.word().substring(0, parsed.wordCursor());
        answer.candidates()
                .forEach((word, about) -> found.add(new Candidate(
                        typed + word.substring(answer.fragment().length()),
                        word,
                        null,
                        about.isEmpty() ? null : about,
                        null,
                        null,
                        !word.endsWith("=") && !line.matches(".*['\"{][^ ]*"))));
        if (found.isEmpty()) {
            new Completers.FilesCompleter(directory).complete(reader, parsed, found);
        }
    }

    private static Completer.Answer ask(String line) {
        ProcessBuilder question =
                Installation.command("oar", "complete", "--", line).redirectError(ProcessBuilder.Redirect.DISCARD);
        try (BufferedReader out = question.start().inputReader(UTF_8)) {
            String fragment = Objects.requireNonNullElse(out.readLine(), "");
            return Completer.Answer.of(
                    fragment, out.lines().map(row -> row.split("\t", 2)).map(row -> Map.entry(row[0], row[1])));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Splits at blanks only: quotes are for /bin/sh, and for the server that completes. */
    private static final class Fragments extends DefaultParser {
        Fragments() {
            setQuoteChars(new char[0]);
            setEscapeChars(new char[0]);
        }
    }
}
