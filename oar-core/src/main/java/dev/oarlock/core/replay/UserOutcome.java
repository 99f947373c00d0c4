package dev.oarlock.core.replay;

/**
 * How one user fared in a replay. Times are seconds. Shares are mean parts of the cluster over {@code timeWaiting}.
 *
 * @param timeWaiting for how long they had work waiting that was free to start
 * @param shareDue what weighted max-min fairness would have given them
 */
public record UserOutcome(
        String user, int jobs, double meanWait, long maxWait, long timeWaiting, double shareReceived, double shareDue) {

    /**
     * For how long they would need their due share to make up what they missed. Unlike the ratio of the shares, it tells
     * a minute with nothing from a week with nothing. Unlike their difference, it shows a small user on a large cluster.
     */
    public double timeOwed() {
        return shareReceived >= shareDue ? 0 : timeWaiting * (1 - shareReceived / shareDue);
    }
}
