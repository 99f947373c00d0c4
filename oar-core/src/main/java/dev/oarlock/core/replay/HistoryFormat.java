package dev.oarlock.core.replay;

import dev.oarlock.core.request.Request;
import dev.oarlock.core.workload.Job;
import dev.oarlock.core.workload.Sharing;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The history format, which the server writes and the simulator reads: JSON Lines, with a {@link Header} and then an
 * {@link Entry} for each job. Keys are the names of these records' components, in snake case.
 */
public final class HistoryFormat {
    public static final int VERSION = 1;

    private HistoryFormat() {}

    public record Header(int oarlockHistory, Setup setup) {
        public static Header of(Setup setup) {
            return new Header(VERSION, setup);
        }
    }

    /**
     * A job that has ended. Only the id, the submit time, the run time and the request are required.
     *
     * @param start when it started in reality, or 0 if that is not known
     * @param run seconds, or 0 if it never ran
     * @param request the alternative that it got, with its walltime
     * @param timesharing jobs with the same text may overlap
     * @param inner it ran within a container or a placeholder, which stands for it in a replay
     * @param reserved {@code notBefore} was promised to it
     */
    @RecordBuilder
    public record Entry(
            long id,
            @Nullable String user,
            @Nullable String project,
            @Nullable String queue,
            long submit,
            long start,
            long run,
            String request,
            boolean bestEffort,
            @Nullable String timesharing,
            boolean inner,
            long notBefore,
            boolean reserved,
            @Nullable List<Long> after,
            @Nullable List<Long> afterArrays,
            long array,
            int arrayCap) {

        /** A job as it was planned, with its first alternative as the one that ran. */
        public static Entry of(Job job, long start, long run, boolean inner, boolean reserved) {
            return HistoryFormatEntryBuilder.builder()
                    .id(job.id())
                    .user(job.user())
                    .project(job.project())
                    .queue(job.queue())
                    .submit(job.submitTime())
                    .start(start)
                    .run(run)
                    .request(job.alternatives().get(0).text())
                    .bestEffort(job.bestEffort())
                    .timesharing(job.sharing().timesharing())
                    .inner(inner)
                    .notBefore(job.notBefore())
                    .reserved(reserved)
                    .after(job.parents())
                    .afterArrays(job.parentArrays())
                    .array(job.array())
                    .arrayCap(job.arrayCap())
                    .build();
        }

        /** Only for a job that ran. The request is passed in, so that a reader can parse each text once. */
        public TraceJob submission(List<Request> parsedRequest) {
            Job job = Job.builder(id, Objects.requireNonNullElse(user, "").intern(), submit, parsedRequest)
                    .project(Objects.requireNonNullElse(project, "default").intern())
                    .queue(Objects.requireNonNullElse(queue, Setup.DEFAULT_QUEUE)
                            .intern())
                    .bestEffort(bestEffort)
                    .sharing(
                            timesharing == null || timesharing.isEmpty()
                                    ? Sharing.NONE
                                    : new Sharing(false, 0, timesharing, "", ""))
                    .notBefore(notBefore)
                    .parents(Objects.requireNonNullElse(after, List.of()))
                    .parentArrays(Objects.requireNonNullElse(afterArrays, List.of()))
                    .array(array, arrayCap)
                    .build();
            long wait = start == 0 ? TraceJob.UNKNOWN : Math.max(0, start - Math.max(submit, notBefore));
            return new TraceJob(Long.toString(id), job, run, reserved, wait);
        }
    }
}
