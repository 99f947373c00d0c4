package dev.oarlock.policies.learned;

import dev.oarlock.core.cluster.Amounts;
import java.util.List;

/**
 * The resource timeline as a small picture: the free parts of the cores and of the GPUs, and the part that one job would
 * take, at times that grow by half from one step to the next, up to the longest walltime.
 */
public final class TimelineImage {
    public static final int CHANNELS = 3;
    public static final int STEPS = 16;
    public static final int SIZE = CHANNELS * STEPS;

    private static final double GROWTH = 1.5;

    private final double[] times = new double[STEPS];
    private final float[] free = new float[2 * STEPS];

    TimelineImage(PassSummary situation) {
        times[STEPS - 1] = situation.totals().longest();
        for (int step = STEPS - 2; step >= 0; step--) {
            times[step] = times[step + 1] / GROWTH;
        }
        List<PassSummary.Occupant> holders = situation.holders();
        Amounts capacity = situation.capacity();
        Amounts amounts = situation.pass().free();
        for (int step = 0, ended = 0; step < STEPS; step++) {
            while (ended < holders.size()
                    && holders.get(ended).end() - situation.pass().now() <= times[step]) {
                amounts = amounts.plus(holders.get(ended++).amounts());
            }
            free[step] = part(amounts.cores(), capacity.cores());
            free[STEPS + step] = part(amounts.gpuThousandths(), capacity.gpuThousandths());
        }
    }

    private static float part(long amount, long whole) {
        return Math.min(1, (float) amount / Math.max(1, whole));
    }

    void draw(long walltime, double share, float[] into, int from) {
        System.arraycopy(free, 0, into, from, free.length);
        for (int step = 0; step < STEPS; step++) {
            into[from + free.length + step] = times[step] < walltime ? (float) Math.sqrt(share) : 0;
        }
    }
}
