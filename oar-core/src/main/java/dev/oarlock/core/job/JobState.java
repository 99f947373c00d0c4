package dev.oarlock.core.job;

import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.text.Spelling;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.Set;

/** OAR's job states. Clients and the database know them by {@link #text}. */
public enum JobState {
    WAITING("Waiting", 'W'),
    HOLD("Hold", 'H'),
    TO_ACK_RESERVATION("toAckReservation", 'W'),
    TO_LAUNCH("toLaunch", 'L'),
    LAUNCHING("Launching", 'L'),
    RUNNING("Running", 'R'),
    SUSPENDED("Suspended", 'S'),
    RESUMING("Resuming", 'S'),
    FINISHING("Finishing", 'F'),
    TO_ERROR("toError", 'E'),
    TERMINATED("Terminated", 'T'),
    ERROR("Error", 'E');

    private final String text;
    private final char letter;

    JobState(String text, char letter) {
        this.text = text;
        this.letter = letter;
    }

    /** The state with this OAR name, in any case. */
    public static JobState parse(String name) {
        for (JobState state : values()) {
            if (state.text.equalsIgnoreCase(name)) {
                return state;
            }
        }
        throw Refusal.malformed("there is no job state " + Excerpt.of(name) + "; "
                + Spelling.hint(
                        name, Arrays.stream(values()).map(JobState::text).toList()));
    }

    public String text() {
        return text;
    }

    public char letter() {
        return letter;
    }

    public boolean isEnded() {
        return this == TERMINATED || this == ERROR;
    }

    /** Whether a job in this state has an allocation. */
    public boolean holdsResources() {
        return switch (this) {
            case TO_LAUNCH, LAUNCHING, RUNNING, SUSPENDED, RESUMING, FINISHING -> true;
            case WAITING, HOLD, TO_ACK_RESERVATION, TO_ERROR, TERMINATED, ERROR -> false;
        };
    }

    public boolean mayBecome(JobState next) {
        return successors().contains(next);
    }

    /**
     * The one table of legal changes. A job that has started leaves by way of Finishing, which lasts until its nodes
     * are clean. It goes back to Waiting if it could not be launched, or is to go on in another leg. A job that has ended comes back only if somebody requeues it, or tries again the parent that it failed for.
     */
    private Set<JobState> successors() {
        return switch (this) {
            case WAITING -> EnumSet.of(HOLD, TO_ACK_RESERVATION, TO_LAUNCH, TO_ERROR, ERROR);
            case HOLD, TO_ACK_RESERVATION -> EnumSet.of(WAITING, TO_ERROR, ERROR);
            case TO_LAUNCH -> EnumSet.of(LAUNCHING, WAITING, FINISHING);
            case LAUNCHING -> EnumSet.of(RUNNING, WAITING, FINISHING);
            case RUNNING -> EnumSet.of(SUSPENDED, FINISHING);
            case SUSPENDED -> EnumSet.of(RESUMING, FINISHING);
            case RESUMING -> EnumSet.of(RUNNING, FINISHING);
            case FINISHING -> EnumSet.of(TERMINATED, ERROR, WAITING);
            case TO_ERROR -> EnumSet.of(ERROR);
            case ERROR -> EnumSet.of(WAITING, HOLD);
            case TERMINATED -> EnumSet.of(WAITING);
        };
    }
}
