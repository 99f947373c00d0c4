package dev.oarlock.core.site;

import dev.oarlock.core.text.Refusal;
import java.util.Comparator;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** The mistakes and the doubtful entries of one site file, by line, so that all can be named at once. */
public final class SiteRemarks {
    private static final int MOST_SHOWN = 100;
    static final int NO_LINE = Integer.MAX_VALUE;

    private final String file;
    private final IdentityHashMap<Object, Integer> lines = new IdentityHashMap<>();
    private final Set<Remark> mistakes = new LinkedHashSet<>();
    private final Set<Remark> warnings = new LinkedHashSet<>();

    private final Set<String> sections = new HashSet<>();

    private record Remark(int line, String text) {}

    public SiteRemarks(String file) {
        this.file = file;
    }

    void found(Set<String> given) {
        sections.addAll(given);
    }

    public boolean hasSection(String name) {
        return sections.contains(name);
    }

    /** Remembers where an entry stands, and returns it. */
    <T> T place(T entry, int line) {
        lines.put(entry, line);
        return entry;
    }

    void mistake(int line, String text) {
        mistakes.add(new Remark(line, text));
    }

    /** Empty if the step is refused, which is then a mistake on that line. */
    <T> Optional<T> attempt(int line, Supplier<T> step) {
        try {
            return Optional.of(step.get());
        } catch (Refusal refusal) {
            mistake(line, refusal.getMessage());
            return Optional.empty();
        }
    }

    /** Runs a step, and blames the entry if it is refused. That may be one which the file does not have. */
    public void check(Object entry, Runnable step) {
        var unused = attempt(lines.getOrDefault(entry, NO_LINE), () -> {
            step.run();
            return true;
        });
    }

    public void warn(Object entry, String text) {
        warnings.add(new Remark(lines.getOrDefault(entry, NO_LINE), text));
    }

    public List<String> warnings() {
        return texts(warnings);
    }

    public void refuseIfMistaken() {
        if (!mistakes.isEmpty()) {
            throw Refusal.malformed(
                    file + " has " + (mistakes.size() == 1 ? "a mistake" : mistakes.size() + " mistakes")
                            + ", so nothing is changed:\n" + String.join("\n", texts(mistakes)));
        }
    }

    private List<String> texts(Set<Remark> remarks) {
        return remarks.stream()
                .sorted(Comparator.comparingInt(Remark::line))
                .limit(MOST_SHOWN)
                .map(remark -> file + (remark.line == NO_LINE ? "" : ":" + remark.line) + ": " + remark.text)
                .toList();
    }
}
