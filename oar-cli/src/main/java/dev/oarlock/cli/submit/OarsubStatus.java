package dev.oarlock.cli.submit;

import dev.oarlock.core.text.Refusal;

/** OAR's exit statuses for oarsub. */
final class OarsubStatus {
    static final int RESUBMISSION = 4;
    static final int USAGE = 5;
    static final int ARRAY = 6;
    static final int DATE = 7;
    static final int IMPOSSIBLE = 8;
    static final int RESERVATION = 10;
    static final int REQUEST = 11;
    static final int INTERACTIVE = 11;
    static final int SCRIPT = 12;
    static final int NOOP = 17;
    static final int CONNECTION = 20;
    static final int QUEUE = 248;
    static final int NOTIFICATION = 250;
    static final int ADMISSION = 254;

    private OarsubStatus() {}

    static int of(Refusal refusal) {
        return switch (refusal.kind()) {
            case IMPOSSIBLE -> IMPOSSIBLE;
            case CONFLICT -> RESERVATION;
            case UNKNOWN_QUEUE -> QUEUE;
            case ADMISSION -> ADMISSION;
            case MALFORMED, NOT_FOUND, FORBIDDEN, WRONG_STATE, LIMIT, UNAVAILABLE -> 1;
        };
    }
}
