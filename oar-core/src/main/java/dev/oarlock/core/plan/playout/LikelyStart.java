package dev.oarlock.core.plan.playout;

/** When a waiting job will probably start, and a range that holds about four true starts in five. It binds nothing. */
public record LikelyStart(long earliest, long at, long latest) {
    public LikelyStart {
        if (earliest > at || at > latest) {
            throw new IllegalArgumentException("%d is not between %d and %d".formatted(at, earliest, latest));
        }
    }
}
