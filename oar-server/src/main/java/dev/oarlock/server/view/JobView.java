package dev.oarlock.server.view;

import dev.oarlock.core.agent.RunSpec;
import dev.oarlock.core.agent.SlurmJob;
import dev.oarlock.core.cluster.Allocation;
import dev.oarlock.core.cluster.Amounts;
import dev.oarlock.core.cluster.Pool;
import dev.oarlock.core.data.Input;
import dev.oarlock.core.filter.Filter;
import dev.oarlock.core.job.JobState;
import dev.oarlock.core.job.JobTypes;
import dev.oarlock.core.plan.forecast.Prediction;
import dev.oarlock.core.plan.playout.LikelyStart;
import dev.oarlock.core.plan.playout.LikelyStarts;
import dev.oarlock.core.plan.result.Reason;
import dev.oarlock.core.request.Count;
import dev.oarlock.core.request.Group;
import dev.oarlock.core.request.Level;
import dev.oarlock.core.request.Request;
import dev.oarlock.server.identity.Caller;
import dev.oarlock.server.request.Dependency;
import dev.oarlock.server.request.PublicCommand;
import dev.oarlock.server.state.Ending;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.state.Nodes;
import dev.oarlock.server.state.OutputNames;
import dev.oarlock.server.state.Run;
import dev.oarlock.server.usage.IdleGpu;
import dev.oarlock.server.usage.JobConsumption;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A job as every command and route sees it. Nothing is worked out until it is asked for, since a listing can be long. */
public final class JobView {
    /** A GPU, or a share of one, under the keys that {@code -J} prints. */
    public record AssignedGpu(String host, int index, Number share) {
        public String text() {
            return host + ":" + index + (share.equals(1) ? "" : "(" + share + ")");
        }
    }

    /**
     * How a job ended.
     *
     * @param exited the command ended by itself, with any status
     * @param neverRan the shell could not find the command, or might not run it
     * @param exitStatus as a shell would give it
     */
    public record JobEnd(long time, EndKind kind, boolean exited, boolean neverRan, int exitStatus, String summary) {}

    /** The ways to end that a listing tells apart. */
    public enum EndKind {
        SUCCESS,
        FAILURE,
        CANCELLATION,
        DEPENDENCY,
        WALLTIME,
        EXPIRY,
        OUT_OF_MEMORY,
        PREEMPTION,
        NODE_FAILURE
    }

    private final JobRecord job;
    private final JobViews source;
    private @Nullable Prediction known;

    JobView(JobRecord job, JobViews source) {
        this.job = job;
        this.source = source;
    }

    public long id() {
        return job.id();
    }

    /** As in OAR, a plain job is the first of an array that has its id. */
    public long arrayId() {
        return job.member().array();
    }

    public int arrayIndex() {
        return job.member().index();
    }

    public boolean isInArray() {
        return job.spec().isArray();
    }

    public @Nullable String name() {
        return job.spec().name();
    }

    public String user() {
        return job.user();
    }

    public String project() {
        return job.spec().project();
    }

    public String queue() {
        return job.demand().queue();
    }

    public JobState state() {
        return job.state();
    }

    /** And not known to have run since the backup. */
    public boolean isHeldByRestore() {
        return job.standing().restored()
                && !job.standing().ranAfterBackup()
                && !hasStarted()
                && !isReservation()
                && !state().isEnded();
    }

    public JobTypes types() {
        return job.types();
    }

    /** Others than the owner and administrators get only the program. */
    public String command(Caller reader) {
        return reader.seesAllOf(user()) ? job.command() : program();
    }

    /** Anyone may see it. */
    public String program() {
        return PublicCommand.of(job.spec().program().command());
    }

    /** False for a job that only holds resources. */
    public boolean runsCommand() {
        return job.runsCommand();
    }

    public String directory() {
        return job.spec().program().directory();
    }

    public String stdout() {
        return onItsHost(job.stdout());
    }

    public String stderr() {
        return onItsHost(job.stderr());
    }

    private String onItsHost(String file) {
        return file.contains("%") && !hosts().isEmpty()
                ? OutputNames.onHost(file, hosts().get(0).name())
                : file;
    }

    public List<Input> inputs() {
        return job.inputs();
    }

    /** The submission as it was typed. It is empty for anyone but the owner and administrators. */
    public String commandLine(Caller reader) {
        return reader.seesAllOf(user()) ? source.commandLine(job.spec()) : "";
    }

    public List<Request> alternatives() {
        return job.demand().alternatives();
    }

    /** The alternatives with the filter and the licence tokens folded in. */
    public List<Request> plannedAlternatives() {
        return job.demand().planned();
    }

    public boolean isReservation() {
        return job.demand().isReservation();
    }

    public long walltime() {
        return job.walltime();
    }

    public long submitTime() {
        return job.submitTime();
    }

    /** Whether it has been given resources, now or in the past. */
    public boolean hasStarted() {
        return job.run() != null;
    }

    public @Nullable Long startTime() {
        return job.startTime();
    }

    /** Null while its nodes prepare, when there are no output files yet. */
    public @Nullable Long commandStartTime() {
        return job.run() == null ? null : job.requireRun().timing().startedAt();
    }

    public @Nullable Long stopTime() {
        return job.stopTime();
    }

    /** When a job that has started ended, or must end. */
    public long endTime() {
        return Objects.requireNonNullElseGet(
                job.stopTime(), () -> job.requireRun().timing().end());
    }

    public @Nullable Long resubmitOf() {
        return job.resubmitOf();
    }

    /** Whether a copy has taken its place. */
    public boolean isReplaced() {
        return job.replacedBy() != null;
    }

    public @Nullable Long replacedBy() {
        return job.replacedBy();
    }

    /** Whether {@code oarsub --retry} is the way to run it again. One that a parent failed comes back with that parent. */
    public boolean isRetryable() {
        return job.isOwnFailure()
                && !job.spec().program().interactive()
                && !job.demand().isReservation();
    }

    /** Whether it has ended in any way but with status 0, and was not tried again. */
    public boolean hasFailed() {
        return job.hasFailed();
    }

    /** Known from Finishing on. */
    public Optional<JobEnd> outcome() {
        return Optional.ofNullable(job.ending())
                .map(end -> new JobEnd(
                        end.time(),
                        kindOf(end),
                        end.cause() == Ending.Cause.EXITED,
                        end.neverRan(),
                        end.exitStatus(),
                        end.summary()));
    }

    private static EndKind kindOf(Ending end) {
        return switch (end.cause()) {
            case EXITED, COMPLETED -> end.isSuccess() ? EndKind.SUCCESS : EndKind.FAILURE;
            case DEPENDENCY -> EndKind.DEPENDENCY;
            case DELETED, CONTAINER_ENDED, IDLE_GPU, SHUTDOWN, REQUEUED -> EndKind.CANCELLATION;
            case WALLTIME -> EndKind.WALLTIME;
            case EXPIRED, RESERVATION_MISSED -> EndKind.EXPIRY;
            case OUT_OF_MEMORY -> EndKind.OUT_OF_MEMORY;
            case PREEMPTED -> EndKind.PREEMPTION;
            case NODE_FAILURE, LAUNCH_FAILURE -> EndKind.NODE_FAILURE;
            case WORKING_DIRECTORY, OUTPUT_FILES, DISK_FULL, INPUT, ACCOUNT, PROLOGUE, CACHE_FULL, UNREADABLE ->
                EndKind.FAILURE;
        };
    }

    /** Who has deleted it, if anyone has. */
    public Optional<String> deleter() {
        return Optional.ofNullable(job.ending()).flatMap(Ending::deleter);
    }

    /** How often it has gone back to the queue after it had started. */
    public int restarts() {
        return job.standing().restarts();
    }

    public @Nullable Integer arrayCap() {
        return job.demand().arrayCap();
    }

    public List<Dependency> conditions() {
        return job.demand().dependencies();
    }

    /** Null unless it came through Slurm's commands. */
    public @Nullable SlurmJob slurm() {
        return job.spec().program().slurm();
    }

    /** For a job that has started. */
    public Map<String, String> slurmVariables() {
        return job.slurmVariables(hosts());
    }

    /** Empty once it has started, and for the moment before the first forecast. */
    public Optional<Reason> waitReason() {
        return state() == JobState.HOLD
                ? Optional.of(Reason.HELD)
                : Optional.ofNullable(prediction()).map(Prediction::reason);
    }

    public List<RunSpec.HostShare> hosts() {
        return hasStarted() ? source.hostsOf(job.requireRun()) : List.of();
    }

    /** Present for a waiting job whose predicted start is uncertain. The first call for a listing is slow. */
    public Optional<LikelyStart> likelyStart() {
        return Optional.ofNullable(prediction())
                .filter(expected -> state() == JobState.WAITING && LikelyStarts.isUncertain(expected))
                .flatMap(source::likelyStart);
    }

    /** A forecast may take work, so only a job that has not started asks for one. */
    @Nullable
    Prediction prediction() {
        if (known == null && !hasStarted() && !state().isEnded()) {
            known = source.prediction(id());
        }
        return known;
    }

    public boolean isDemoted() {
        return job.isDemoted();
    }

    public List<String> hostNames() {
        return hosts().stream().map(RunSpec.HostShare::name).toList();
    }

    public List<Long> resourceIds() {
        return hosts().stream()
                .flatMap(host -> host.cores().stream())
                .map(RunSpec.BoundCore::resourceId)
                .toList();
    }

    public List<AssignedGpu> gpus() {
        return hosts().stream()
                .flatMap(host -> host.gpus().stream()
                        .map(gpu -> new AssignedGpu(host.name(), gpu.index(), GpuCounts.of(gpu.thousandths()))))
                .toList();
    }

    public String type() {
        return job.spec().program().interactive() ? "INTERACTIVE" : "PASSIVE";
    }

    public String reservation() {
        return job.demand().isReservation() ? "Scheduled" : "None";
    }

    public String wantedResources() {
        return job.demand().alternatives().stream()
                .distinct()
                .map(request -> "-l \"" + request.text() + "\"")
                .collect(Collectors.joining(" "));
    }

    public String properties() {
        Filter filter = job.demand().filter();
        return filter.equals(Filter.ALWAYS) ? "" : filter.text();
    }

    public List<Long> dependencies() {
        return job.demand().dependencies().stream()
                .map(Dependency::parent)
                .distinct()
                .toList();
    }

    @Nullable
    public Integer waitStatus() {
        Ending ending = job.ending();
        return ending == null ? null : ending.waitStatus();
    }

    /** When it started, or is expected to. */
    @Nullable
    public Long scheduledStart() {
        if (job.state().holdsResources()) {
            return job.startTime();
        }
        if (job.demand().isReservation() && !job.state().isEnded()) {
            return job.demand().reservedStart();
        }
        Prediction prediction = prediction();
        return prediction != null && prediction.start().isPresent()
                ? prediction.start().getAsLong()
                : null;
    }

    /** That of the alternative that it is expected to get. */
    public long plannedWalltime() {
        Prediction prediction = prediction();
        return prediction != null && prediction.start().isPresent()
                ? alternatives()
                        .get(Math.min(prediction.alternative(), alternatives().size() - 1))
                        .walltime()
                : walltime();
    }

    Nodes nodes() {
        return source.nodes();
    }

    /** What it has, or else is expected to get. */
    Allocation allocation() {
        Prediction prediction = prediction();
        return hasStarted()
                ? job.requireRun().allocation()
                : prediction == null ? Allocation.NONE : prediction.allocation();
    }

    /** The hosts that it has, or else is expected to get. */
    public List<String> plannedHosts() {
        if (hasStarted()) {
            return hostNames();
        }
        Allocation planned = allocation();
        Nodes nodes = nodes();
        return planned.parts().stream()
                .map(part -> nodes.pool(part.pool()).node())
                .filter(node -> node != Nodes.TOKEN_HOLDER)
                .distinct()
                .map(node -> nodes.node(node).name())
                .toList();
    }

    /** Empty until its first report. It costs a query. */
    public Optional<JobConsumption> consumption() {
        return Optional.ofNullable(job.run())
                .flatMap(run -> source.utilisation().totals(run.uuid()))
                .map(totals -> JobConsumption.of(job, nodes(), totals));
    }

    /** Why it waits, why it ended, or that it leaves a GPU idle. */
    @Nullable
    public String reason() {
        Ending ending = job.ending();
        if (ending != null) {
            return ending.summary();
        }
        if (job.state() == JobState.RUNNING) {
            return source.utilisation()
                    .idleGpu(job.requireRun().uuid())
                    .map(IdleGpu::text)
                    .orElse(job.isDemoted() ? "runs as best effort, since its budget did not cover it" : null);
        }
        if ((job.state() == JobState.TO_LAUNCH || job.state() == JobState.LAUNCHING)
                && !job.inputs().isEmpty()) {
            return "staging its inputs";
        }
        if (job.state() == JobState.HOLD) {
            return job.standing().ranAfterBackup()
                    ? "on hold, since it has run after the backup that was restored; its events say how that went"
                    : isHeldByRestore()
                            ? "on hold, since it may have run after the backup that was restored; oarresume releases it"
                            : "on hold";
        }
        Prediction prediction = prediction();
        return prediction == null ? null : prediction.reason().text();
    }

    /** The seconds that it has run. */
    public long duration(long now) {
        Long start = job.startTime();
        return start == null ? 0 : Math.max(0, Objects.requireNonNullElse(job.stopTime(), now) - start);
    }

    /** Such as {@code R=2,W=0:10:0,J=B,N=demo}. */
    public String message() {
        return SystemMessage.of(job, amounts());
    }

    /** What it has, or else is expected to get, or else names outright. */
    public Amounts amounts() {
        Run run = job.run();
        if (run != null) {
            return source.nodes().amountsOf(run);
        }
        Prediction prediction = prediction();
        if (prediction != null && prediction.start().isPresent()) {
            return new Amounts(planned(prediction, Pool.Kind.CORES), planned(prediction, Pool.Kind.GPU), 0);
        }
        return job.demand().alternatives().get(0).groups().stream()
                .map(JobView::named)
                .reduce(Amounts.NONE, Amounts::plus);
    }

    private long planned(Prediction expected, Pool.Kind kind) {
        return expected.allocation().parts().stream()
                .filter(part -> nodes().pool(part.pool()).kind() == kind)
                .mapToLong(Allocation.Part::amount)
                .sum();
    }

    /** The cores of a whole host or of a GPU depend on the host, and count for nothing here. */
    private static Amounts named(Group group) {
        long count = 1;
        long cores = group.coresPerHost();
        long gpus = 0;
        for (Level level : group.levels()) {
            boolean share = level.count().kind() == Count.Kind.SHARE;
            count *= share ? 1 : level.count().amount();
            switch (level.property()) {
                case Level.HOST -> cores *= count;
                case Level.GPU -> gpus = count * (share ? level.count().amount() : Pool.WHOLE_GPU);
                case Level.CORE -> cores = count;
                default -> {}
            }
        }
        return new Amounts(cores, gpus, 0);
    }
}
