package dev.oarlock.server.service;

import dev.oarlock.core.agent.KeptScript;
import dev.oarlock.core.agent.SlurmJob;
import dev.oarlock.core.filter.Filter;
import dev.oarlock.core.job.JobState;
import dev.oarlock.core.job.JobTypes;
import dev.oarlock.core.request.Request;
import dev.oarlock.core.text.Absence;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.controller.Controller;
import dev.oarlock.server.decision.Capacity;
import dev.oarlock.server.decision.Dependencies;
import dev.oarlock.server.decision.JobSubmitter;
import dev.oarlock.server.decision.Transaction;
import dev.oarlock.server.identity.Caller;
import dev.oarlock.server.request.Dependency;
import dev.oarlock.server.request.RequestChecks;
import dev.oarlock.server.state.ArrayTask;
import dev.oarlock.server.state.Footprint;
import dev.oarlock.server.state.JobDemand;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.state.JobSpec;
import dev.oarlock.server.view.JobView;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Changes to what waiting jobs ask for. A job keeps its id and its submission time, and so its place. */
public final class Amendments {
    private final Controller controller;
    private final JobQueries jobs;
    private final JobIntake intake;

    /**
     * What to change. Whatever is absent stays.
     *
     * @param alternatives as parsed. One that has only a walltime changes only that, and one that has none keeps it
     * @param earliestStart takes the place of a postponement
     */
    @RecordBuilder
    public record JobEdit(
            List<Request> alternatives,
            Optional<Filter> filter,
            Optional<String> queue,
            @Nullable KeptScript script,
            @Nullable Long earliestStart,
            @Nullable Integer arrayCap,
            @Nullable List<Dependency> dependencies)
            implements AmendmentsJobEditBuilder.With {
        public static final JobEdit NONE = new JobEdit(List.of(), Optional.empty(), Optional.empty(), null);

        public JobEdit(
                List<Request> alternatives,
                Optional<Filter> filter,
                Optional<String> queue,
                @Nullable KeptScript script) {
            this(alternatives, filter, queue, script, null, null, null);
        }

        JobDemand applyTo(JobDemand was) {
            String moved = queue.orElse(was.queue());
            JobTypes types =
                    moved.equals(was.queue()) ? was.types() : was.types().without(JobTypes.BESTEFFORT);
            return was.with()
                    .queue(moved)
                    .types(
                            earliestStart == null
                                    ? types
                                    : types.without("postpone")
                                            .with("postpone=" + Instant.ofEpochSecond(earliestStart)))
                    .dependencies(dependencies == null ? was.dependencies() : dependencies)
                    .arrayCap(arrayCap == null ? was.arrayCap() : arrayCap)
                    .alternatives(Amendments.alternatives(was.alternatives(), alternatives))
                    .filter(filter.orElse(was.filter()))
                    .build();
        }
    }

    Amendments(Controller controller, JobQueries jobs, JobIntake intake) {
        this.controller = controller;
        this.jobs = jobs;
        this.intake = intake;
    }

    /** The jobs go through admission again, and none changes unless all can. A long list stops at a job that has started meanwhile. */
    public CompletableFuture<List<JobView>> amend(
            Caller caller, List<Long> ids, JobEdit change, Consumer<String> notices) {
        Map<Long, JobDemand> demands = new HashMap<>();
        Map<Long, Long> firstOfSpec = new HashMap<>();
        for (long id : ids) {
            JobRecord job = jobs.record(id);
            check(caller, job);
            demands.computeIfAbsent(job.spec().id(), unused -> admitted(caller, job, change, notices));
            firstOfSpec.putIfAbsent(job.spec().id(), id);
        }
        return Instalments.decide(controller, ids.stream().distinct().toList(), ArrayTask.INSTALMENT, (tx, next) -> {
            return jobs.views(next.stream()
                    .map(id -> {
                        JobRecord job = tx.job(id);
                        check(caller, job);
                        JobDemand demand = demands.get(job.spec().id());
                        if (demand == null) {
                            throw Refusal.conflict("job " + id + " has just been changed by someone else; try again");
                        }
                        long first = Objects.requireNonNull(
                                firstOfSpec.get(job.spec().id()));
                        return apply(
                                tx,
                                caller,
                                job,
                                id == first
                                        ? amended(
                                                tx,
                                                job.spec(),
                                                change.dependencies() == null
                                                        ? demand
                                                        : Dependencies.changed(tx, job, demand),
                                                change.script())
                                        : tx.job(first).spec());
                    })
                    .toList());
        });
    }

    /** Gives unfinished jobs that came through Slurm's commands another name or comment. Null leaves one as it is. */
    public CompletableFuture<List<Long>> relabel(
            Caller caller, List<Long> ids, @Nullable String name, @Nullable String comment) {
        RequestChecks.labels(name, comment);
        return Instalments.decide(controller, ids, ArrayTask.INSTALMENT, (tx, next) -> {
            Map<Long, JobSpec> specs = new HashMap<>();
            for (long id : next) {
                JobRecord job = tx.job(id);
                caller.checkMayChange(job);
                JobSpec was = job.spec();
                SlurmJob slurm = was.program().slurm();
                if (slurm == null || job.state().isEnded()) {
                    throw Refusal.wrongState(
                            "job " + id + " has ended, or came from oarsub, which names its files after it");
                }
                tx.put(job.withSpec(specs.computeIfAbsent(
                        was.id(),
                        unused -> amended(
                                tx,
                                was.withName(name == null ? was.name() : name)
                                        .withProgram(was.program()
                                                .withSlurm(comment == null ? slurm : slurm.withComment(comment))),
                                was.demand(),
                                null))));
                JobControl.auditIfAnothers(tx, caller, job, "rename job", Absence.orEmpty(name));
            }
            return next;
        });
    }

    private static JobSpec amended(Transaction tx, JobSpec spec, JobDemand demand, @Nullable KeptScript script) {
        JobSpec amended = JobSubmitter.amend(tx, spec, demand, script);
        Capacity.check(
                tx,
                spec.user(),
                new Footprint(0, Footprint.of(amended).heapBytes(), script == null ? 0 : amended.payloadBytes()));
        return amended;
    }

    private static JobRecord apply(Transaction tx, Caller caller, JobRecord job, JobSpec spec) {
        JobDemand demand = spec.demand();
        tx.state().rules().queue(demand.queue());
        String text =
                demand.planned().stream().map(request -> "-l " + request.text()).collect(Collectors.joining(" "))
                        + " -q " + demand.queue() + (spec.amends() == null ? ", with the script as it is now" : "");
        tx.event(job, "AMEND_JOB", caller.user() + " changed it to " + text);
        JobControl.auditIfAnothers(tx, caller, job, "amend job", text);
        return tx.put(job.withSpec(spec).withStanding(job.standing().withClaimant(false)));
    }

    private static void check(Caller caller, JobRecord job) {
        caller.checkMayChange(job);
        if (job.state() != JobState.WAITING && job.state() != JobState.HOLD) {
            throw JobControl.wrongState(
                    job, "only a waiting or held job can be changed; oarwalltime changes a running job's walltime");
        }
        if (job.demand().isReservation()) {
            throw Refusal.wrongState("job " + job.id() + " is a reservation; delete it, and reserve anew");
        }
    }

    private JobDemand admitted(Caller caller, JobRecord job, JobEdit change, Consumer<String> notices) {
        if (change.script() != null && !caller.owns(job)) {
            throw Refusal.forbidden(
                    "job " + job.id() + " runs as " + job.user() + ", so only they may change its script");
        }
        return intake.admitAgain(caller, job.spec().withDemand(change.applyTo(job.demand())), notices)
                .demand();
    }

    private static List<Request> alternatives(List<Request> old, List<Request> typed) {
        if (typed.stream().allMatch(request -> request.groups().isEmpty())) {
            Optional<Request> timed =
                    typed.stream().filter(Request::hasWalltime).findFirst();
            return old.stream()
                    .map(request -> request.withWalltime(timed.orElse(request).walltime()))
                    .toList();
        }
        return typed.stream()
                .map(request -> request.hasWalltime()
                        ? request
                        : request.withWalltime(old.get(0).walltime()))
                .toList();
    }
}
