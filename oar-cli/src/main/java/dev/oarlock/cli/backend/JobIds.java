package dev.oarlock.cli.backend;

import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.service.JobQueries;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Job ids as people and programs type them. */
public final class JobIds {
    /** Snakemake hands back the whole line that oarsub printed, and squeue names a job of an array by its index. */
    private static final Pattern ID = Pattern.compile("(?:OAR_(?:JOB|ARRAY)_ID=)?(\\d{1,18})(?:_(\\d{1,9}))?");

    private JobIds() {}

    /** The job's own number, also for a word such as 7_2. */
    public static long parse(JobQueries jobs, String typed) {
        Matcher id = match(typed);
        long first = Long.parseLong(id.group(1));
        return id.group(2) == null
                ? first
                : jobs.member(first, Integer.parseInt(id.group(2)))
                        .orElseThrow(() -> Refusal.notFound("array " + first + " has no job with the index "
                                + id.group(2) + "; oarstat --array " + first + " lists its jobs"))
                        .id();
    }

    /** For an option where an array's number stands for all of it, so that its first job could not be told from it. */
    public static long parseNumber(String typed) {
        if (hasIndex(typed)) {
            throw Refusal.malformed(
                    Excerpt.of(typed) + " cannot be used here; give the number that oarstat shows for it");
        }
        return Long.parseLong(match(typed).group(1));
    }

    /** Whether it names one job of an array by its index, as in 7_2. */
    public static boolean hasIndex(String typed) {
        return match(typed).group(2) != null;
    }

    /** Each word may be a list, with commas or blanks. Each id counts once. */
    public static List<Long> parseAll(JobQueries jobs, List<String> words) {
        return split(words).stream().map(typed -> parse(jobs, typed)).distinct().toList();
    }

    /** Refuses a word that is no id. */
    public static List<String> split(List<String> words) {
        List<String> ids = words.stream()
                .flatMap(word -> Stream.of(word.strip().split("[,\\s]+", -1)))
                .toList();
        ids.forEach(JobIds::match);
        return ids;
    }

    private static Matcher match(String typed) {
        Matcher id = ID.matcher(typed.strip());
        if (!id.matches()) {
            throw Refusal.malformed(
                    Excerpt.of(typed) + " is not a job id; give a number that oarsub or oarstat printed");
        }
        return id;
    }
}
