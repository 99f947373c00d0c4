package dev.oarlock.core.text;

/**
 * Bad input, or something that may not be done. The message is shown to a person as it is, so it names the cause and
 * the fix. The kind lets a command choose its exit status.
 */
public final class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public enum Kind {
        /** Text that cannot be read, or a value out of range. */
        MALFORMED,
        /** A request that this cluster can never satisfy, or a property that it does not have. */
        IMPOSSIBLE,
        /** A job, node or other thing that does not exist. */
        NOT_FOUND,
        UNKNOWN_QUEUE,
        /** The caller is not the owner, or not an administrator. */
        FORBIDDEN,
        /** The thing exists, but its state does not allow this. */
        WRONG_STATE,
        /** A reservation or a longer walltime that collides with what is already promised. */
        CONFLICT,
        /** Turned down by an admission rule. */
        ADMISSION,
        /** Past a stated limit. */
        LIMIT,
        /** Worth trying again: the server is stopping, or cannot reach its database. */
        UNAVAILABLE
    }

    private final Kind kind;

    public Refusal(Kind kind, String message) {
        super(message, null, false, false);
        this.kind = kind;
    }

    public static Refusal malformed(String message) {
        return new Refusal(Kind.MALFORMED, message);
    }

    public static Refusal limit(String message) {
        return new Refusal(Kind.LIMIT, message);
    }

    public static Refusal impossible(String message) {
        return new Refusal(Kind.IMPOSSIBLE, message);
    }

    public static Refusal notFound(String message) {
        return new Refusal(Kind.NOT_FOUND, message);
    }

    public static Refusal forbidden(String message) {
        return new Refusal(Kind.FORBIDDEN, message);
    }

    public static Refusal wrongState(String message) {
        return new Refusal(Kind.WRONG_STATE, message);
    }

    public static Refusal conflict(String message) {
        return new Refusal(Kind.CONFLICT, message);
    }

    public static Refusal pastLimit(String message) {
        return new Refusal(Kind.LIMIT, message);
    }

    public static Refusal unavailable(String message) {
        return new Refusal(Kind.UNAVAILABLE, message);
    }

    public Kind kind() {
        return kind;
    }

    @Override
    public String getMessage() {
        return String.valueOf(super.getMessage());
    }
}
