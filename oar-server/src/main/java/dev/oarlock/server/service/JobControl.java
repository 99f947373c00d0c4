package dev.oarlock.server.service;

import dev.oarlock.core.agent.ToAgent;
import dev.oarlock.core.job.JobState;
import dev.oarlock.core.job.JobTypes;
import dev.oarlock.core.job.Signal;
import dev.oarlock.core.job.SignalTarget;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.controller.Controller;
import dev.oarlock.server.decision.JobFinisher;
import dev.oarlock.server.decision.Reruns;
import dev.oarlock.server.decision.Signals;
import dev.oarlock.server.decision.Suspensions;
import dev.oarlock.server.decision.Transaction;
import dev.oarlock.server.identity.Caller;
import dev.oarlock.server.state.ArrayTask;
import dev.oarlock.server.state.Ending;
import dev.oarlock.server.state.IdCounters;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.state.Jobs;
import dev.oarlock.server.state.NodeRow;
import dev.oarlock.server.state.Run;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Changes to existing jobs, by their owners or an administrator. */
public final class JobControl {
    private final Controller controller;

    /**
     * What became of one job of a list. A refusal leaves the others as they would have been.
     *
     * @param detail for a signal, the node that it went to; otherwise empty
     */
    public record Result(long job, Optional<Refusal> refusal, String detail) {}

    /** It makes its checks before it changes anything. */
    private interface JobOperation {
        String on(Transaction tx, JobRecord job);
    }

    JobControl(Controller controller) {
        this.controller = controller;
    }

    /** Deleting a job that has ended, or is ending, is no error. */
    public CompletableFuture<List<Result>> delete(Caller caller, List<Long> ids) {
        Jobs live = controller.committed().state().jobs();
        // Jobs go before those that they wait for, or that hold resources, so that none starts because another has
        // gone.
        List<Long> ordered = ids.size() <= ArrayTask.INSTALMENT
                ? ids
                : ids.stream()
                        .sorted(Comparator.comparing((Long id) -> live.get(id)
                                        .filter(job -> job.state().holdsResources())
                                        .isPresent())
                                .thenComparing(Comparator.reverseOrder()))
                        .toList();
        return each(caller, ordered, "delete job", (tx, job) -> {
                    if (!job.state().isEnded()) {
                        JobFinisher.stop(tx, job, Ending.deletedBy(caller.user(), tx.now()));
                    } else if (job.requireEnding().cause() == Ending.Cause.DEPENDENCY) {
                        // Or a retry of its parent would bring it back.
                        Ending deleted = Ending.deletedBy(
                                caller.user(), job.requireEnding().time());
                        tx.event(
                                tx.put(job.withEnding(deleted)), deleted.cause().event(), deleted.message());
                    }
                    return "";
                })
                .thenApply(results -> {
                    Map<Long, Result> byJob = new HashMap<>();
                    results.forEach(result -> byJob.put(result.job(), result));
                    return ids.stream()
                            .map(id -> Objects.requireNonNull(byJob.get(id)))
                            .toList();
                });
    }

    /** With {@code running}, which is for administrators, running jobs are suspended. */
    public CompletableFuture<List<Result>> hold(Caller caller, List<Long> ids, boolean running) {
        return each(caller, ids, "hold job", (tx, job) -> {
            if (running && job.state() == JobState.RUNNING) {
                caller.checkAdministrator("suspend a running job");
                Suspensions.suspend(tx, job, caller.user());
            } else if (job.state() != JobState.WAITING) {
                throw wrongState(
                        job,
                        job.state() == JobState.RUNNING
                                ? "only a waiting job can be held, but an administrator can suspend this one with \"oarhold -r "
                                        + job.id() + "\""
                                : "only a waiting job can be held");
            } else if (job.demand().isReservation()) {
                throw Refusal.wrongState(
                        "job " + job.id() + " is a reservation, which cannot be held; delete it instead");
            } else {
                tx.move(
                        job.withStanding(job.standing().withClaimant(false)),
                        JobState.HOLD,
                        "HOLD_WAITING_JOB",
                        "Held by " + caller.user());
            }
            return "";
        });
    }

    public CompletableFuture<List<Result>> resume(Caller caller, List<Long> ids) {
        return each(caller, ids, "resume job", (tx, job) -> {
            if (job.state() == JobState.SUSPENDED) {
                caller.checkAdministrator("resume a suspended job");
                Suspensions.resume(tx, job, caller.user());
            } else if (job.state() == JobState.HOLD) {
                tx.move(job.pastRestore(), JobState.WAITING, "RESUME_JOB", "Resumed by " + caller.user());
            } else if (job.awaitsRestoredHold()) {
                tx.put(job.pastRestore());
            } else {
                throw wrongState(job, "only a held or suspended job can be resumed");
            }
            return "";
        });
    }

    /** Sends running or ended jobs back to the queue, where they keep their ids. */
    public CompletableFuture<List<Result>> requeue(Caller caller, List<Long> ids) {
        return each(caller, ids, "requeue job", (tx, job) -> {
            if (!job.state().holdsResources() && !job.state().isEnded()) {
                throw wrongState(job, "it is in the queue already");
            }
            if (!job.runsCommand() || job.demand().isReservation()) {
                throw Refusal.wrongState("job " + job.id()
                        + " is interactive or a reservation, or has no command, so it cannot start over");
            }
            if (job.spec().program().slurm() != null && !job.types().requeue()) {
                throw Refusal.wrongState("job " + job.id() + " was submitted with --no-requeue; submit it anew");
            }
            if (job.state().isEnded()) {
                Reruns.reopen(tx, job, caller.user() + " asked for that");
            } else {
                JobFinisher.stop(tx, job, Ending.Cause.REQUEUED, caller.user() + " asked for that");
            }
            return "";
        });
    }

    public CompletableFuture<List<Result>> signal(Caller caller, List<Long> ids, Signal signal, SignalTarget target) {
        return each(caller, ids, "signal job", (tx, job) -> {
            // An interactive job has nothing but its tasks that a user's signal could be meant for.
            SignalTarget meant = target == SignalTarget.ALL && !job.runsCommand() ? SignalTarget.TASKS : target;
            return Signals.send(tx, signallable(tx, job, meant), signal, meant, caller.user());
        });
    }

    public CompletableFuture<List<Result>> checkpoint(Caller caller, List<Long> ids) {
        return each(
                caller,
                ids,
                "checkpoint job",
                (tx, job) -> Signals.checkpoint(
                        tx, signallable(tx, job, job.spec().program().signalTarget()), "by " + caller.user()));
    }

    /** The job's first node may have started the command before its report got here, so Launching will do. */
    private static JobRecord signallable(Transaction tx, JobRecord job, SignalTarget target) {
        if (job.state() != JobState.RUNNING && job.state() != JobState.LAUNCHING) {
            throw wrongState(job, "only a running job can be signalled");
        }
        if (job.state() == JobState.LAUNCHING && !job.inputs().isEmpty()) {
            // The copies can take long, and the node would keep the signal until they are done.
            throw Refusal.wrongState("job " + job.id() + " is staging its inputs; signal it once it runs");
        }
        if (!job.runsCommand() && target != SignalTarget.TASKS) {
            throw Refusal.wrongState("job " + job.id() + " runs no command that could be signalled");
        }
        NodeRow node = tx.nodes().node(job.requireRun().places().get(0));
        if (!node.status().connected()) {
            throw Refusal.wrongState(
                    "the node " + node.name() + " of job " + job.id() + " does not answer; try again when it does");
        }
        return job;
    }

    /** Moves waiting jobs to the front of their queues, where they keep the order of the list. */
    public CompletableFuture<List<Result>> promote(Caller caller, List<Long> ids) {
        List<Long> lastFirst = new ArrayList<>(ids);
        Collections.reverse(lastFirst);
        return administer(caller, lastFirst, "move job to front", (tx, job) -> {
            if ((job.state() != JobState.WAITING && job.state() != JobState.HOLD)
                    || job.demand().isReservation()) {
                throw wrongState(job, "only a job that waits its turn can be moved to the front");
            }
            tx.event(job, "PROMOTE_JOB", "Moved to the front by " + caller.user());
            tx.put(job.withStanding(job.standing().withPromotion(tx.nextId(IdCounters.Kind.EVENT))));
            return "";
        });
    }

    /** Makes running jobs best-effort, or no longer so. The detail says which. */
    public CompletableFuture<List<Result>> toggleBestEffort(Caller caller, List<Long> ids) {
        return administer(caller, ids, "toggle best effort", (tx, job) -> {
            if (job.state() != JobState.RUNNING) {
                throw wrongState(job, "only a running job's type can be changed");
            }
            boolean was = job.isBestEffort();
            JobTypes types =
                    was ? job.types().without(JobTypes.BESTEFFORT) : job.types().with(JobTypes.BESTEFFORT);
            String now = was ? "no longer best-effort" : "now best-effort";
            tx.event(job, was ? "DELETE_BESTEFFORT_JOB_TYPE" : "ADD_BESTEFFORT_JOB_TYPE", "It is " + now);
            tx.put(job.withRun(job.requireRun().withTerms(Run.Terms.ORDINARY))
                    .withSpec(job.spec()
                            .amended(
                                    tx.nextId(IdCounters.Kind.SPEC),
                                    job.demand().withTypes(types))));
            return now;
        });
    }

    /** Frees the resources of Finishing jobs without their nodes' word that they are clean. */
    public CompletableFuture<List<Result>> forceEnd(Caller caller, List<Long> ids) {
        return administer(caller, ids, "force job to end", (tx, job) -> {
            if (job.state() != JobState.FINISHING) {
                throw wrongState(job, "only a Finishing job can be forced to end; delete it first");
            }
            tx.event(job, "FORCE_TERMINATE_FINISHING_JOB", "Forced to end by " + caller.user());
            Run run = job.requireRun();
            tx.sendToNodes(run, node -> new ToAgent.Stop(run.uuid(), node));
            JobFinisher.giveUp(tx, job, node -> true);
            return "";
        });
    }

    private CompletableFuture<List<Result>> administer(
            Caller caller, List<Long> ids, String name, JobOperation action) {
        caller.checkAdministrator(name.replace("job", "a job"));
        return each(caller, ids, name, (tx, job) -> {
            String detail = action.on(tx, job);
            if (caller.owns(job)) {
                tx.audit(caller.user(), name, Long.toString(job.id()), detail);
            }
            return detail;
        });
    }

    private CompletableFuture<List<Result>> each(Caller caller, List<Long> ids, String name, JobOperation action) {
        return Instalments.decide(controller, ids, ArrayTask.INSTALMENT, (tx, next) -> {
            List<Result> results = new ArrayList<>();
            for (long id : next) {
                try {
                    JobRecord job = tx.job(id);
                    caller.checkMayChange(job);
                    String detail = action.on(tx, job);
                    auditIfAnothers(tx, caller, job, name, detail);
                    results.add(new Result(id, Optional.empty(), detail));
                } catch (Refusal refusal) {
                    results.add(new Result(id, Optional.of(refusal), ""));
                }
            }
            return results;
        });
    }

    static void auditIfAnothers(Transaction tx, Caller caller, JobRecord job, String action, String detail) {
        if (!caller.owns(job)) {
            tx.audit(caller.user(), action, Long.toString(job.id()), detail);
        }
    }

    static Refusal wrongState(JobRecord job, String rule) {
        return Refusal.wrongState("job " + job.id() + " is " + job.state().text() + "; " + rule);
    }
}
