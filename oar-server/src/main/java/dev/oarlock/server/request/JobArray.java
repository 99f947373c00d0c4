package dev.oarlock.server.request;

import dev.oarlock.core.text.Absence;
import dev.oarlock.core.text.Refusal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The jobs that one request makes.
 *
 * @param size null for one job that is no array
 * @param parameters a line for each job, or none
 * @param cap how many may run at once
 */
public record JobArray(
        @Nullable Integer size,
        List<String> parameters,
        @Nullable Integer cap) {
    public static final JobArray NONE = new JobArray(null, List.of(), null);

    public JobArray {
        size = Absence.unlessZero(size);
        parameters = List.copyOf(parameters);
        cap = Absence.unlessZero(cap);
    }

    /** What a command or a route calls the parts of an array, for its messages. */
    public record OptionNames(String size, String parameters, String cap) {}

    /** A size, lines of parameters and shards can each make an array. Refuses those that disagree. */
    public static JobArray of(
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
