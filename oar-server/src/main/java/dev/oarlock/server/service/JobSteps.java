package dev.oarlock.server.service;

import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.identity.Caller;
import dev.oarlock.server.request.RequestChecks;
import dev.oarlock.server.results.JobStep;
import dev.oarlock.server.results.JobStepBuilder;
import dev.oarlock.server.store.StepTable;
import dev.oarlock.server.view.JobView;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.LongSupplier;

/** Numbers and records the steps of jobs. A step takes nothing from its job, so any number can run at once. */
public final class JobSteps {
    private static final int MOST_STEPS = 40_000;

    private final StepTable table;
    private final LongSupplier clock;

    /** A step that has been recorded, and where its caller has put it. */
    public record Begun<T>(JobStep step, T placement) {}

    /** Where a step runs. */
    public interface Placement {
        List<String> hosts();

        int tasks();

        /** As in {@link JobStep}. */
        List<String> gpus();
    }

    JobSteps(StepTable table, LongSupplier clock) {
        this.table = table;
        this.clock = clock;
    }

    /** The function is given the steps that still run. One is placed at a time, so that steps which start together see each other. */
    public synchronized <T extends Placement> Begun<T> begin(
            Caller caller, JobView job, String name, Function<List<JobStep>, T> place) {
        requireOwner(caller, job);
        if (!job.state().holdsResources() || job.outcome().isPresent()) {
            throw Refusal.wrongState("job " + job.id() + " does not run, or no longer");
        }
        RequestChecks.labels(name, null);
        List<JobStep> earlier = table.latest(job.id(), job.restarts());
        int number = earlier.isEmpty() ? 0 : earlier.get(earlier.size() - 1).step() + 1;
        if (number >= MOST_STEPS) {
            throw Refusal.pastLimit("job " + job.id() + " has had the limit of " + MOST_STEPS
                    + " steps; start programs without srun, or use an array");
        }
        T placement = place.apply(
                earlier.stream().filter(step -> step.stoppedAt() == null).toList());
        JobStep step = JobStepBuilder.builder()
                .jobId(job.id())
                .leg(job.restarts())
                .step(number)
                .name(name)
                .tasks(placement.tasks())
                .hosts(placement.hosts())
                .gpus(placement.gpus())
                .startedAt(clock.getAsLong())
                .build();
        table.add(step);
        return new Begun<>(step, placement);
    }

    public void end(Caller caller, JobView job, int leg, int step, int status) {
        requireOwner(caller, job);
        table.end(job.id(), leg, step, clock.getAsLong(), status);
    }

    private static void requireOwner(Caller caller, JobView job) {
        if (!job.user().equals(caller.user())) {
            throw Refusal.forbidden(
                    "job " + job.id() + " is " + job.user() + "'s; only its owner can start a program in it");
        }
    }

    /** By job, in order, with those of earlier legs. */
    public Map<Long, List<JobStep>> of(Set<Long> jobs) {
        return table.of(jobs);
    }
}
