package dev.oarlock.core.timeline;

import java.util.Arrays;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/**
 * A cache for searches in {@link Gaps}: for each stretch of time, the longest that so many units can be free from a
 * start within it.
 *
 * <p>Without it, a job that is a little shorter than the last one would go over the same gaps again, and a plan would
 * cost its number of jobs to the power of 1.5. So a search also looks at gaps that are somewhat too short for it, and
 * notes the most that each stretch offers. The timeline only shrinks, so a note stays true, and a stretch is searched
 * again only by a much shorter job, or by one that may well fit there.
 */
final class FreeStretches {
    private static final int GAPS_PER_STRETCH = 32;

    private final Gaps gaps;
    private final long needed;
    private long[] starts = {Profile.ALWAYS, Profile.FOREVER};
    private long[] longest = {Profile.FOREVER, 0};
    private int stretches = 1;

    FreeStretches(Gaps gaps, long needed) {
        this.gaps = gaps;
        this.needed = needed;
    }

    /** The first time from this one on at which the units are free for so long, or {@link Profile#FOREVER}. */
    long first(long from, long length) {
        StretchScan search = new StretchScan(from, length);
        int found = Arrays.binarySearch(starts, 0, stretches, from);
        for (int at = found >= 0 ? found : -found - 2; at < stretches; at++) {
            if (longest[at] >= length) {
                long begin = Math.max(search.time, starts[at]);
                long offered = search.over(begin, starts[at + 1]);
                at = note(at, begin, search.time, offered);
                if (search.hasEnough()) {
                    return search.time;
                }
            }
        }
        return Profile.FOREVER;
    }

    /** Lowers a part of one stretch, and returns the stretch that the part then belongs to. */
    private int note(int stretch, long begin, long end, long offered) {
        if (begin == end) {
            return stretch;
        }
        int at = stretch;
        if (end < starts[at + 1]) {
            split(at, end);
        }
        if (begin > starts[at]) {
            split(at++, begin);
        }
        longest[at] = offered;
        if (at > 0 && longest[at - 1] == offered) {
            System.arraycopy(starts, at + 1, starts, at, stretches - at);
            System.arraycopy(longest, at + 1, longest, at, stretches - at);
            stretches--;
            at--;
        }
        return at;
    }

    private void split(int at, long time) {
        if (stretches + 1 == starts.length) {
            starts = Arrays.copyOf(starts, 2 * starts.length);
            longest = Arrays.copyOf(longest, starts.length);
        }
        System.arraycopy(starts, at, starts, at + 1, stretches + 1 - at);
        System.arraycopy(longest, at, longest, at + 1, stretches + 1 - at);
        starts[at + 1] = time;
        stretches++;
    }

    /** Takes in gaps by their start, and keeps just enough of those that end last. */
    private final class StretchScan {
        private final long length;
        private final long shortest;
        private final PriorityQueue<Gap> kept = new PriorityQueue<>(Gap.BY_END);
        private @Nullable Gap last;
        private long units;
        long time;

        StretchScan(long from, long length) {
            this.length = length;
            shortest = Math.max(gaps.shortest(), Long.highestOneBit(length));
            time = from;
        }

        /** For how long the units are free from the time reached. */
        private long offered() {
            return units >= needed ? kept.element().end - time : 0;
        }

        boolean hasEnough() {
            return offered() >= length;
        }

        /** Goes on until it has enough or has seen a stretch's worth, and returns the most that it passed by. */
        long over(long begin, long end) {
            time = begin;
            long most = shortest - 1;
            for (int seen = 0; !hasEnough(); seen++) {
                Gap gap = gaps.next(last, shortest, time + Math.max(shortest, offered() + 1));
                if (gap == null || gap.start > time) {
                    most = Math.max(most, offered());
                    time = gap == null ? end : Math.min(end, gap.start);
                    if (gap == null || time == end || seen >= GAPS_PER_STRETCH) {
                        break;
                    }
                }
                admit(gap);
            }
            return most;
        }

        private void admit(Gap gap) {
            last = gap;
            kept.add(gap);
            units += gap.height();
            while (units - kept.element().height() >= needed) {
                units -= kept.remove().height();
            }
        }
    }
}
