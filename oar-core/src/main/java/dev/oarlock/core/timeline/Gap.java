package dev.oarlock.core.timeline;

import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/**
 * A rectangle of free resources on one host: a longest interval in which it has at least {@code ceiling} units free,
 * of which this gap stands for those above {@code floor}. So the heights of the gaps that cover an interval add up to
 * what the host has free throughout. A gap is also a node of a treap that is ordered by start.
 */
final class Gap {
    static final Comparator<Gap> BY_END = (one, other) -> Long.compare(one.end, other.end);

    final int host;
    final long start;
    final long end;
    final long floor;
    final long ceiling;
    /** That of the host when the gap was last found true. */
    int version;

    /** Where it then began in the host's profile, which is near where it begins now. */
    int step;

    final int serial;
    private final int priority;
    private @Nullable Gap left;
    private @Nullable Gap right;
    private long longest;
    private long latestEnd;

    Gap(int host, long start, long end, long floor, long ceiling, int version, int serial) {
        this.host = host;
        this.start = start;
        this.end = end;
        this.floor = floor;
        this.ceiling = ceiling;
        this.version = version;
        this.serial = serial;
        long mixed = serial * 0x9E3779B97F4A7C15L;
        priority = (int) (((mixed ^ (mixed >>> 32)) * 0xBF58476D1CE4E5B9L) >>> 32);
        longest = end - start;
        latestEnd = end;
    }

    long height() {
        return ceiling - floor;
    }

    boolean isBefore(Gap other) {
        return start < other.start || (start == other.start && serial < other.serial);
    }

    /** The first gap of a tree that comes after another, is long enough and does not end too soon. */
    static @Nullable Gap first(@Nullable Gap tree, @Nullable Gap after, long length, long leastEnd) {
        for (Gap at = tree; at != null && at.longest >= length && at.latestEnd >= leastEnd; at = at.right) {
            if (after == null || after.isBefore(at)) {
                Gap earlier = first(at.left, after, length, leastEnd);
                if (earlier != null) {
                    return earlier;
                }
                if (at.end - at.start >= length && at.end >= leastEnd) {
                    return at;
                }
            }
        }
        return null;
    }

    static Gap insert(@Nullable Gap tree, Gap gap) {
        if (tree == null) {
            return gap;
        }
        tree.longest = Math.max(tree.longest, gap.end - gap.start);
        tree.latestEnd = Math.max(tree.latestEnd, gap.end);
        if (gap.isBefore(tree)) {
            Gap child = insert(tree.left, gap);
            tree.left = child;
            return child.priority <= tree.priority ? tree : child.over(child.left, tree.over(child.right, tree.right));
        }
        Gap child = insert(tree.right, gap);
        tree.right = child;
        return child.priority <= tree.priority ? tree : child.over(tree.over(tree.left, child.left), child.right);
    }

    static @Nullable Gap remove(@Nullable Gap tree, Gap gap) {
        if (tree == null) {
            return null;
        }
        if (tree.serial == gap.serial) {
            return join(tree.left, tree.right);
        }
        return gap.isBefore(tree)
                ? tree.over(remove(tree.left, gap), tree.right)
                : tree.over(tree.left, remove(tree.right, gap));
    }

    private static @Nullable Gap join(@Nullable Gap left, @Nullable Gap right) {
        if (left == null || right == null) {
            return left == null ? right : left;
        }
        return left.priority > right.priority
                ? left.over(left.left, join(left.right, right))
                : right.over(join(left, right.left), right.right);
    }

    private Gap over(@Nullable Gap newLeft, @Nullable Gap newRight) {
        left = newLeft;
        right = newRight;
        longest = end - start;
        latestEnd = end;
        if (newLeft != null) {
            longest = Math.max(longest, newLeft.longest);
            latestEnd = Math.max(latestEnd, newLeft.latestEnd);
        }
        if (newRight != null) {
            longest = Math.max(longest, newRight.longest);
            latestEnd = Math.max(latestEnd, newRight.latestEnd);
        }
        return this;
    }
}
