package dev.oarlock.server.identity;

import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.state.JobRecord;
import java.time.ZoneId;

/**
 * The user behind a command or a request, as the socket's credentials or a token proved.
 *
 * @param zone in which they read and write dates
 */
public record Caller(String user, boolean administrator, ZoneId zone) {
    public boolean owns(JobRecord job) {
        return job.user().equals(user);
    }

    /** Refuses anyone but the owner and administrators. */
    public void checkMayChange(JobRecord job) {
        if (!administrator && !owns(job)) {
            throw Refusal.forbidden(
                    "job " + job.id() + " belongs to " + job.user() + "; only they or an administrator may change it");
        }
    }

    /** Refuses anyone else, saying that only an administrator may do this. */
    public void checkAdministrator(String action) {
        if (!administrator) {
            throw Refusal.forbidden("only an administrator may " + action + "; ask yours");
        }
    }

    /** Whether they may see the arguments and variables of this user's jobs. */
    public boolean seesAllOf(String owner) {
        return administrator || user.equals(owner);
    }
}
