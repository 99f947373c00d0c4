package dev.oarlock.server.service;

import dev.oarlock.core.filter.Vocabulary;
import dev.oarlock.core.job.JobTypes;
import dev.oarlock.core.plan.Planner;
import dev.oarlock.core.plan.explain.Misfit;
import dev.oarlock.core.request.Request;
import dev.oarlock.core.request.RequestBinder;
import dev.oarlock.core.request.Walltime;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.admission.Admission;
import dev.oarlock.server.admission.Application;
import dev.oarlock.server.admission.Deployment;
import dev.oarlock.server.controller.Controller;
import dev.oarlock.server.controller.View;
import dev.oarlock.server.state.Dependency;
import dev.oarlock.server.state.JobDemand;
import dev.oarlock.server.state.Nodes;
import dev.oarlock.server.state.Rules;
import dev.oarlock.server.state.State;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Binds, admits and sizes up what a user asks for. It runs on the caller's thread, against the last commit. */
final class JobIntake {
    private final Controller controller;
    private final Planner planner;
    private final Admission admission;
    private volatile @Nullable Names names;

    private record Names(Nodes nodes, Rules rules, Vocabulary vocabulary) {}

    /** What admission made of an application. */
    record Admitted(String project, JobDemand demand) {}

    JobIntake(Controller controller, Planner planner, Admission admission) {
        this.controller = controller;
        this.planner = planner;
        this.admission = admission;
    }

    @SuppressWarnings("ReferenceEquality") // Both are immutable, and comparing them would cost O(nodes).
    Vocabulary vocabulary(State state) {
        Names known = names;
        if (known == null || known.nodes() != state.nodes() || known.rules() != state.rules()) {
            known = new Names(state.nodes(), state.rules(), state.vocabulary());
            names = known;
        }
        return known.vocabulary();
    }

    /** The application's names need not be bound yet. */
    Admitted admit(Application typed, List<Dependency> dependencies, int arrayCap, Consumer<String> notices) {
        View view = controller.view();
        Vocabulary vocabulary = vocabulary(view.state());
        RequestBinder binder = new RequestBinder(vocabulary, notices);
        Application bound = typed.asking(
                typed.alternatives().stream().map(binder::bind).toList(), vocabulary.bind(typed.filter(), notices));
        Application job = Deployment.admit(admission.admit(bound, view, vocabulary, notices), vocabulary, binder);
        List<Request> kept = new ArrayList<>();
        List<Request> planned = new ArrayList<>();
        List<String> dropped = new ArrayList<>();
        for (Request request : job.alternatives()) {
            Request whole = binder.withTokens(
                    binder.where(request, job.filter().and(job.imposed())),
                    job.types().tokens());
            Optional<Misfit> misfit = planner.misfit(view.snapshot(), whole);
            if (misfit.isEmpty()) {
                kept.add(request);
                planned.add(whole);
            } else {
                dropped.add((job.alternatives().size() > 1 ? "-l " + request.text() + ": " : "")
                        + misfit.get().text());
            }
        }
        if (kept.isEmpty()) {
            throw new Refusal(Refusal.Kind.IMPOSSIBLE, String.join("\n", dropped));
        }
        dropped.forEach(why -> notices.accept("an alternative is dropped, since it can never fit: " + why));
        JobDemand demand = new JobDemand(
                job.queue(), kept, job.filter(), planned, job.types(), dependencies, arrayCap, job.reservedFor());
        checkDates(demand);
        WaitNotices.warning(job, demand, view, planner, controller.now()).ifPresent(notices);
        return new Admitted(job.project(), demand);
    }

    private void checkDates(JobDemand demand) {
        JobTypes types = demand.types();
        long earliest = Math.max(
                Math.max(controller.now(), demand.reservedFor()),
                types.postpone().orElse(0));
        if (types.expire().orElse(Long.MAX_VALUE) <= earliest) {
            throw new Refusal(
                    Refusal.Kind.IMPOSSIBLE, "the job would expire before it can start; give a later expire= date");
        }
        if (types.deadline().orElse(Long.MAX_VALUE) < earliest + demand.shortestWalltime()) {
            throw new Refusal(
                    Refusal.Kind.IMPOSSIBLE,
                    "with a walltime of " + Walltime.text(demand.shortestWalltime())
                            + " the job cannot end by its deadline; ask for less time, or give a later deadline= date");
        }
    }
}
