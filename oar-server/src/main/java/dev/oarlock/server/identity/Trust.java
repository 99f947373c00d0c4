package dev.oarlock.server.identity;

import org.jdbi.v3.core.mapper.reflect.ColumnName;

/**
 * Whom a host's agent may speak for, besides the owners of the jobs that run there.
 *
 * @param users every user of the host
 * @param root its root, as an administrator of the cluster
 */
public record Trust(
        @ColumnName("trusts_users") boolean users,
        @ColumnName("trusts_root") boolean root) {}
