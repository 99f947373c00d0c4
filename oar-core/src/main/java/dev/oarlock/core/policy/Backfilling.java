package dev.oarlock.core.policy;

/**
 * What happens at a job that cannot start now.
 *
 * @param depth how many such jobs get resources set aside, which those behind them must not delay
 * @param overtaking whether the jobs behind it are tried at all
 */
public record Backfilling(int depth, boolean overtaking) {
    public static final Backfilling NONE = new Backfilling(1, false);
    public static final Backfilling EASY = toDepth(1);
    public static final Backfilling CONSERVATIVE = toDepth(Integer.MAX_VALUE);

    /** At depth 0 whatever fits is started, and a wide job may starve. */
    public static Backfilling toDepth(int depth) {
        return new Backfilling(depth, true);
    }
}
