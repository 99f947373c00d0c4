package dev.oarlock.core.plan.result;

/**
 * Why a job has not started.
 *
 * @param text a few words, with no date in them
 */
public record Reason(Kind kind, String text) {
    public static final Reason HELD = new Reason(Kind.HELD, "on hold");
    public static final Reason POSTPONED = new Reason(Kind.POSTPONED, "postponed");
    public static final Reason DEADLINE = new Reason(Kind.DEADLINE, "cannot end by its deadline");
    public static final Reason NODES_DOWN = new Reason(Kind.NODES_DOWN, "needs nodes that are down or drained");
    public static final Reason IMPOSSIBLE = new Reason(Kind.IMPOSSIBLE, "the cluster no longer has what it asks for");

    public enum Kind {
        /** Nothing: it starts in this cycle. */
        STARTING,
        HELD,
        QUEUE_DISABLED,
        DEPENDENCY,
        POSTPONED,
        /** It can no longer end by its deadline. */
        DEADLINE,
        ARRAY_CAP,
        QUOTA,
        /** A budget is used up. */
        BUDGET,
        /** Its container has not started, or has too little room or time left. */
        CONTAINER,
        /** It is a reservation whose time has not come. */
        RESERVED,
        /** Running jobs have what it needs. */
        RESOURCES,
        /** It would fit now, but would delay a job ahead of it. */
        PRIORITY,
        /** It would fit now, but waits briefly for a node that holds its inputs. */
        DATA,
        /** It would fit now, but would not end before a reservation. */
        RESERVATION,
        MAINTENANCE,
        /** Best-effort jobs are being stopped for it. */
        PREEMPTING,
        /** It needs nodes that are asleep. */
        WAKING,
        NODES_DOWN,
        /** The checker found its start unsound. */
        REFUSED,
        /** The cluster no longer has what it asks for. */
        IMPOSSIBLE
    }
}
