package dev.oarlock.server.store.embedded;

import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** The database is not as the server left it. The message says how, and names the way back. */
public final class DamagedDatabase extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public static final String FIX = "Stop the server, and run \"oar restore\" on the latest backup";

    private final String how;

    public DamagedDatabase(String how) {
        super("the database is damaged: " + how + ". " + FIX, null, false, false);
        this.how = how;
    }

    public String how() {
        return how;
    }

    /** H2 and the pool of connections each wrap what they meet. */
    public static Optional<DamagedDatabase> behind(Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .filter(DamagedDatabase.class::isInstance)
                .map(DamagedDatabase.class::cast)
                .findFirst();
    }

    @Override
    public String getMessage() {
        return String.valueOf(super.getMessage());
    }
}
