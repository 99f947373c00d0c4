package dev.oarlock.wire.relay;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Helpers for the last stage of a {@link CompletableFuture} chain, where its failure has to be unwrapped and handled.
 */
public final class Futures {
    private static final Logger LOG = LoggerFactory.getLogger(Futures.class);

    private Futures() {}

    /** What was thrown, without the wrapper that a chain puts around it. */
    public static Throwable cause(Throwable failure) {
        return failure instanceof CompletionException && failure.getCause() != null ? failure.getCause() : failure;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The last step can only fail by a bug, which is logged.
    static <T> void whenDone(CompletableFuture<T> future, BiConsumer<T, @Nullable Throwable> last) {
        future.whenComplete((value, failure) -> {
            try {
                last.accept(value, failure == null ? null : cause(failure));
            } catch (RuntimeException e) {
                LOG.error("A command could not be ended", e);
            }
        });
    }
}
