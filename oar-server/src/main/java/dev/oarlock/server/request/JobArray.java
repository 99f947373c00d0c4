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

    /** A size, lines of parameters and shards can each make an array. Refuses those that disagree. */
    public static JobArray of(@Nullable Long size, List<String> parameters, List<String> shards, @Nullable Long cap) {
        if ((size != null && size < 1) || (cap != null && cap < 1)) {
            throw Refusal.malformed("an array's size and its cap are numbers of jobs, 1 or more");
        }
        if (!shards.isEmpty() && (!parameters.isEmpty() || (size != null && size != shards.size()))) {
            throw Refusal.malformed(
                    "the shards alone make the array, with a job for each; leave out its size and parameters");
        }
        if (!parameters.isEmpty() && size != null && size != parameters.size()) {
            throw Refusal.malformed("the array is to have " + size + " jobs, but there are parameters for "
                    + parameters.size() + "; leave out its size");
        }
        long jobs = size != null ? size : Math.max(parameters.size(), shards.size());
        if (jobs == 0 && cap != null) {
            throw Refusal.malformed("a cap needs an array; add a size, parameters or shards");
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
