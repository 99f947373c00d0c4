package dev.oarlock.core.timeline;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A min-heap of {@link Gap}s by their start. The keys lie side by side, since following a pointer for each comparison
 * misses the cache.
 */
final class GapHeap {
    private static final int CHILDREN = 4;

    /** For each place a start, then a serial. */
    private long[] keys = new long[2 * 16];

    private Gap[] gaps = new Gap[16];
    private int size;

    /** With null, whether it has any. */
    boolean hasOneBefore(@Nullable Gap other) {
        return size > 0 && (other == null || isBefore(0, other.start, other.serial));
    }

    void add(Gap gap) {
        if (size == gaps.length) {
            gaps = Arrays.copyOf(gaps, 2 * size);
            keys = Arrays.copyOf(keys, 4 * size);
        }
        int at = size++;
        for (int parent = (at - 1) / CHILDREN;
                at > 0 && !isBefore(parent, gap.start, gap.serial);
                parent = (at - 1) / CHILDREN) {
            move(parent, at);
            at = parent;
        }
        gaps[at] = gap;
        keys[2 * at] = gap.start;
        keys[2 * at + 1] = gap.serial;
    }

    /** The first. */
    Gap remove() {
        Gap first = gaps[0];
        int last = --size;
        int at = 0;
        for (int child = 1; child < size; child = CHILDREN * at + 1) {
            int least = child;
            for (int other = child + 1; other < Math.min(size, child + CHILDREN); other++) {
                least = isBefore(other, keys[2 * least], keys[2 * least + 1]) ? other : least;
            }
            if (!isBefore(least, keys[2 * last], keys[2 * last + 1])) {
                break;
            }
            move(least, at);
            at = least;
        }
        move(last, at);
        return first;
    }

    private boolean isBefore(int at, long start, long serial) {
        return keys[2 * at] < start || (keys[2 * at] == start && keys[2 * at + 1] < serial);
    }

    private void move(int from, int to) {
        gaps[to] = gaps[from];
        keys[2 * to] = keys[2 * from];
        keys[2 * to + 1] = keys[2 * from + 1];
    }
}
