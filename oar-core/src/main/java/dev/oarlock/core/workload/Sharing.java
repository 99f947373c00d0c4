package dev.oarlock.core.workload;

import dev.oarlock.core.job.JobTypes;

/**
 * How a job's resources may overlap those of others. An empty text or an id of 0 means that the trait is absent.
 *
 * @param container offers its resources to inner jobs
 * @param inner the container that it must run in
 * @param timesharing jobs with the same text may use the same resources at once
 * @param placeholder the name under which it offers its resources
 * @param allowed the name of the placeholders that it may run in
 */
public record Sharing(boolean container, long inner, String timesharing, String placeholder, String allowed) {
    public static final Sharing NONE = new Sharing(false, 0, "", "", "");

    /** The traits that a job's types give it. The name is empty if the job has none. */
    public static Sharing of(JobTypes types, String user, String name) {
        String timesharing = types.timesharing()
                .map(with -> (with.sameUser() ? "user=" + user : "*") + "\n" + (with.sameName() ? "name=" + name : "*"))
                .orElse("");
        Sharing sharing = new Sharing(
                types.container(),
                types.inner().orElse(0),
                timesharing,
                types.placeholder().orElse(""),
                types.allowed().orElse(""));
        return sharing.equals(NONE) ? NONE : sharing;
    }

    public boolean needsContainer() {
        return inner != 0;
    }

    /** Whether other jobs may run within its allocation. */
    public boolean offers() {
        return container || !placeholder.isEmpty();
    }

    /** Whether it may run on resources that another job holds. */
    public boolean overlaps() {
        return needsContainer() || !timesharing.isEmpty() || !allowed.isEmpty();
    }
}
