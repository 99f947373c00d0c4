package dev.oarlock.core.plan.explain;

import dev.oarlock.core.request.Request;
import java.util.Optional;

/**
 * Why a request can never fit.
 *
 * @param cause a sentence
 * @param nearest the closest request that would fit, if there is one
 */
public record Misfit(String cause, Optional<Request> nearest) {
    /** The cause and the fix, for a refusal or a notice. */
    public String text() {
        return cause
                + nearest.map(request -> " The nearest request that fits is -l \""
                                + request.withWalltime(Request.NO_WALLTIME).text() + "\".")
                        .orElse("");
    }
}
