package dev.oarlock.server.request;

import dev.oarlock.core.text.Absence;
import dev.oarlock.core.text.Refusal;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The jobs that one request makes.
 *
 * @param size null for one job that is no array
 * @param parameters a line for each job, or none
 * @param indices null to count from 1
 * @param cap how many may run at once
 */
public record JobArray(
        @Nullable Integer size,
        List<String> parameters,
        @Nullable Integer cap,
        @Nullable ArrayIndices indices) {
    public static final JobArray NONE = new JobArray(null, List.of(), null);

    private static final Pattern CAPPED = Pattern.compile("([^%]+)%(\\d{1,9})");

    public JobArray {
        size = Absence.unlessZero(size);
        parameters = List.copyOf(parameters);
        cap = Absence.unlessZero(cap);
    }

    public JobArray(@Nullable Integer size, List<String> parameters, @Nullable Integer cap) {
        this(size, parameters, cap, null);
    }

    /** What a command or a route calls the parts of an array, for its messages. */
    public record OptionNames(String size, String parameters, String cap) {}

    /** The size is a number of jobs or their indices, perhaps with {@code %CAP} after it. */
    public static JobArray parse(
            @Nullable String typed, List<String> parameters, int shards, @Nullable Long cap, OptionNames names) {
        if (typed == null) {
            return of(null, parameters, shards, cap, names);
        }
        Matcher capped = CAPPED.matcher(typed.strip());
        if (capped.matches() && cap == null) {
            return parse(capped.group(1), parameters, shards, Long.valueOf(capped.group(2)), names);
        }
        if (typed.strip().matches("-?\\d{1,18}")) {
            return of(Long.valueOf(typed.strip()), parameters, shards, cap, names);
        }
        if (shards > 0) {
            throw Refusal.malformed("the shards alone make the array, so leave out " + names.size());
        }
        ArrayIndices indices = ArrayIndices.parse(typed);
        JobArray counted = of(indices.count(), parameters, shards, cap, names);
        return new JobArray(counted.size, parameters, counted.cap, indices);
    }

    /** A size, lines of parameters and shards can each make an array. Refuses those that disagree. */
    private static JobArray of(
            @Nullable Long size, List<String> parameters, int shards, @Nullable Long cap, OptionNames names) {
        if ((size != null && size < 1) || (cap != null && cap < 1)) {
            throw Refusal.malformed(names.size() + " and " + names.cap() + " take a number of jobs, 1 or more");
        }
        long jobs = size != null ? size : parameters.isEmpty() ? shards : parameters.size();
        if (!parameters.isEmpty() && jobs != parameters.size()) {
            throw Refusal.malformed(names.size() + " asks for " + jobs + " jobs, but there are parameters for "
                    + parameters.size() + "; leave out " + names.size());
        }
        if (shards > 0 && jobs != shards) {
            throw Refusal.malformed("there are " + shards + " shards for an array of " + jobs
                    + " jobs; the shards alone make the array, so leave out " + names.size() + " and "
                    + names.parameters());
        }
        if (jobs == 0 && cap != null) {
            throw Refusal.malformed(names.cap() + " needs an array; add " + names.size() + " or " + names.parameters());
        }
        return new JobArray(saturated(jobs), parameters, saturated(Absence.orZero(cap)));
    }

    private static int saturated(long count) {
        return (int) Math.min(count, Integer.MAX_VALUE);
    }

    public String parametersAt(int place) {
        return parameters.isEmpty() ? "" : parameters.get(place);
    }
}
