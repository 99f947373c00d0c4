package dev.oarlock.core.timeline;

import java.util.Arrays;
import java.util.function.Predicate;

/**
 * Amounts of resources as a step function of time: one vector for each step. Intervals are half open, and the first
 * step has no beginning.
 */
public final class Profile {
    public static final long ALWAYS = Long.MIN_VALUE;
    public static final long FOREVER = Long.MAX_VALUE;

    private final int stride;

    /** For each step its time, then its vector: one array, since searches spend their time reading it. */
    private long[] cells;

    private int steps;

    public Profile(long[] constant) {
        stride = constant.length + 1;
        cells = new long[stride];
        cells[0] = ALWAYS;
        System.arraycopy(constant, 0, cells, 1, constant.length);
        steps = 1;
    }

    private Profile(Profile original) {
        stride = original.stride;
        steps = original.steps;
        cells = Arrays.copyOf(original.cells, (steps + 1) * stride);
    }

    public Profile copy() {
        return new Profile(this);
    }

    public int steps() {
        return steps;
    }

    /** When a step begins, or {@link #FOREVER} for the one after the last. */
    public long time(int step) {
        return step < steps ? cells[step * stride] : FOREVER;
    }

    public long value(int step, int slot) {
        return cells[step * stride + 1 + slot];
    }

    public int stepAt(long time) {
        return stepAmong(0, steps, time);
    }

    /** The same, for one who knows about where it is. A long profile is mostly out of the cache. */
    int stepAt(long time, int near) {
        int low = Math.min(near, steps - 1);
        int reach = 1;
        while (time(low) > time) {
            low = Math.max(0, low - reach);
            reach *= 2;
        }
        for (reach = 1; low + reach < steps && time(low + reach) <= time; reach *= 2) {
            low += reach;
        }
        return stepAmong(low, Math.min(reach, steps - low), time);
    }

    private int stepAmong(int first, int count, long time) {
        int low = first;
        for (int length = count; length > 1; ) {
            int half = length >>> 1;
            low = cells[(low + half) * stride] <= time ? low + half : low;
            length -= half;
        }
        return low;
    }

    public void read(int step, long[] into) {
        int first = step * stride + 1;
        for (int slot = 0; slot < stride - 1; slot++) {
            into[slot] = cells[first + slot];
        }
    }

    /** Reads the least that each slot has from this step until the end. */
    public void least(int step, long end, long[] into) {
        read(step, into);
        int limit = steps * stride;
        for (int at = (step + 1) * stride; at < limit && cells[at] < end; at += stride) {
            for (int slot = 0; slot < stride - 1; slot++) {
                into[slot] = Math.min(into[slot], cells[at + 1 + slot]);
            }
        }
    }

    /** The first time from which the vector passes a test for so long, or {@link #FOREVER}. */
    public long firstStretch(long from, long length, Predicate<long[]> test) {
        long[] vector = new long[stride - 1];
        long start = from;
        for (int step = stepAt(from); start != FOREVER && step < steps && time(step) < start + length; step++) {
            read(step, vector);
            start = test.test(vector) ? start : time(step + 1);
        }
        return start;
    }

    public void add(long start, long end, long[] amounts) {
        change(start, end, amounts, 1);
    }

    public void subtract(long start, long end, long[] amounts) {
        change(start, end, amounts, -1);
    }

    /** Adds another profile, times a factor. */
    void add(Profile other, int factor) {
        long[] amounts = new long[stride - 1];
        for (int step = 0; step < other.steps; step++) {
            other.read(step, amounts);
            change(other.time(step), other.time(step + 1), amounts, factor);
        }
    }

    /** Makes each slot at least the amount, over the interval. */
    void raise(long start, long end, long[] amounts) {
        if (start >= end) {
            return;
        }
        int first = split(start);
        int last = split(end);
        for (int at = first * stride + 1; at < last * stride; at += stride) {
            for (int slot = 0; slot < stride - 1; slot++) {
                cells[at + slot] = Math.max(cells[at + slot], amounts[slot]);
            }
        }
    }

    private void change(long start, long end, long[] amounts, int factor) {
        if (start >= end) {
            return;
        }
        int first = split(start);
        int last = split(end);
        for (int at = first * stride + 1; at < last * stride; at += stride) {
            for (int slot = 0; slot < stride - 1; slot++) {
                cells[at + slot] += factor * amounts[slot];
            }
        }
        mergeWithPrevious(last);
        mergeWithPrevious(first);
    }

    /** The step that begins at this time, which is made if need be. */
    private int split(long time) {
        if (time == FOREVER) {
            return steps;
        }
        int step = stepAt(time);
        if (cells[step * stride] == time) {
            return step;
        }
        if ((steps + 1) * stride > cells.length) {
            cells = Arrays.copyOf(cells, (steps + steps / 2 + 2) * stride);
        }
        System.arraycopy(cells, step * stride, cells, (step + 1) * stride, (steps - step) * stride);
        steps++;
        cells[(step + 1) * stride] = time;
        return step + 1;
    }

    private void mergeWithPrevious(int step) {
        if (step == 0 || step >= steps) {
            return;
        }
        int at = step * stride;
        for (int cell = at + 1; cell < at + stride; cell++) {
            if (cells[cell] != cells[cell - stride]) {
                return;
            }
        }
        steps--;
        System.arraycopy(cells, at + stride, cells, at, (steps - step) * stride);
    }
}
