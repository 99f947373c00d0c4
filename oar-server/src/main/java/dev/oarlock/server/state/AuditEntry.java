package dev.oarlock.server.state;

/**
 * A change that an administrator made.
 *
 * @param action a few fixed words, such as {@code drain node}
 * @param subject the name or id of what was changed
 */
public record AuditEntry(long id, long time, String administrator, String action, String subject, String detail) {}
