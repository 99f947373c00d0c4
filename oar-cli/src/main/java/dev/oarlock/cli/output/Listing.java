package dev.oarlock.cli.output;

import dev.oarlock.wire.relay.RelayCommand;
import dev.oarlock.wire.relay.Session;
import java.util.Iterator;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** Prints a listing of any length, no faster than the caller reads it, so that a stuck pager costs one page of memory. */
public final class Listing {
    private static final int PAGE = 128 << 10;

    private Listing() {}

    /** The pieces are made as they are needed, and bring their own line ends. The result is the exit status 0. */
    public static CompletableFuture<Integer> print(Session session, Stream<String> pieces) {
        return page(session, pieces.iterator());
    }

    private static CompletableFuture<Integer> page(Session session, Iterator<String> pieces) {
        StringBuilder page = new StringBuilder();
        while (page.length() < PAGE && pieces.hasNext()) {
            page.append(pieces.next());
        }
        session.print(page.toString());
        return pieces.hasNext() ? session.drained().thenCompose(taken -> page(session, pieces)) : RelayCommand.exit(0);
    }
}
