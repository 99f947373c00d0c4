package dev.oarlock.core.persistent;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * An immutable sorted map, whose changed copies cost O(log n) and share the rest. It is a treap with priorities
 * hashed from the keys, so its shape depends on its content alone.
 */
public final class LongTree<V> {
    private static final LongTree<?> EMPTY = new LongTree<>(null);

    private final @Nullable Branch<V> root;

    private record Branch<V>(
            long key,
            V value,
            @Nullable Branch<V> left,
            @Nullable Branch<V> right) {
        Branch<V> over(@Nullable Branch<V> newLeft, @Nullable Branch<V> newRight) {
            return new Branch<>(key, value, newLeft, newRight);
        }

        boolean outranks(Branch<V> other) {
            return priority(key) > priority(other.key);
        }
    }

    private LongTree(@Nullable Branch<V> root) {
        this.root = root;
    }

    @SuppressWarnings("unchecked") // It holds no value of any type.
    public static <V> LongTree<V> empty() {
        return (LongTree<V>) EMPTY;
    }

    /** A bijection, so no two keys tie. */
    private static long priority(long key) {
        long mixed = key * 0x9E3779B97F4A7C15L;
        mixed = (mixed ^ (mixed >>> 32)) * 0xBF58476D1CE4E5B9L;
        return mixed ^ (mixed >>> 29);
    }

    public boolean isEmpty() {
        return root == null;
    }

    public @Nullable V get(long key) {
        Branch<V> at = root;
        while (at != null && at.key != key) {
            at = key < at.key ? at.left : at.right;
        }
        return at == null ? null : at.value;
    }

    public V getOrDefault(long key, V absent) {
        V value = get(key);
        return value == null ? absent : value;
    }

    /** The value of the least key above this one. */
    public @Nullable V after(long key) {
        V found = null;
        for (Branch<V> at = root; at != null; at = key < at.key ? at.left : at.right) {
            found = key < at.key ? at.value : found;
        }
        return found;
    }

    public LongTree<V> with(long key, V value) {
        return new LongTree<>(insert(root, key, value));
    }

    public LongTree<V> without(long key) {
        return get(key) == null ? this : new LongTree<>(remove(root, key));
    }

    /** In the order of their keys. */
    public List<V> values() {
        List<V> values = new ArrayList<>();
        collect(root, values);
        return values;
    }

    private static <V> void collect(@Nullable Branch<V> from, List<V> values) {
        for (Branch<V> at = from; at != null; at = at.right) {
            if (at.left != null) {
                collect(at.left, values);
            }
            values.add(at.value);
        }
    }

    private static <V> Branch<V> insert(@Nullable Branch<V> at, long key, V value) {
        if (at == null) {
            return new Branch<>(key, value, null, null);
        }
        if (key == at.key) {
            return new Branch<>(key, value, at.left, at.right);
        }
        if (key < at.key) {
            Branch<V> left = insert(at.left, key, value);
            return left.outranks(at) ? left.over(left.left, at.over(left.right, at.right)) : at.over(left, at.right);
        }
        Branch<V> right = insert(at.right, key, value);
        return right.outranks(at) ? right.over(at.over(at.left, right.left), right.right) : at.over(at.left, right);
    }

    private static <V> @Nullable Branch<V> remove(@Nullable Branch<V> at, long key) {
        if (at == null) {
            return null;
        }
        if (key == at.key) {
            return join(at.left, at.right);
        }
        return key < at.key ? at.over(remove(at.left, key), at.right) : at.over(at.left, remove(at.right, key));
    }

    private static <V> @Nullable Branch<V> join(@Nullable Branch<V> left, @Nullable Branch<V> right) {
        if (left == null || right == null) {
            return left == null ? right : left;
        }
        return left.outranks(right)
                ? left.over(left.left, join(left.right, right))
                : right.over(join(left, right.left), right.right);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof LongTree<?> that && Objects.equals(root, that.root);
    }

    @Override
    public int hashCode() {
        return Objects.hashCode(root);
    }

    @Override
    public String toString() {
        return values().toString();
    }
}
