package dev.oarlock.server.usage;

import java.util.UUID;

/** What the controller does about an idle GPU. Neither call waits, and both ignore a run that is over. */
public interface IdleJobs {
    /** Tells the owner, in the job's history. */
    void flag(UUID run, String message);

    void end(UUID run, String message);
}
