package dev.oarlock.core.text;

import org.jspecify.annotations.Nullable;

/** OAR's outputs and the stored formats spell an absent value as 0 or as empty text. These convert it at the border. */
public final class Absence {
    private Absence() {}

    public static <N extends Number> @Nullable N unlessZero(@Nullable N number) {
        return number == null || number.longValue() == 0 ? null : number;
    }

    public static @Nullable String unlessEmpty(@Nullable String text) {
        return text == null || text.isEmpty() ? null : text;
    }

    public static long orZero(@Nullable Long number) {
        return number == null ? 0 : number;
    }

    public static int orZero(@Nullable Integer number) {
        return number == null ? 0 : number;
    }

    public static String orEmpty(@Nullable String text) {
        return text == null ? "" : text;
    }
}
