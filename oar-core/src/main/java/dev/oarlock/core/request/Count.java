package dev.oarlock.core.request;

import java.math.BigDecimal;

/**
 * How many of a level are asked for.
 *
 * @param amount the number for EXACTLY, thousandths of one GPU for SHARE, and otherwise 0
 */
public record Count(Kind kind, int amount) {
    public static final int WHOLE_GPU = 1000;
    public static final Count ALL = new Count(Kind.ALL, 0);
    public static final Count BEST = new Count(Kind.BEST, 0);
    public static final Count BESTHALF = new Count(Kind.BESTHALF, 0);

    public enum Kind {
        EXACTLY,
        /** Less than one GPU. */
        SHARE,
        /** Every one that matches. */
        ALL,
        /** As many as can be had, and at least one. */
        BEST,
        /** Half of those that can be had, and at least one. */
        BESTHALF
    }

    public Count {
        boolean valid = switch (kind) {
            case EXACTLY -> amount > 0;
            case SHARE -> amount > 0 && amount < WHOLE_GPU;
            case ALL, BEST, BESTHALF -> amount == 0;
        };
        if (!valid) {
            throw new IllegalArgumentException("a count of kind " + kind + " cannot be " + amount);
        }
    }

    public static Count of(int number) {
        return new Count(Kind.EXACTLY, number);
    }

    public static Count share(int thousandths) {
        return new Count(Kind.SHARE, thousandths);
    }

    /** Whether it is more when more is free. */
    public boolean isElastic() {
        return kind == Kind.BEST || kind == Kind.BESTHALF;
    }

    public String text() {
        return switch (kind) {
            case EXACTLY -> Integer.toString(amount);
            case SHARE -> BigDecimal.valueOf(amount, 3).stripTrailingZeros().toPlainString();
            case ALL, BEST, BESTHALF -> kind.name();
        };
    }
}
