package dev.oarlock.server.state;

import org.jdbi.v3.core.mapper.reflect.ColumnName;

/**
 * A change that an administrator made.
 *
 * @param action a few fixed words, such as {@code drain node}
 * @param subject the name or id of what was changed
 */
public record AuditEntry(
        long id,
        @ColumnName("logged_at") long time,
        String administrator,
        String action,
        String subject,
        String detail) {}
