package dev.oarlock.cli.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.oarlock.wire.relay.RelayCommand;
import dev.oarlock.wire.relay.Session;
import java.util.Iterator;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Prints a listing of any length, no faster than the caller reads it, so that a stuck pager costs one page of memory. */
public final class Listing {
    private static final int PAGE = 128 << 10;

    private Listing() {}

    /** The pieces are made as they are needed, and bring their own line ends. The result is the exit status 0. */
    public static CompletableFuture<Integer> print(Session session, Stream<String> pieces) {
        return page(session, pieces.iterator(), session::print);
    }

    /** The same for pieces in which users' text has been made printable already, and whose other control characters the caller has asked for. */
    public static CompletableFuture<Integer> printAsItIs(Session session, Stream<String> pieces) {
        return page(session, pieces.iterator(), text -> session.write(text.getBytes(UTF_8)));
    }

    private static CompletableFuture<Integer> page(Session session, Iterator<String> pieces, Consumer<String> out) {
        StringBuilder page = new StringBuilder();
        while (page.length() < PAGE && pieces.hasNext()) {
            page.append(pieces.next());
        }
        out.accept(page.toString());
        return pieces.hasNext()
                ? session.drained().thenCompose(taken -> page(session, pieces, out))
                : RelayCommand.exit(0);
    }
}
