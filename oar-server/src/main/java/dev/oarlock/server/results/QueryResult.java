package dev.oarlock.server.results;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The rows of a user's query, which are fetched as they are read. Reading blocks, and must never be interrupted. */
public interface QueryResult extends AutoCloseable {
    List<String> columns();

    /** Empty after the last. A value is null, a Boolean, a BigDecimal or a String, whichever database it is from. */
    Optional<List<@Nullable Object>> next();

    /** Waits for the reader to take what it was sent, for as long as the query may still last. */
    void await(CompletableFuture<?> taken);

    @Override
    void close();
}
