package dev.oarlock.server.state;

/**
 * How far each node of a run has come.
 *
 * @param letters the initial of a {@link Step} for each of {@link Run#places}
 */
public record RunProgress(String letters) {
    private static final String INITIALS = "USPRE";

    public enum Step {
        /** The first node hears of a run only when the others are prepared. */
        UNSENT,
        SENT,
        PREPARED,
        RUNNING,
        ENDED
    }

    public static RunProgress unsent(int nodes) {
        return new RunProgress("U".repeat(nodes));
    }

    public Step of(int place) {
        return Step.values()[INITIALS.indexOf(letters.charAt(place))];
    }

    public RunProgress with(int place, Step step) {
        char[] changed = letters.toCharArray();
        changed[place] = step.name().charAt(0);
        return new RunProgress(new String(changed));
    }

    /** A node that never heard of the run has nothing to end. */
    public RunProgress withoutUnsent() {
        return new RunProgress(letters.replace('U', 'E'));
    }

    public boolean othersArePrepared() {
        return letters.indexOf('U', 1) < 0 && letters.indexOf('S', 1) < 0;
    }

    public boolean allEnded() {
        return letters.chars().allMatch(letter -> letter == 'E');
    }
}
