package dev.oarlock.cli.slurm;

import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.request.ArrayIndices;
import dev.oarlock.server.service.JobQueries;
import dev.oarlock.server.view.JobView;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Jobs as Slurm names them: {@code 7} is a job or all of an array, {@code 7_2} one task, and {@code 7_[1-3]} several. */
public final class SlurmIds {
    private static final Pattern ID = Pattern.compile("(\\d{1,18})(?:_(?:(\\d{1,9})|\\[([^]%]+)(?:%\\d+)?]|\\*))?");
    private static final Pattern ITEM = Pattern.compile("(?:[^\\[,\\s]++|\\[[^]]*+]?+)++");

    private SlurmIds() {}

    public static String of(JobView job) {
        return job.isInArray() ? job.arrayId() + "_" + job.arrayIndex() : Long.toString(job.id());
    }

    /** Each word may be a list. */
    public static List<String> split(List<String> words) {
        return words.stream()
                .flatMap(word -> ITEM.matcher(word).results())
                .map(MatchResult::group)
                .toList();
    }

    /** By id, each once. Unknown ones are left out. */
    public static List<JobView> find(JobQueries jobs, List<String> words) {
        SortedMap<Long, JobView> found = new TreeMap<>();
        List<Long> whole = new ArrayList<>();
        for (String typed : split(words)) {
            Matcher id = parse(typed);
            long first = Long.parseLong(id.group(1));
            if (id.group(2) != null) {
                jobs.member(first, Integer.parseInt(id.group(2))).ifPresent(job -> found.put(job.id(), job));
            } else if (id.group(3) != null) {
                ArrayIndices indices = ArrayIndices.parse(id.group(3));
                tasksOf(jobs, first)
                        .filter(job -> indices.contains(job.arrayIndex()))
                        .forEach(job -> found.put(job.id(), job));
            } else {
                whole.add(first);
            }
        }
        jobs.find(whole).stream()
                .flatMap(job -> job.isInArray() && job.arrayId() == job.id() ? tasksOf(jobs, job.id()) : Stream.of(job))
                .forEach(job -> found.put(job.id(), job));
        return List.copyOf(found.values());
    }

    /** The same, and refuses a word that names no job. */
    public static List<JobView> require(JobQueries jobs, List<String> words) {
        SortedMap<Long, JobView> found = new TreeMap<>();
        for (String typed : split(words)) {
            List<JobView> named = find(jobs, List.of(typed));
            if (named.isEmpty()) {
                throw unknown();
            }
            named.forEach(job -> found.put(job.id(), job));
        }
        if (found.isEmpty()) {
            throw Refusal.malformed("give the id of a job, which squeue lists");
        }
        return List.copyOf(found.values());
    }

    /** Tools look for these words. */
    public static Refusal unknown() {
        return Refusal.notFound("slurm_load_jobs error: Invalid job id specified");
    }

    private static Stream<JobView> tasksOf(JobQueries jobs, long array) {
        return jobs.array(array).stream().filter(job -> job.isInArray() && !job.isReplaced());
    }

    private static Matcher parse(String typed) {
        Matcher id = ID.matcher(typed);
        if (!id.matches()) {
            throw Refusal.malformed(
                    typed.matches("[\\d_]+\\.\\w+")
                            ? Excerpt.of(typed)
                                    + " is a step, which cannot be named here; give its job, or signal its srun"
                            : Excerpt.of(typed) + " is not a job id; write one as in 7, 7_2 or 7_[1-3]");
        }
        return id;
    }
}
