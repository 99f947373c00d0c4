package dev.oarlock.cli.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.oarlock.cli.backend.Installation;
import dev.oarlock.core.text.Spelling;
import dev.oarlock.server.query.QueryText;
import java.io.BufferedReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVRecord;
import org.jline.reader.Candidate;
import org.jline.reader.EOFError;
import org.jline.reader.EndOfFileException;
import org.jline.reader.LineReader;
import org.jline.reader.LineReaderBuilder;
import org.jline.reader.ParsedLine;
import org.jline.reader.UserInterruptException;
import org.jline.reader.impl.DefaultParser;
import org.jline.terminal.Terminal;
import org.jline.terminal.TerminalBuilder;

/** oarsql's interactive prompt. It runs as the user, with their history, and hands each query to the relay. */
public final class Prompt {
    private static final String HELP = """
            End a query with ;. Tab completes tables and columns, and Ctrl-C stops a query.
              \\d          the tables and views     \\d NAME   the columns of one
              \\table  \\csv  \\json                 how answers are printed
              \\q          leave, as Ctrl-D does
            """;
    private static final List<String> KEYWORDS = List.of(
            "SELECT",
            "DISTINCT",
            "FROM",
            "JOIN",
            "WHERE",
            "GROUP",
            "HAVING",
            "ORDER",
            "LIMIT",
            "COUNT",
            "BETWEEN",
            "LIKE",
            "WITH");

    private final SortedMap<String, List<String>> columns;
    private final Terminal terminal;
    private List<String> format = List.of();

    private Prompt(SortedMap<String, List<String>> columns, Terminal terminal) {
        this.columns = columns;
        this.terminal = terminal;
    }

    public static void main(String[] arguments) throws IOException, InterruptedException {
        Process listing = oarsql(List.of("--csv", "--columns"))
                .redirectOutput(ProcessBuilder.Redirect.PIPE)
                .start();
        SortedMap<String, List<String>> columns = new TreeMap<>();
        try (BufferedReader out = listing.inputReader(UTF_8)) {
            for (CSVRecord row : CSVFormat.DEFAULT.builder().setHeader().get().parse(out)) {
                columns.computeIfAbsent(row.get(0), table -> new ArrayList<>()).add(row.get(1));
            }
        }
        if (listing.waitFor() != 0) {
            System.exit(listing.exitValue());
        }
        try (Terminal terminal = TerminalBuilder.builder().dumb(true).build()) {
            new Prompt(columns, terminal).converse();
        }
    }

    private static ProcessBuilder oarsql(List<String> arguments) {
        List<String> command = new ArrayList<>(List.of(System.getProperty("oarlock.libexec") + "/oar-relay", "oarsql"));
        command.addAll(arguments);
        return new ProcessBuilder(command).inheritIO();
    }

    private void converse() throws IOException, InterruptedException {

        LineReader reader = LineReaderBuilder.builder()
                .terminal(terminal)
                .parser(new Words())
                .completer((unused, line, candidates) ->
                        candidates(line.line()).forEach(word -> candidates.add(new Candidate(word))))
                .variable(LineReader.HISTORY_FILE, Installation.home().resolve(".oarsql_history"))
                .variable(LineReader.SECONDARY_PROMPT_PATTERN, "     -> ")
                .option(LineReader.Option.CASE_INSENSITIVE, true)
                .option(LineReader.Option.DISABLE_EVENT_EXPANSION, true)
                .build();
        // The relay gets the same signal, and ends.
        terminal.handle(Terminal.Signal.INT, signal -> {});
        say("End a query with ;. \\? shows the help, and \\q leaves.\n");
        while (obey(read(reader))) {
            terminal.flush();
        }
    }

    private static String read(LineReader reader) {
        try {
            return reader.readLine("oarsql> ").strip();
        } catch (UserInterruptException e) {
            return "";
        } catch (EndOfFileException e) {
            return "\\q";
        }
    }

    /** The columns of the tables that the query names or, until it names one, of all. */
    private SortedSet<String> candidates(String typed) {
        Set<String> words = Set.copyOf(List.of(typed.toLowerCase(Locale.ROOT).split("\\W+", -1)));
        boolean namesNone = Collections.disjoint(words, columns.keySet());
        SortedSet<String> candidates = new TreeSet<>(KEYWORDS);
        columns.forEach((table, its) -> {
            candidates.add(table);
            if (namesNone || words.contains(table)) {
                candidates.addAll(its);
            }
        });
        return candidates;
    }

    /** Returns whether to go on. */
    private boolean obey(String line) throws IOException, InterruptedException {
        if (isLeaving(line)) {
            return false;
        }
        if (line.startsWith("\\")) {
            command(line.replace(";", "").split("\\s+", 2));
        } else if (!line.isEmpty()) {
            oarsql(Stream.concat(format.stream(), Stream.of("--", line)).toList())
                    .start()
                    .waitFor();
        }
        return true;
    }

    private static boolean isLeaving(String line) {
        return line.matches("(?i)(\\\\q|quit|exit);?");
    }

    private void command(String[] words) {
        switch (words[0]) {
            case "\\table" -> format = List.of();
            case "\\csv" -> format = List.of("--csv");
            case "\\json" -> format = List.of("--json");
            case "\\d" -> say(words.length == 1 ? String.join("\n", columns.keySet()) + "\n" : describe(words[1]));
            default -> say(HELP);
        }
    }

    private String describe(String table) {
        List<String> its = columns.get(table.toLowerCase(Locale.ROOT));
        return (its == null
                        ? "there is no table " + table + "; " + Spelling.hint(table, columns.keySet())
                        : String.join("\n", its))
                + "\n";
    }

    private void say(String text) {
        terminal.writer().print(text);
        terminal.flush();
    }

    /** Splits at whatever is no part of a name, and asks for more lines until a query is whole. */
    private static final class Words extends DefaultParser {
        Words() {
            setQuoteChars(new char[0]);
            setEscapeChars(new char[0]);
        }

        @Override
        public boolean isDelimiterChar(CharSequence buffer, int place) {
            return !Character.isJavaIdentifierPart(buffer.charAt(place));
        }

        @Override
        public ParsedLine parse(String line, int cursor, ParseContext context) {
            String typed = line.strip();
            boolean whole = typed.isEmpty() || typed.startsWith("\\") || isLeaving(typed) || QueryText.isComplete(line);
            if (context == ParseContext.ACCEPT_LINE && !whole) {
                throw new EOFError(-1, -1, "a query ends with ;");
            }
            return super.parse(line, cursor, context);
        }
    }
}
