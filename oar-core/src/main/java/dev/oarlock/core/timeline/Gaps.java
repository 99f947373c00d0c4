package dev.oarlock.core.timeline;

import dev.oarlock.core.cluster.Host;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An index of when and where one kind of unit is free.
 *
 * <p>The naive search for a job's earliest start reads the profile of every host, so a plan costs jobs times hosts
 * times its depth. This index lists the gaps of all hosts by their start, and a search visits only those that are long
 * enough. Planning a job does not touch it: a gap can only have shrunk since it was listed, so a stale one is merely
 * too hopeful, and is cut down to what is left of it when a search comes to it.
 */
public final class Gaps {
    private final Timeline timeline;
    private final UnitCounter measure;
    private final long shortest;
    private final long[] vector;
    private final List<Gap> found = new ArrayList<>();
    /** Gaps that no search has reached. Most never are in a cycle, so they are not worth sorting. */
    private final GapHeap ahead = new GapHeap();

    private final Map<Long, FreeStretches> outlooks = new HashMap<>();
    private @Nullable Gap reached;
    private int serials;
    private int[] openedAt = new int[8];
    private long[] heights = new long[8];

    /** Gaps of less than {@code shortest} seconds are left out. */
    public Gaps(Timeline timeline, BitSet hosts, UnitCounter measure, long shortest) {
        this.timeline = timeline;
        this.measure = measure;
        this.shortest = shortest;
        vector = new long[timeline.cluster().mostSlots()];
        BitSet usable = timeline.hosts();
        for (int host = hosts.nextSetBit(0); host >= 0; host = hosts.nextSetBit(host + 1)) {
            if (usable.get(host)) {
                find(
                        host,
                        timeline.free(host).stepAt(timeline.now()),
                        timeline.now(),
                        Profile.FOREVER,
                        0,
                        Long.MAX_VALUE);
            }
        }
        found.forEach(ahead::add);
        found.clear();
    }

    public long shortest() {
        return shortest;
    }

    /** Looks for times at which so many units are free for so long. It is valid until the timeline next changes. */
    public Sweep sweep(long units, long length) {
        return new GapSweep(this, timeline, units, length);
    }

    /** Passes over times at which too few units are free for so long. For one unit the tree does that by itself. */
    long skip(long from, long units, long length) {
        if (units == 1 || from == Profile.FOREVER) {
            return from;
        }
        // Jobs of about the same width share what they learn.
        long grain = Math.max(1, Long.highestOneBit(units) / 2);
        return outlooks.computeIfAbsent(units - units % grain, needed -> new FreeStretches(this, needed))
                .first(from, length);
    }

    /** The first true gap after the one given that is long enough and does not end too soon. */
    @Nullable
    Gap next(@Nullable Gap after, long length, long leastEnd) {
        Gap gap = Gap.first(reached, after, length, leastEnd);
        while (true) {
            if (ahead.hasOneBefore(gap)) {
                Gap waiting = ahead.remove();
                if (waiting.version == timeline.version(waiting.host) || isStillTrue(waiting)) {
                    reached = Gap.insert(reached, waiting);
                    if (waiting.end - waiting.start >= length && waiting.end >= leastEnd) {
                        return waiting;
                    }
                }
            } else if (gap == null || gap.version == timeline.version(gap.host) || isStillTrue(gap)) {
                return gap;
            } else {
                reached = Gap.remove(reached, gap);
                gap = Gap.first(reached, gap, length, leastEnd);
            }
        }
    }

    /** If it is not, what is left of it is put ahead. */
    private boolean isStillTrue(Gap gap) {
        gap.step = timeline.free(gap.host).stepAt(gap.start, gap.step);
        find(gap.host, gap.step, gap.start, gap.end, gap.floor, gap.ceiling);
        Gap only = found.size() == 1 ? found.get(0) : null;
        boolean same = only != null && only.start == gap.start && only.end == gap.end && only.ceiling == gap.ceiling;
        if (same) {
            gap.version = timeline.version(gap.host);
        } else {
            found.forEach(ahead::add);
        }
        found.clear();
        return same;
    }

    /** Finds the gaps within a rectangle of a host's profile, keeping those that are still open on a stack. */
    private void find(int index, int firstStep, long start, long end, long floor, long ceiling) {
        Host host = timeline.cluster().host(index);
        Profile free = timeline.free(index);
        int open = 0;
        for (int step = firstStep; ; step++) {
            long time = Math.min(end, Math.max(start, free.time(step)));
            long height = floor;
            if (time < end) {
                free.read(step, vector);
                height = Math.min(ceiling, Math.max(floor, measure.units(host, vector)));
            }
            int since = step;
            while (open > 0 && heights[open - 1] > height) {
                since = openedAt[--open];
                long opened = Math.max(start, free.time(since));
                if (time - opened >= shortest) {
                    long below = Math.max(height, open > 0 ? heights[open - 1] : floor);
                    Gap gap = new Gap(index, opened, time, below, heights[open], timeline.version(index), serials++);
                    gap.step = since;
                    found.add(gap);
                }
            }
            if (time == end) {
                return;
            }
            if (height > (open > 0 ? heights[open - 1] : floor)) {
                if (open == heights.length) {
                    heights = Arrays.copyOf(heights, 2 * open);
                    openedAt = Arrays.copyOf(openedAt, 2 * open);
                }
                heights[open] = height;
                openedAt[open++] = since;
            }
        }
    }
}
