package dev.oarlock.server.view;

import dev.oarlock.core.text.Absence;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** What someone types in a search box: each word is a job's id, or part of its user, name, project or queue. */
public final class SearchTerms implements Predicate<JobView> {
    private static final int MOST_WORDS = 20;

    private final List<String> words;

    public SearchTerms(String typed) {
        words = Stream.of(typed.toLowerCase(Locale.ROOT).split("\\s+", -1))
                .filter(word -> !word.isEmpty())
                .limit(MOST_WORDS)
                .toList();
    }

    /** In lower case. */
    public List<String> words() {
        return words;
    }

    @Override
    public boolean test(JobView job) {
        if (words.isEmpty()) {
            return true;
        }
        String text = String.join(" ", job.user(), Absence.orEmpty(job.name()), job.project(), job.queue())
                .toLowerCase(Locale.ROOT);
        return words.stream().allMatch(word -> text.contains(word) || word.equals(Long.toString(job.id())));
    }
}
