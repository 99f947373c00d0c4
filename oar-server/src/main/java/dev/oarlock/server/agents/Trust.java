package dev.oarlock.server.agents;

/**
 * Whom a host's agent may speak for, besides the owners of the jobs that run there.
 *
 * @param users every user of the host
 * @param root its root, as an administrator of the cluster
 */
public record Trust(boolean users, boolean root) {}
