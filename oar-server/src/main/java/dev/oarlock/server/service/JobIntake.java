package dev.oarlock.server.service;

import dev.oarlock.core.filter.Filter;
import dev.oarlock.core.filter.Vocabulary;
import dev.oarlock.core.job.JobTypes;
import dev.oarlock.core.job.Notification;
import dev.oarlock.core.plan.Planner;
import dev.oarlock.core.plan.explain.Misfit;
import dev.oarlock.core.plan.search.Bisection;
import dev.oarlock.core.request.Count;
import dev.oarlock.core.request.Group;
import dev.oarlock.core.request.Level;
import dev.oarlock.core.request.Request;
import dev.oarlock.core.request.RequestBinder;
import dev.oarlock.core.request.Walltime;
import dev.oarlock.core.site.Access;
import dev.oarlock.core.text.Absence;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.admission.Admission;
import dev.oarlock.server.admission.AdmissionContext;
import dev.oarlock.server.admission.Application;
import dev.oarlock.server.admission.Deployment;
import dev.oarlock.server.admission.Memberships;
import dev.oarlock.server.config.Settings;
import dev.oarlock.server.controller.CommittedState;
import dev.oarlock.server.controller.Controller;
import dev.oarlock.server.identity.Caller;
import dev.oarlock.server.request.JobProgram;
import dev.oarlock.server.request.JobRequest;
import dev.oarlock.server.request.RequestChecks;
import dev.oarlock.server.state.AdmissionRule;
import dev.oarlock.server.state.JobDemand;
import dev.oarlock.server.state.JobDemandBuilder;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.state.JobSpec;
import dev.oarlock.server.state.JobSpecBuilder;
import dev.oarlock.server.state.Nodes;
import dev.oarlock.server.state.Rules;
import dev.oarlock.server.state.State;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Turns a request into the spec that is stored: checks it, binds its names, applies the site's rules, and refuses what can
 * never fit. It runs on the caller's thread, against the last commit.
 */
final class JobIntake {

    private static final long MINUTE = 60;

    private final Controller controller;
    private final Planner planner;
    private final Admission admission;
    private final Settings settings;
    private volatile @Nullable Names names;

    private record Names(Nodes nodes, Rules rules, Vocabulary vocabulary, GpuModels models) {}

    JobIntake(Controller controller, Planner planner, Admission admission, Settings settings) {
        this.settings = settings;
        this.controller = controller;
        this.planner = planner;
        this.admission = admission;
    }

    Vocabulary vocabulary(State state) {
        return names(state).vocabulary();
    }

    @SuppressWarnings("ReferenceEquality") // Both are immutable, and comparing them would cost O(nodes).
    private Names names(State state) {
        Names known = names;
        if (known == null || known.nodes() != state.nodes() || known.rules() != state.rules()) {
            known = new Names(state.nodes(), state.rules(), state.vocabulary(), new GpuModels(state.nodes()));
            names = known;
        }
        return known;
    }

    /** The spec has no ids yet. The recurrence is as in {@link Application}. */
    JobSpec admit(Caller caller, JobRequest request, @Nullable Long recurrence, Consumer<String> notices) {
        long now = controller.now();
        RequestChecks.check(request, settings.limits(), now, caller.zone());
        Application typed = new Application(
                caller.user(),
                caller.administrator(),
                Absence.orEmpty(request.name()),
                Objects.requireNonNullElse(request.project(), Access.NO_PROJECT),
                Absence.orEmpty(request.queue()),
                request.alternatives(),
                request.filter(),
                Filter.ALWAYS,
                JobTypes.parse(request.types(), caller.zone(), now),
                request.program().interactive(),
                request.reservedFor() == null ? 0 : Math.max(now, request.reservedFor()),
                Absence.orZero(request.array().size()),
                Absence.orZero(recurrence));
        JobSpecBuilder spec = JobSpecBuilder.builder()
                .user(caller.user())
                .name(request.name())
                .program(request.program())
                .arraySize(request.array().size())
                .arrayIndices(request.array().indices())
                .payloadBytes(request.payload().bytes());
        JobDemandBuilder demand = JobDemandBuilder.builder()
                .dependencies(request.dependencies())
                .arrayCap(request.array().cap());
        JobSpec admitted = request.untimed()
                ? longestAllowed(spec, typed, demand, notices)
                : complete(spec, typed, demand, notices);
        warn(admitted, notices);
        WaitNotices.aboutBudgets(admitted, controller.committed(), planner, now).forEach(notices);
        return admitted;
    }

    /** For a stored job that is changed or copied, and must meet today's rules. */
    JobSpec admitAgain(Caller caller, JobSpec spec, Consumer<String> notices) {
        return complete(
                spec.with(),
                application(spec, caller.administrator()),
                spec.demand().with(),
                notices);
    }

    Memberships memberships() {
        return admission.memberships();
    }

    /** The rule that keeps a running job from having this walltime. */
    Optional<Admission.Cap> cap(JobRecord job, long walltime, CommittedState view) {
        Request request = job.demand().alternatives().get(job.requireRun().alternative());
        return admission.cap(
                application(job.spec(), settings.isAdministrator(job.user()))
                        .asking(
                                List.of(request.withWalltime(walltime)),
                                job.demand().filter()),
                view,
                vocabulary(view.state()));
    }

    private static Application application(JobSpec spec, boolean administrator) {
        JobDemand demand = spec.demand();
        return new Application(
                spec.user(),
                administrator,
                Absence.orEmpty(spec.name()),
                spec.project(),
                demand.queue(),
                demand.alternatives(),
                demand.filter(),
                Filter.ALWAYS,
                demand.types(),
                spec.program().interactive(),
                Absence.orZero(demand.reservedFor()),
                Absence.orZero(spec.arraySize()),
                0);
    }

    /** Rules and plugins can only be asked about one walltime at a time, so it is sought by halving, to the minute. */
    private JobSpec longestAllowed(
            JobSpecBuilder spec, Application typed, JobDemandBuilder asked, Consumer<String> notices) {
        CommittedState view = controller.committed();
        Long ofQueue = view.state()
                .rules()
                .queue(typed.queue().isEmpty() ? "default" : typed.queue())
                .maxWalltime();
        long top = Math.min(Walltime.UNLIMITED, Objects.requireNonNullElse(ofQueue, Long.MAX_VALUE));
        LongFunction<Application> lasting = seconds -> typed.asking(
                typed.alternatives().stream()
                        .map(request -> request.withWalltime(seconds))
                        .toList(),
                typed.filter());
        LongPredicate allowed = seconds -> {
            try {
                JobSpec tried = complete(spec, lasting.apply(seconds), asked, notice -> {});
                return WaitNotices.brokenQuota(tried.user(), tried.project(), tried.demand(), view, planner)
                        .isEmpty();
            } catch (Refusal refusal) {
                return false;
            }
        };
        long walltime = allowed.test(top) || !allowed.test(MINUTE)
                ? top
                : MINUTE * Bisection.largest(1, top / MINUTE, minutes -> allowed.test(minutes * MINUTE));
        // A rule may cut it further, which is no news to someone who has asked for none.
        long cut = complete(spec, lasting.apply(walltime), asked, notice -> {})
                .demand()
                .shortestWalltime();
        return complete(spec, lasting.apply(cut), asked, notices);
    }

    /** As in Slurm, a batch job that only lacks nodes is taken, and waits for the cluster to grow. */
    private boolean mayWaitForNodes(JobProgram program, Request request, CommittedState view) {
        List<Group> onOneHost = request.groups().stream()
                .map(group -> group.withLevels(group.levels().stream()
                        .map(level -> level.property().equals(Level.HOST)
                                        || group.levels().size() == 1
                                ? new Level(level.property(), Count.of(1))
                                : level)
                        .toList()))
                .toList();
        return program.slurm() != null
                && !program.interactive()
                && planner.misfit(view.snapshot(), new Request(onOneHost, request.walltime()))
                        .isEmpty();
    }

    /** Fills in what admission decides: the project, the queue, the types and the resources. */
    private JobSpec complete(JobSpecBuilder spec, Application typed, JobDemandBuilder asked, Consumer<String> notices) {
        CommittedState view = controller.committed();
        Vocabulary vocabulary = vocabulary(view.state());
        RequestBinder binder = new RequestBinder(vocabulary, notices);
        Application bound = typed.asking(
                typed.alternatives().stream().map(binder::bind).toList(), vocabulary.bind(typed.filter(), notices));
        Application job = Deployment.admit(admission.admit(bound, view, vocabulary, notices), vocabulary, binder);
        List<Request> kept = new ArrayList<>();
        List<Request> planned = new ArrayList<>();
        List<String> dropped = new ArrayList<>();
        for (Request request : new LinkedHashSet<>(job.alternatives())) {
            Request anyDevice = binder.withTokens(
                    binder.where(request, job.filter().and(job.imposed())),
                    job.types().tokens());
            Request whole = names(view.state()).models().withoutMig(anyDevice);
            Optional<Misfit> misfit = planner.misfit(view.snapshot(), whole);
            Predicate<Request> open = one -> job.types().besteffort()
                    || job.types().inner().isPresent()
                    || planner.isOpenTo(view.snapshot(), job.project(), one);
            Request unimposed = binder.withTokens(
                    binder.where(request, job.filter()), job.types().tokens());
            if (misfit.isEmpty() && !open.test(whole)) {
                dropped.add(
                        "It fits only nodes that another project owns. Add -t besteffort to borrow them while they are idle, or ask for less.");
            } else if (misfit.isPresent()
                    && planner.misfit(view.snapshot(), anyDevice).isEmpty()) {
                dropped.add(
                        "It fits only MIG instances, and a process can use just one of those. Ask for one GPU or, with a process for each, add -p \"gpu_model LIKE '%MIG%'\".");
            } else if (misfit.isPresent()
                    && planner.misfit(view.snapshot(), unimposed).isEmpty()) {
                dropped.add(blame(job, unimposed, view, binder));
            } else if (misfit.isEmpty()) {
                List<Request> variants = names(view.state()).models().variants(planner, view.snapshot(), whole, open);
                kept.addAll(Collections.nCopies(variants.size(), request));
                planned.addAll(variants);
            } else if (job.alternatives().size() == 1 && mayWaitForNodes(spec.program(), whole, view)) {
                kept.add(request);
                planned.add(whole);
                notices.accept("the job cannot start until the cluster has grown. "
                        + misfit.get().text());
            } else {
                dropped.add((job.alternatives().size() > 1 ? "-l " + request.text() + ": " : "")
                        + misfit.get().text());
            }
        }
        if (kept.isEmpty()) {
            throw Refusal.impossible(String.join("\n", dropped));
        }
        dropped.forEach(why -> notices.accept("an alternative is dropped, since it can never fit: " + why));
        JobDemand demand = asked.reservedFor(Absence.unlessZero(job.reservedFor()))
                .queue(job.queue())
                .alternatives(kept)
                .filter(job.filter())
                .planned(planned)
                .types(job.types())
                .build();
        checkDates(demand);
        WaitNotices.warning(job, demand, view, planner, controller.now()).ifPresent(notices);
        return spec.project(job.project()).demand(demand).build();
    }

    /** For a request that would fit, but for what the site requires of its hosts. */
    private String blame(Application job, Request unimposed, CommittedState view, RequestBinder binder) {
        Map<AdmissionRule, Filter> applied = new LinkedHashMap<>(Admission.requirements(
                new AdmissionContext(view.state(), vocabulary(view.state()), settings.jobs(), notice -> {})));
        applied.values().removeIf(required -> !conjuncts(job.imposed()).containsAll(conjuncts(required)));
        List<AdmissionRule> alone = applied.entrySet().stream()
                .filter(rule -> planner.misfit(view.snapshot(), binder.where(unimposed, rule.getValue()))
                        .isPresent())
                .map(Map.Entry::getKey)
                .toList();
        String rules = (alone.isEmpty() ? applied.keySet() : alone)
                .stream()
                        .map(rule -> "admission rule " + rule.id() + " (" + rule.text() + ")")
                        .collect(Collectors.joining(" and "));
        return "The request fits the cluster, but not the hosts that the site keeps this job to, by "
                + (rules.isEmpty() ? "the condition " + job.imposed().text() : rules) + ". Ask an administrator.";
    }

    private static List<Filter> conjuncts(Filter filter) {
        return filter instanceof Filter.And and ? and.parts() : List.of(filter);
    }

    private void warn(JobSpec spec, Consumer<String> notices) {
        long checkpoint = Absence.orZero(spec.program().checkpointSeconds());
        long walltime = spec.demand().shortestWalltime();
        if (checkpoint >= walltime && spec.program().checkpointTarget() == null) {
            notices.accept("--checkpoint " + checkpoint + " is no shorter than the walltime of "
                    + Walltime.text(walltime) + ", so the signal comes as the job starts, and may end it");
        }
        if (settings.notices().mailServer() == null
                && spec.program()
                        .parsedNotification()
                        .filter(how -> how.method() == Notification.Method.MAIL)
                        .isPresent()) {
            notices.accept("no mail will come, since this cluster has no mail_server");
        }
    }

    private void checkDates(JobDemand demand) {
        JobTypes types = demand.types();
        long earliest = Math.max(
                Math.max(controller.now(), Absence.orZero(demand.reservedFor())),
                types.postpone().orElse(0));
        if (types.expire().orElse(Long.MAX_VALUE) <= earliest) {
            throw Refusal.impossible("the job would expire before it can start; give a later expire= date");
        }
        if (types.deadline().orElse(Long.MAX_VALUE) < earliest + demand.shortestWalltime()) {
            throw Refusal.impossible("with a walltime of " + Walltime.text(demand.shortestWalltime())
                    + " the job cannot end by its deadline; ask for less time, or give a later deadline= date");
        }
    }
}
