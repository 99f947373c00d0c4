package dev.oarlock.wire.relay;

import dev.oarlock.core.text.Refusal;
import java.util.function.Supplier;

/** Ends a command with a message and an exit status of its own choice. */
public final class Failure extends RuntimeException {
    /** The relay's own status when no server answers. */
    public static final int UNREACHABLE = 3;

    private static final long serialVersionUID = 1L;

    private final int status;

    public Failure(int status, String message) {
        super(message, null, false, false);
        this.status = status;
    }

    public int status() {
        return status;
    }

    /** Runs a step, and gives this status to its refusal, if it has one. */
    public static <T> T withStatus(int status, Supplier<T> step) {
        try {
            return step.get();
        } catch (Refusal refusal) {
            throw new Failure(status, refusal.getMessage());
        }
    }
}
