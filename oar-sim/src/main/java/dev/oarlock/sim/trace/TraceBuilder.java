package dev.oarlock.sim.trace;

import dev.oarlock.core.replay.Setup;
import dev.oarlock.core.replay.TraceJob;
import dev.oarlock.core.request.Request;
import dev.oarlock.core.request.Walltime;
import dev.oarlock.core.workload.Job;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.stream.IntStream;

/**
 * Collects the jobs that a log's reader keeps, counts those that it drops or changes, and puts them in order of
 * submission.
 */
final class TraceBuilder {
    /** Far beyond any log, and small enough that sums of times cannot overflow. */
    static final long LATEST_TIME = 1L << 40;

    private final List<TraceJob> jobs = new ArrayList<>();
    private final Map<String, Long> dropped = new LinkedHashMap<>();
    private final Map<String, Long> adjusted = new LinkedHashMap<>();
    private final Map<Request, List<Request>> requests = new HashMap<>();
    private final Map<String, String> names = new HashMap<>();
    private final Map<String, Long> leftOut = new HashMap<>();
    private final List<Omissions.Column> missing = new ArrayList<>();
    private long records;

    void drop(String cause) {
        records++;
        dropped.merge(cause, 1L, Long::sum);
    }

    void adjust(String cause) {
        adjusted.merge(cause, 1L, Long::sum);
    }

    /** One more job has a resource that the replay does not model. */
    void leaveOut(String resource) {
        leftOut.merge(resource, 1L, Long::sum);
    }

    void lack(Omissions.Column column) {
        missing.add(column);
    }

    Omissions omissions() {
        return new Omissions(leftOut, missing);
    }

    /** A job ranked after those kept so far. Jobs with equal requests or users share one copy. */
    Job.Builder job(String user, long submitTime, Request request) {
        return Job.builder(jobs.size() + 1L, shared(user), submitTime, requests.computeIfAbsent(request, List::of));
    }

    String shared(String name) {
        return names.computeIfAbsent(name, same -> same);
    }

    /** The walltime to plan with: the one requested if it is above 0, and otherwise the run time. */
    long walltime(long requested, long run) {
        if (requested <= 0) {
            adjust("no walltime, so the run time stands for it");
        }
        return Math.min(requested > 0 ? requested : run, Walltime.LONGEST);
    }

    void keep(TraceJob job) {
        records++;
        if (job.run() > job.job().walltime()) {
            adjust("ran past the walltime, and is stopped there");
        }
        jobs.add(job);
    }

    Trace trace(
            InputLines lines,
            Optional<Setup> setup,
            OptionalInt coresPerNode,
            OptionalLong epoch,
            List<String> credits) {
        Trace.Origin origin = new Trace.Origin(
                lines.name(), lines.sha256(), records, setup, coresPerNode, epoch, credits, omissions());
        return new Trace(origin, ranked(), dropped, adjusted);
    }

    /** By submit time, and among equals as they came. Ids must rise in that order, so they may have to be given anew. */
    List<TraceJob> ranked() {
        jobs.sort(Comparator.comparingLong(TraceJob::submitTime));
        if (IntStream.range(1, jobs.size())
                .allMatch(at -> jobs.get(at - 1).job().id() < jobs.get(at).job().id())) {
            return Collections.unmodifiableList(jobs);
        }
        Map<Long, Long> ids = new HashMap<>();
        for (int at = 0; at < jobs.size(); at++) {
            TraceJob job = jobs.get(at);
            List<Long> parents = job.job().parents().stream()
                    .filter(ids::containsKey)
                    .map(ids::get)
                    .toList();
            ids.put(job.job().id(), at + 1L);
            jobs.set(at, job.moved(at + 1L, job.submitTime(), parents));
        }
        return Collections.unmodifiableList(jobs);
    }
}
