package dev.oarlock.server.web;

import dev.oarlock.core.text.Refusal;
import java.util.Map;

/** A request that is turned down with a status of its own. The message names the cause and the fix. */
final class HttpFailure extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final int status;

    HttpFailure(int status, String message) {
        super(message, null, false, false);
        this.status = status;
    }

    static HttpFailure of(Refusal refusal) {
        int status = switch (refusal.kind()) {
            case MALFORMED -> 400;
            case FORBIDDEN -> 403;
            case NOT_FOUND -> 404;
            case WRONG_STATE, CONFLICT -> 409;
            case LIMIT -> 413;
            case IMPOSSIBLE, UNKNOWN_QUEUE, ADMISSION -> 422;
            case UNAVAILABLE -> 503;
        };
        return new HttpFailure(status, refusal.getMessage());
    }

    int status() {
        return status;
    }

    Reply reply() {
        Reply reply = Reply.json(status, Map.of("status", status, "message", String.valueOf(getMessage())));
        return status == 401 ? reply.with("WWW-Authenticate", "Bearer") : reply;
    }
}
