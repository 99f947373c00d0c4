package dev.oarlock.cli.backend;

import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Job ids as people and programs type them. */
public final class JobIds {
    /** Snakemake hands back the whole line that oarsub printed. */
    private static final Pattern ID = Pattern.compile("(?:OAR_(?:JOB|ARRAY)_ID=)?(\\d{1,18})");

    private JobIds() {}

    public static long parse(String typed) {
        Matcher id = ID.matcher(typed.strip());
        if (!id.matches()) {
            throw Refusal.malformed(
                    Excerpt.of(typed) + " is not a job id; give a number that oarsub or oarstat printed");
        }
        return Long.parseLong(id.group(1));
    }

    /** Each word may be a list, with commas or blanks. Each id counts once. */
    public static List<Long> parseAll(List<String> words) {
        return words.stream()
                .flatMap(word -> Stream.of(word.strip().split("[,\\s]+", -1)))
                .map(JobIds::parse)
                .distinct()
                .toList();
    }
}
