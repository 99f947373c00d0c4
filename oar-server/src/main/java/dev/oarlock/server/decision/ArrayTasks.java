package dev.oarlock.server.decision;

import dev.oarlock.core.job.JobState;
import dev.oarlock.server.state.ArrayTask;
import dev.oarlock.server.state.Ending;
import dev.oarlock.server.state.Footprint;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.state.JobSpec;
import dev.oarlock.server.state.ParameterLines;
import dev.oarlock.server.store.JobHistory;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** Stores and ends the jobs of large arrays, an instalment in each decision. */
public final class ArrayTasks {
    private static final int INSTALMENT_CHARACTERS = 1 << 20;

    private ArrayTasks() {}

    /** Cuts the parameters of an array into those of its instalments. */
    public static List<ArrayTask.Parameters> split(long spec, List<String> lines) {
        List<ArrayTask.Parameters> instalments = new ArrayList<>();
        int first = 0;
        long characters = 0;
        for (int end = 1; end <= lines.size(); end++) {
            characters += lines.get(end - 1).length();
            if (end == lines.size() || end - first == ArrayTask.INSTALMENT || characters >= INSTALMENT_CHARACTERS) {
                instalments.add(new ArrayTask.Parameters(
                        spec, lines.size() - first, new ParameterLines(lines.subList(first, end))));
                first = end;
                characters = 0;
            }
        }
        return instalments;
    }

    public static void doInstalment(Transaction tx) {
        ArrayTask task = next(tx);
        if (task.jobsToStore() > 0) {
            JobHistory history = tx.context().history();
            JobSpec spec = tx.jobs().spec(task.specId()).orElseGet(() -> history.spec(task.specId()));
            store(tx, spec, task, isGivenUp(task) ? Optional.empty() : history.parameters(task));
        } else {
            end(tx, task);
        }
    }

    /** For an instalment that has failed. The rest of its array ends in Error, and if even that fails it is left out. */
    public static void giveUp(Transaction tx) {
        ArrayTask task = next(tx);
        tx.put(
                isGivenUp(task)
                        ? task.withJobsToStore(0).withEnding(null)
                        : task.withEnding(JobFinisher.unreadable(tx.now())));
    }

    private static boolean isGivenUp(ArrayTask task) {
        return task.ending() != null && task.ending().cause() == Ending.Cause.UNREADABLE;
    }

    /** The array with the least left to store goes first, so that a small one never waits for a large one. */
    private static ArrayTask next(Transaction tx) {
        return Collections.min(tx.state().arrayTasks(), Comparator.comparingInt(ArrayTask::jobsToStore));
    }

    /** Stores the next jobs, and what is then left of the task. */
    static void store(Transaction tx, JobSpec spec, ArrayTask task, Optional<ParameterLines> parameters) {
        List<String> lines = parameters
                .map(ParameterLines::lines)
                .orElseGet(() -> Collections.nCopies(Math.min(ArrayTask.INSTALMENT, task.jobsToStore()), ""));
        int place = spec.jobCount() - task.jobsToStore();
        for (String line : lines) {
            JobRecord job = JobRecord.waiting(
                            spec.firstJob() + place,
                            spec,
                            new JobRecord.ArrayPlace(spec.firstJob(), spec.indexAt(place++), line),
                            task.submittedAt())
                    .withStanding(JobRecord.Standing.PLAIN.withRestored(task.restored()));
            tx.rows().markNew(job.id());
            JobRecord stored = tx.add(task.held() ? job.withState(JobState.HOLD) : job, "Submitted by " + spec.user());
            if (task.ending() != null) {
                JobFinisher.stop(tx, stored, task.ending());
            }
        }
        long bytes = Footprint.ofJobs(
                        lines.size(), parameters.map(ParameterLines::bytes).orElse(0L))
                .heapBytes();
        if (lines.size() < spec.jobCount()) {
            tx.put(task.withJobsToStore(task.jobsToStore() - lines.size())
                    .withBytesToStore(task.bytesToStore() - bytes));
        }
    }

    /** From now on no job of the spec starts, and instalments end those that wait. */
    static void endLater(Transaction tx, JobSpec spec, Ending ending) {
        tx.put(tx.state()
                .arrayTask(spec.id())
                .orElse(new ArrayTask(spec.id(), spec.user(), tx.now(), false, false, 0, 0, null))
                .withEnding(ending));
    }

    static boolean isToBeEnded(Transaction tx, JobRecord job) {
        return tx.state().arrayTask(job.spec().id()).map(ArrayTask::ending).isPresent();
    }

    private static void end(Transaction tx, ArrayTask task) {
        List<JobRecord> waiting = tx.jobs()
                .withSpec(task.specId())
                .filter(job -> !job.state().holdsResources())
                .limit(ArrayTask.INSTALMENT)
                .toList();
        waiting.forEach(job -> JobFinisher.stop(tx, job, Objects.requireNonNull(task.ending())));
        if (waiting.size() < ArrayTask.INSTALMENT) {
            tx.put(task.withEnding(null));
        }
    }
}
