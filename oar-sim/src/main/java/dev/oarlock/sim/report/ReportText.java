package dev.oarlock.sim.report;

import java.util.Locale;

/** Formats counts, numbers and durations for reports, and makes text from traces safe to print. */
public final class ReportText {
    private ReportText() {}

    public static String count(long number) {
        return String.format(Locale.ROOT, "%,d", number);
    }

    public static String count(long number, String noun) {
        return count(number) + " " + noun + (number == 1 ? "" : "s");
    }

    /** Three significant digits, or all the whole ones. */
    public static String number(double value) {
        return value >= 99.95 || value == 0 ? count(Math.round(value)) : String.format(Locale.ROOT, "%.3g", value);
    }

    /** In the two largest units that it has. */
    public static String length(double exactSeconds) {
        long seconds = Math.round(exactSeconds);
        if (seconds < 60) {
            return seconds + "s";
        }
        if (seconds < 3600) {
            return String.format(Locale.ROOT, "%dm %02ds", seconds / 60, seconds % 60);
        }
        return seconds < 86_400
                ? String.format(Locale.ROOT, "%dh %02dm", seconds / 3600, seconds / 60 % 60)
                : String.format(Locale.ROOT, "%dd %02dh", seconds / 86_400, seconds / 3600 % 24);
    }

    /** On one line, and cut after so many characters. */
    static String shortened(String text, int longest) {
        String line = text.replace('\n', ' ');
        return line.codePointCount(0, line.length()) <= longest
                ? line
                : line.substring(0, line.offsetByCodePoints(0, longest)) + "...";
    }

    /** With nothing that a terminal would act on, but for line breaks. */
    public static String printable(String text) {
        return text.replaceAll("[\\p{Cc}\\p{Cf}&&[^\\n]]", " ");
    }
}
