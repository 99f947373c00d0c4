package dev.oarlock.server.state;

/**
 * A declarative admission rule, as it is stored.
 *
 * @param priority the highest acts first
 * @param condition on the facts about a job, or empty for every job
 * @param action such as {@code cap walltime=12h}
 * @param message for the job's owner, or empty
 */
public record AdmissionRule(long id, int priority, boolean enabled, String condition, String action, String message) {
    public String text() {
        return (condition.isEmpty() ? "always " : "if " + condition + " then ") + action;
    }
}
