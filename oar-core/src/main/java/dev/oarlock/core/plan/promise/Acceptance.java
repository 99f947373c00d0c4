package dev.oarlock.core.plan.promise;

import dev.oarlock.core.workload.Reservation;
import java.util.OptionalLong;

/** The answer to a request for an advance reservation. */
public sealed interface Acceptance {
    /** To be stored as it is. */
    record Accepted(Reservation reservation) implements Acceptance {}

    /**
     * It cannot be promised.
     *
     * @param cause a sentence with no date in it
     * @param earliest the first later time at which it could, if there is one
     */
    record Refused(String cause, OptionalLong earliest) implements Acceptance {}
}
