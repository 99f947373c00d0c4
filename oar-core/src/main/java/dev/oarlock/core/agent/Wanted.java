package dev.oarlock.core.agent;

/**
 * An input of a job that is planned on a node.
 *
 * @param user with whose rights it is read
 * @param neededAt the epoch second at which the job may start at the soonest, or 0 for any moment
 */
public record Wanted(String user, String path, long neededAt) {
    /** When a fetch should begin: a minute, and twice the time that it should take, before it is needed. */
    public static long fetchAt(long neededAt, long secondsToFetch) {
        return neededAt - 2 * secondsToFetch - 60;
    }
}
