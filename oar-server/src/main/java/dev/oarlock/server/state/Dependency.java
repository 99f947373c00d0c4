package dev.oarlock.server.state;

/**
 * A job that must have ended first.
 *
 * @param wholeArray the parent is an array, all of which must have ended
 * @param needsSuccess it must have exited with 0, or the child fails
 */
public record Dependency(long parent, boolean wholeArray, boolean needsSuccess) {
    public boolean isOn(JobRecord job) {
        return parent == (wholeArray ? job.member().array() : job.id());
    }
}
