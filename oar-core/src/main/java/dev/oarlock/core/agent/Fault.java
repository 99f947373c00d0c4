package dev.oarlock.core.agent;

/**
 * What a health check found wrong.
 *
 * @param gpu the UUID of the one GPU that it concerns, or empty for the whole node
 * @param reason one short line, since it may come from a site's script and is shown in terminals
 */
public record Fault(String gpu, String reason) {
    private static final int LONGEST_REASON = 200;

    public Fault {
        reason = reason.codePoints()
                .map(letter -> Character.isISOControl(letter) ? ' ' : letter)
                .limit(LONGEST_REASON)
                .collect(StringBuilder::new, StringBuilder::appendCodePoint, StringBuilder::append)
                .toString()
                .strip();
    }

    public static Fault ofNode(String reason) {
        return new Fault("", reason);
    }
}
