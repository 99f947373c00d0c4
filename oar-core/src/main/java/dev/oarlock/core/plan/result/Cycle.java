package dev.oarlock.core.plan.result;

import dev.oarlock.core.data.Caches;
import dev.oarlock.core.workload.Reservation;
import dev.oarlock.core.workload.Workload;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.Stream;

/**
 * What a cycle decided.
 *
 * @param starts in the order in which they were decided, reservations that are due among them
 * @param moved reservations that were placed anew, to be stored
 * @param waits jobs that let a place pass, to be noted in the {@link Caches}
 * @param nextInstant when time alone next calls for a cycle, or {@link #NEVER}
 */
public record Cycle(
        List<Start> starts,
        List<Preemption> preemptions,
        List<Reservation> moved,
        List<Fallback> fallbacks,
        List<Wait> waits,
        long nextInstant) {

    public static final long NEVER = Long.MAX_VALUE;

    public static final Cycle NOTHING = new Cycle(List.of(), List.of(), List.of(), List.of(), List.of(), NEVER);

    /** For whoever plays the server's part: records all that was decided. Ending the victims is left to the caller. */
    public void applyTo(Workload workload, long now) {
        moved.forEach(workload::put);
        waits.forEach(wait -> workload.setCaches(workload.caches().waiting(wait.job(), now)));
        starts.forEach(start -> workload.put(start.running(now)));
        preemptions.stream()
                .flatMap(preemption -> preemption.forJob().stream().boxed())
                .flatMap(id -> Stream.ofNullable(workload.snapshot().backlog().job(id)))
                .forEach(claimant -> workload.put(claimant.withClaimant(true)));
    }

    /**
     * A best-effort job to stop. It must be marked as finishing, and a waiting job that it makes room for as a
     * claimant.
     *
     * @param forJob the job or reservation that needs its resources, or empty for maintenance
     */
    public record Preemption(long victim, OptionalLong forJob) {}

    /** A job that waits, until a time at the latest, for a node that holds its inputs. */
    public record Wait(long job, String node, long until) {}

    /** A queue that was planned with {@code easy}, because its policy failed. */
    public record Fallback(String queue, String policy, String cause) {}
}
