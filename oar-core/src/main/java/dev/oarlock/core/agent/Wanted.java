package dev.oarlock.core.agent;

/**
 * An input of a job that is planned on a node.
 *
 * @param user with whose rights it is read
 * @param neededAt the epoch second at which the job may start at the soonest, or 0 for any moment
 */
public record Wanted(String user, String path, long neededAt) {}
