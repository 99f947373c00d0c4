package dev.oarlock.core.text;

/** Quotes a person's own text in a message: short, on one line, and with nothing that a terminal would act on. */
public final class Excerpt {
    private static final int LONGEST = 60;
    private static final int CONTEXT = 36;

    private Excerpt() {}

    public static String of(String text) {
        return "'" + (text.length() > LONGEST ? printable(text.substring(0, LONGEST)) + "..." : printable(text)) + "'";
    }

    /** Two further lines for a message: the text around a place, and a caret under it. */
    public static String pointingAt(String text, int place) {
        int from = Math.max(0, place - CONTEXT);
        int to = Math.min(text.length(), place + CONTEXT);
        String before = (from > 0 ? "..." : "") + printable(text.substring(from, place));
        String after = printable(text.substring(place, to)) + (to < text.length() ? "..." : "");
        return "\n  " + before + after + "\n  " + " ".repeat(before.length()) + "^";
    }

    private static String printable(String text) {
        return text.replaceAll("\\p{Cc}", " ");
    }
}
