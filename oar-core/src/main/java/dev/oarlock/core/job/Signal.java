package dev.oarlock.core.job;

import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.text.Spelling;
import java.util.List;
import java.util.Locale;

/** A Linux signal, numbered as on x86, ARM and POWER. */
public record Signal(int number) {
    private static final int LAST = 64;
    private static final List<String> NAMES = List.of(
            "HUP", "INT", "QUIT", "ILL", "TRAP", "ABRT", "BUS", "FPE", "KILL", "USR1", "SEGV", "USR2", "PIPE", "ALRM",
            "TERM", "STKFLT", "CHLD", "CONT", "STOP", "TSTP", "TTIN", "TTOU", "URG", "XCPU", "XFSZ", "VTALRM", "PROF",
            "WINCH", "IO", "PWR", "SYS");

    /** USR2, which a job gets at a checkpoint unless it chose another. */
    public static final Signal CHECKPOINT = new Signal(12);

    public Signal {
        if (number < 1 || number > LAST) {
            throw Refusal.malformed("there is no signal " + number + "; give 1 to " + LAST + ", or a name like USR1");
        }
    }

    /** Reads {@code 10}, {@code USR1} or {@code sigusr1}. */
    public static Signal parse(String typed) {
        String name = typed.strip().toUpperCase(Locale.ROOT).replaceFirst("^SIG", "");
        if (name.matches("\\d{1,9}")) {
            return new Signal(Integer.parseInt(name));
        }
        if (!NAMES.contains(name)) {
            throw Refusal.malformed("there is no signal " + Excerpt.of(typed) + "; " + Spelling.hint(name, NAMES));
        }
        return new Signal(NAMES.indexOf(name) + 1);
    }

    /** The name without SIG, or the number if it has none. */
    public String name() {
        return number <= NAMES.size() ? NAMES.get(number - 1) : Integer.toString(number);
    }
}
