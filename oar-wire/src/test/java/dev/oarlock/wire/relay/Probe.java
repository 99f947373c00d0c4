package dev.oarlock.wire.relay;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.oarlock.core.text.Refusal;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** A command that makes each of the requests that a relay serves. */
@Command(name = "probe")
final class Probe implements RelayCommand {
    @Option(names = "--label")
    String label = "none";

    @Parameters
    List<String> words;

    @Override
    public CompletableFuture<Integer> run(Session session) {
        Invocation invocation = session.invocation();
        return switch (words.get(0)) {
            case "echo" -> say(session, label + " " + words.subList(1, words.size()));
            case "who" -> say(session, session.user() + " " + invocation.directory() + " " + invocation.zone());
            case "read" ->
                session.readFile(words.get(1), 10).thenCompose(bytes -> say(session, new String(bytes, UTF_8)));
            case "write" ->
                session.writeFile(words.get(1), "one ".getBytes(UTF_8), false)
                        .thenCompose(done -> session.writeFile(words.get(1), "two".getBytes(UTF_8), true))
                        .thenApply(done -> 0);
            case "cat" -> copyInput(session);
            case "flood" -> flood(session);
            case "signal" -> {
                CompletableFuture<Integer> status = new CompletableFuture<>();
                session.onSignal(number -> status.complete(100 + number));
                session.println("listening");
                yield status;
            }
            case "terminal" ->
                session.rawTerminal(window -> {
                            session.println(window.rows() + "x" + window.columns());
                            session.flush();
                        })
                        .thenCompose(done -> session.readInput())
                        .thenCompose(keys -> say(session, "key " + keys[0]));
            case "wait" -> {
                session.remember(invocation.key());
                session.println("first");
                yield invocation.note().equals(invocation.key()) ? say(session, "resumed") : new CompletableFuture<>();
            }
            case "hang" -> {
                session.println("first");
                yield new CompletableFuture<>();
            }
            case "busy" -> {
                if (!invocation.retry()) {
                    throw new Refusal(Refusal.Kind.UNAVAILABLE, "not now");
                }
                yield say(session, "now");
            }
            default -> throw new IllegalStateException("a bug");
        };
    }

    private static CompletableFuture<Integer> say(Session session, String text) {
        session.println(text);
        return RelayCommand.exit(0);
    }

    private static CompletableFuture<Integer> copyInput(Session session) {
        return session.readInput().thenCompose(bytes -> {
            session.write(bytes);
            return bytes.length == 0 ? RelayCommand.exit(0) : copyInput(session);
        });
    }

    private static CompletableFuture<Integer> flood(Session session) {
        session.print("x".repeat(1 << 20));
        return session.drained().thenCompose(done -> flood(session));
    }
}
