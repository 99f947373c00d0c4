package dev.oarlock.server.importing;

import dev.oarlock.core.filter.Filter;
import dev.oarlock.core.filter.Vocabulary;
import dev.oarlock.core.job.JobState;
import dev.oarlock.core.request.Request;
import dev.oarlock.core.request.RequestBinder;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.decision.JobSubmitter;
import dev.oarlock.server.decision.Transaction;
import dev.oarlock.server.identity.Caller;
import dev.oarlock.server.request.JobRequest;
import dev.oarlock.server.state.JobDemand;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.state.JobSpec;
import dev.oarlock.server.store.oar.OarJob;
import dev.oarlock.server.store.oar.OarRow;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Decides what becomes of each of OAR's jobs. A job is here already if its id has the same owner and time of submission. */
final class JobImport {
    private final Importer.Target target;
    private final Importer.Options options;
    private final ImportReport report;
    private final NodeImport nodes;
    private final FinishedJobImport finished;
    private final Vocabulary vocabulary;
    private final Map<Long, Integer> arraySizes;
    private final long purgedBefore;

    /** The unfinished jobs that are not here, and that others therefore cannot wait for. */
    private final Set<Long> absent = new HashSet<>();

    private long accountedCoreSeconds;

    JobImport(
            Importer.Target target,
            Importer.Options options,
            ImportReport report,
            NodeImport nodes,
            Vocabulary vocabulary,
            Map<Long, Integer> arraySizes) {
        this.target = target;
        this.options = options;
        this.report = report;
        this.nodes = nodes;
        this.finished = new FinishedJobImport(nodes, report);
        this.vocabulary = vocabulary;
        this.arraySizes = arraySizes;
        this.purgedBefore = target.service().accounting().purgedBefore();
    }

    /** Of the jobs seen so far that OAR has added to its own totals. */
    long accountedCoreSeconds() {
        return accountedCoreSeconds;
    }

    /** Returns when these jobs are durable. */
    void add(List<OarJob> jobs) {
        Map<Long, JobRecord> present = target
                .history()
                .jobs(jobs.stream().map(OarJob::id).toList())
                .stream()
                .collect(Collectors.toMap(JobRecord::id, job -> job));
        List<Consumer<Transaction>> history = new ArrayList<>();
        List<OarJob> unfinished = new ArrayList<>();
        for (OarJob old : jobs) {
            JobRecord here = present.get(old.id());
            addToCheck(old);
            if (here != null
                    && (!here.user().equals(old.row().text("job_user"))
                            || here.submitTime() != old.row().number("submission_time"))) {
                leave(old, "this cluster has given the id to a job of its own");
            } else if (here != null) {
                follow(old, here, history);
            } else if (!old.state().isEnded()) {
                unfinished.add(old);
            } else if (FinishedJobImport.endOf(old) < purgedBefore) {
                report.omit("job", old.id(), "jobs of that age have been purged here, and it might be counted twice");
            } else {
                JobSpec spec = finished.spec(old, arraySizes.get(old.arrayId()));
                report.count("finished jobs", 1);
                history.add(tx -> {
                    tx.rows().imported(old.id());
                    finished.store(tx, old, spec);
                });
            }
        }
        if (!history.isEmpty()) {
            decide(tx -> history.forEach(change -> change.accept(tx)));
        }
        unfinished.forEach(this::addUnfinished);
    }

    private void addToCheck(OarJob old) {
        if (old.ran() && old.row().text("accounted").equals("YES")) {
            accountedCoreSeconds += nodes.coresAmong(old.resources())
                    * (old.row().number("stop_time") - old.row().number("start_time"));
        }
    }

    /** A job that still waits here must not run a second time after OAR has started it. */
    private void follow(OarJob old, JobRecord here, List<Consumer<Transaction>> changes) {
        Predicate<Transaction> unstarted =
                tx -> tx.jobs().get(old.id()).filter(job -> job.run() == null).isPresent();
        if (here.run() != null || here.state().isEnded() || waits(old)) {
            report.count("jobs that were here already", 1);
        } else if (old.state().isEnded()) {
            JobSpec spec = finished.spec(old, here.spec().arraySize());
            report.count("finished jobs", 1);
            changes.add(tx -> {
                if (unstarted.test(tx)) {
                    finished.store(tx, old, spec);
                }
            });
        } else {
            report.omit(
                    "job", old.id(), "OAR has started it since, so it is on hold here; import again when it has ended");
            changes.add(tx -> tx.jobs()
                    .get(old.id())
                    .filter(job -> job.state() == JobState.WAITING)
                    .ifPresent(job -> tx.move(job, JobState.HOLD, "OAR has started it")));
        }
    }

    private static boolean waits(OarJob old) {
        return Set.of(JobState.WAITING, JobState.HOLD, JobState.TO_ACK_RESERVATION)
                .contains(old.state());
    }

    private void leave(OarJob old, String why) {
        absent.add(old.id());
        report.omit("job", old.id(), why);
    }

    private void addUnfinished(OarJob old) {
        Optional<Long> missing = Stream.concat(old.parents().stream(), old.container().stream())
                .filter(absent::contains)
                .findFirst();
        if (!waits(old)) {
            leave(old, "it is running in OAR; import again when it has ended");
        } else if (options.historyOnly()) {
            leave(old, "it has not run, and --history-only was given");
        } else if (old.program().interactive()) {
            leave(old, "it is interactive, and its terminal waits on OAR");
        } else if (missing.isPresent()) {
            leave(old, "it waits for job " + missing.get() + ", which is not here; import again when that one is");
        } else {
            try {
                submit(old);
                report.count("waiting jobs", 1);
            } catch (Refusal refusal) {
                leave(old, refusal.getMessage());
            }
        }
    }

    /** It goes through admission, as its owner's. A dry run has no nodes to try it on, and checks only its names. */
    private void submit(OarJob old) {
        OarRow row = old.row();
        JobRequest asked = JobRequest.of(old.program())
                .name(row.text("job_name"))
                .project(row.text("project"))
                .queue(row.text("queue_name"))
                .alternatives(old.alternatives().stream()
                        .map(one -> Request.parse(one.resources(), notice -> {}).withWalltime(one.walltime()))
                        .toList())
                .filter(Filter.parse(old.condition()))
                .types(old.types())
                .reservedFor(old.reservedFor())
                .build();
        if (options.dryRun()) {
            vocabulary.bind(asked.filter(), notice -> {});
            asked.alternatives().forEach(new RequestBinder(vocabulary, notice -> {})::bind);
            return;
        }
        // OAR has already decided that the owner may use the job's queue.
        Caller owner = new Caller(row.text("job_user"), row.text("queue_name").equals("admin"), options.zone());
        JobSpec admitted = target.service().submissions().admitted(owner, asked);
        JobDemand demand = admitted.demand().withDependencies(old.dependencies());
        decide(tx -> {
            JobRecord job = old.waiting(FinishedJobImport.stored(
                    tx,
                    old,
                    admitted.with()
                            .demand(demand)
                            .firstJob(old.arrayId())
                            .arraySize(arraySizes.get(old.arrayId()))
                            .build()));
            tx.rows().imported(job.id());
            if (demand.isReservation()) {
                JobSubmitter.reserve(tx, job, options.zone());
            } else {
                tx.add(old.state() == JobState.HOLD ? job.withState(JobState.HOLD) : job, "Imported from OAR");
            }
        });
    }

    private void decide(Consumer<Transaction> change) {
        if (!options.dryRun()) {
            target.decide(tx -> {
                change.accept(tx);
                return true;
            });
        }
    }
}
