package dev.oarlock.server.decision;

import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.config.LimitSettings;
import dev.oarlock.server.state.Footprint;

/** Refuses jobs for which the server has no room, so that no user can fill its heap or its disk. */
public final class Capacity {
    private Capacity() {}

    public static void check(Transaction tx, String user, Footprint more) {
        LimitSettings limits = tx.settings().limits();
        Footprint own = tx.state().footprintOf(user).plus(more);
        String fix = "; wait for some to end, or delete some";
        if (own.jobs() > limits.jobsPerUser()) {
            throw Refusal.pastLimit(user + " would have more unfinished jobs than the limit of " + limits.jobsPerUser()
                    + " (max_jobs_per_user)" + fix);
        }
        if (own.payloadBytes() > limits.payloadBytesPerUser()) {
            throw Refusal.pastLimit(
                    "the scripts and variables of " + user + "'s unfinished jobs would pass the limit of "
                            + (limits.payloadBytesPerUser() >> 20) + " MiB (max_stored_mib_per_user)" + fix);
        }
        if (own.heapBytes() > limits.heapBytesPerUser()) {
            throw Refusal.pastLimit(
                    user + "'s unfinished jobs, with their commands and parameters, would pass the limit of "
                            + (limits.heapBytesPerUser() >> 20) + " MiB, a third of the server's heap" + fix);
        }
        if (tx.state().footprint().plus(more).heapBytes() > limits.heapBytesOfAll()) {
            throw Refusal.pastLimit(
                    "all unfinished jobs together would pass the limit of " + (limits.heapBytesOfAll() >> 20)
                            + " MiB, half of the server's heap; try later, or have its -Xmx raised");
        }
    }
}
