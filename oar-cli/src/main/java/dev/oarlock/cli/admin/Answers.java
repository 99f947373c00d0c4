package dev.oarlock.cli.admin;

import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.wire.relay.Printable;
import dev.oarlock.wire.relay.Session;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.IntStream;

/** What the administration commands have in common. */
final class Answers {
    private Answers() {}

    /** Prints a line once the change is durable. */
    static <T> CompletableFuture<Integer> say(Session session, CompletableFuture<T> change, Function<T, String> line) {
        return change.thenApply(result -> {
            session.println(Printable.line(line.apply(result)));
            return 0;
        });
    }

    /** Refuses unless exactly one of a command's actions was given. */
    static void requireOne(String choices, boolean... given) {
        if (IntStream.range(0, given.length).filter(at -> given[at]).count() != 1) {
            throw Refusal.malformed("give one of " + choices);
        }
    }

    /** Splits NAME=VALUE. */
    static Map.Entry<String, String> assignment(String typed) {
        int equals = typed.indexOf('=');
        if (equals < 1) {
            throw Refusal.malformed(Excerpt.of(typed) + " must be written NAME=VALUE");
        }
        return Map.entry(
                typed.substring(0, equals).strip(), typed.substring(equals + 1).strip());
    }

    static int whole(String what, String typed) {
        if (!typed.strip().matches("\\d{1,9}")) {
            throw Refusal.malformed(what + " is a whole number from 0 to 999999999, not " + Excerpt.of(typed));
        }
        return Integer.parseInt(typed.strip());
    }
}
