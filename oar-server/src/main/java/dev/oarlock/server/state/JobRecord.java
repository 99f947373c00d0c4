package dev.oarlock.server.state;

import dev.oarlock.core.agent.RunSpec;
import dev.oarlock.core.agent.SlurmJob;
import dev.oarlock.core.cluster.Allocation;
import dev.oarlock.core.data.Input;
import dev.oarlock.core.job.JobState;
import dev.oarlock.core.job.JobTypes;
import dev.oarlock.core.slurm.SlurmVariables;
import dev.oarlock.core.text.Absence;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import org.jdbi.v3.core.mapper.reflect.ColumnName;
import org.jspecify.annotations.Nullable;

/**
 * One job, finished or not.
 *
 * @param resubmitOf the job that this is a copy of
 * @param booking where its advance reservation lies
 * @param run null unless it has started
 * @param ending known from Finishing on
 * @param replacedBy the copy that the server submitted in its place
 */
@RecordBuilder
public record JobRecord(
        long id,
        JobSpec spec,
        ArrayPlace member,
        long submitTime,
        @Nullable Long resubmitOf,
        JobState state,
        Standing standing,
        @Nullable ReservedPlace booking,
        @Nullable Run run,
        @Nullable Ending ending,
        @Nullable Long replacedBy)
        implements JobRecordBuilder.With {
    public static final long NEVER = Long.MAX_VALUE;
    private static final long AT_ONCE = 1;

    /**
     * A job's place in its array. As in OAR, a plain job is the first of an array that has its id.
     *
     * @param parameters its line of the parameter file, or empty
     */
    public record ArrayPlace(
            @ColumnName("array_id") long array,
            @ColumnName("array_index") int index,
            String parameters) {}

    /**
     * What has happened to a job's place in the queue.
     *
     * @param promotion above 0 once moved to the front. The highest goes first
     * @param claimant best-effort jobs were preempted for it
     * @param restarts how often it has gone back to the queue after its command had started
     * @param notBefore it is not tried again before this
     * @param restored it was unfinished in a backup that has been restored, so it may have run or ended since
     * @param ranAfterBackup a node knows that it has
     */
    @RecordBuilder
    public record Standing(
            long promotion,
            boolean claimant,
            int failedLaunches,
            int restarts,
            @Nullable Long notBefore,
            boolean restored,
            boolean ranAfterBackup)
            implements JobRecordStandingBuilder.With {
        public static final Standing PLAIN = new Standing(0, false, 0, 0, null, false, false);
    }

    /** The alternative that a reservation was promised, and the pools that are kept for it. */
    public record ReservedPlace(int alternative, Allocation allocation) {}

    public static JobRecord waiting(long id, JobSpec spec, ArrayPlace member, long now) {
        return JobRecordBuilder.builder()
                .id(id)
                .spec(spec)
                .member(member)
                .submitTime(now)
                .state(JobState.WAITING)
                .standing(Standing.PLAIN)
                .build();
    }

    public String user() {
        return spec.user();
    }

    public JobDemand demand() {
        return spec.demand();
    }

    public JobTypes types() {
        return spec.demand().types();
    }

    /** By its type, or because its budget was used up when it started. */
    public boolean isBestEffort() {
        return types().besteffort() || isDemoted();
    }

    public boolean isDemoted() {
        return run != null && run.terms() == Run.Terms.DEMOTED;
    }

    /** With its parameters. */
    public String command() {
        String command = spec.program().command();
        return member.parameters().isEmpty() ? command : command + " " + member.parameters();
    }

    public List<Input> inputs() {
        return spec.program().inputs().of(member.index());
    }

    /** False for a job that only holds resources. */
    public boolean runsCommand() {
        return !spec.program().command().isEmpty() && !spec.program().interactive() && !types().noop();
    }

    public String stdout() {
        return OutputNames.expand(spec.program().stdout(), "stdout", this);
    }

    public String stderr() {
        return OutputNames.expand(spec.program().stderr(), "stderr", this);
    }

    /** The walltime that it has if it has started, and otherwise the one that it asks for first. */
    public long walltime() {
        return run != null
                ? run.timing().walltime()
                : demand().alternatives()
                        .get(booking == null ? 0 : booking.alternative())
                        .walltime();
    }

    /** Null if it has not started. */
    public @Nullable Long startTime() {
        return run == null ? null : run.timing().start();
    }

    /** Null if it has not ended. */
    public @Nullable Long stopTime() {
        return state.isEnded() && ending != null ? ending.time() : null;
    }

    /** For a job that has ended. */
    public Ending requireEnding() {
        return Objects.requireNonNull(ending, "the job has not ended");
    }

    public boolean succeeded() {
        return state == JobState.TERMINATED && ending != null && ending.isSuccess();
    }

    /** Whether it has ended in any way but with status 0, and was not tried again. */
    public boolean hasFailed() {
        return state.isEnded() && !succeeded() && replacedBy == null;
    }

    /** Whether it failed by itself: nobody deleted it, and no parent kept it from starting. */
    public boolean isOwnFailure() {
        return hasFailed()
                && requireEnding().cause() != Ending.Cause.DELETED
                && requireEnding().cause() != Ending.Cause.DEPENDENCY;
    }

    /** Who the job is, as nodes are told. */
    public RunSpec.JobIdentity identity() {
        return new RunSpec.JobIdentity(
                id,
                member.array(),
                member.index(),
                spec.user(),
                Absence.orEmpty(spec.name()),
                spec.project(),
                types().texts(),
                standing.restarts());
    }

    /** What Slurm's tools expect to find in a job with these hosts, whichever command submitted it. */
    public Map<String, String> slurmVariables(List<RunSpec.HostShare> hosts) {
        return SlurmVariables.ofJob(
                identity(),
                spec.isArray(),
                demand().queue(),
                Objects.requireNonNullElse(spec.program().slurm(), SlurmJob.PLAIN),
                hosts);
    }

    /** For a job that holds resources. */
    public Run requireRun() {
        return Objects.requireNonNull(run, "the job has not started");
    }

    /** When time alone next calls for a decision about it. */
    public long dueAt() {
        if (state.holdsResources()) {
            return state == JobState.SUSPENDED
                    ? requireRun().timing().end()
                    : Objects.requireNonNullElse(requireRun().stopAt(), NEVER);
        }
        if (spec.unreadable() || awaitsRestoredHold()) {
            return AT_ONCE;
        }
        if (booking != null) {
            return demand().reservedStart() + walltime();
        }
        OptionalLong deadline = types().deadline();
        long tooLate = deadline.isPresent() ? deadline.getAsLong() - demand().shortestWalltime() + 1 : NEVER;
        return Math.min(tooLate, types().expire().orElse(NEVER));
    }

    /** As it was before it started. */
    public JobRecord unstarted() {
        return with().run(null).ending(null).replacedBy(null).build();
    }

    /** What happened to it after a backup no longer matters. */
    public JobRecord pastRestore() {
        return withStanding(standing.withRestored(false).withRanAfterBackup(false));
    }

    /** It must not start, since it may have run after the backup. */
    public boolean awaitsRestoredHold() {
        return standing.restored() && state == JobState.WAITING;
    }
}
