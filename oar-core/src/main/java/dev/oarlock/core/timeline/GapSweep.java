package dev.oarlock.core.timeline;

import java.util.BitSet;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Sweep} over an index of {@link Gaps}. It takes in gaps by their start and lets them go by their end, until
 * enough of them cover one interval.
 */
final class GapSweep implements Sweep {
    private static final int SPARE_GAPS = 16;

    private final Gaps gaps;
    private final Timeline timeline;
    private final long needed;
    private final long length;
    private final PriorityQueue<Gap> covering = new PriorityQueue<>(Gap.BY_END);
    private @Nullable Gap last;
    private long time;
    private long units;

    GapSweep(Gaps gaps, Timeline timeline, long needed, long length) {
        this.gaps = gaps;
        this.timeline = timeline;
        this.needed = needed;
        this.length = length;
    }

    @Override
    public long advance(long from) {
        time = Math.max(time, from);
        for (long seen = 0; ; seen++) {
            if (seen % (needed + SPARE_GAPS) == 0) {
                time = gaps.skip(time, needed, length);
                if (time == Profile.FOREVER) {
                    return time;
                }
            }
            while (!covering.isEmpty() && covering.element().end < time + length) {
                units -= covering.remove().height();
            }
            if (units >= needed) {
                return time;
            }
            Gap gap = upcoming();
            if (gap == null) {
                return Profile.FOREVER;
            }
            time = Math.max(time, gap.start);
            admit(gap);
        }
    }

    private @Nullable Gap upcoming() {
        return gaps.next(last, length, time + length);
    }

    private void admit(Gap gap) {
        last = gap;
        covering.add(gap);
        units += gap.height();
    }

    @Override
    public void addHosts(BitSet hosts, boolean all) {
        long wanted = units + needed - (last != null && last.start == time ? last.height() : 0);
        for (long left = needed + SPARE_GAPS; all || (left > 0 && units < wanted); left--) {
            Gap gap = upcoming();
            if (gap == null || gap.start > time) {
                break;
            }
            admit(gap);
        }
        for (Gap gap : covering) {
            hosts.set(gap.host);
        }
    }

    @Override
    public long nextChange() {
        Gap gap = upcoming();
        long next = gap == null ? Profile.FOREVER : Math.max(time + 1, gap.start);
        for (Gap open : covering) {
            next = Math.min(next, timeline.changeAfter(open.host, time));
        }
        return next;
    }
}
