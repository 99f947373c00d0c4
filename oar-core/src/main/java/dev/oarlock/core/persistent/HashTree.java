package dev.oarlock.core.persistent;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** An immutable map for keys that have no order, whose changed copies cost O(log n) and share the rest. */
public final class HashTree<K, V> {
    private final LongTree<Chained<K, V>> buckets;

    private record Chained<K, V>(K key, V value, @Nullable Chained<K, V> next) {}

    private HashTree(LongTree<Chained<K, V>> buckets) {
        this.buckets = buckets;
    }

    public static <K, V> HashTree<K, V> empty() {
        return new HashTree<>(LongTree.empty());
    }

    public @Nullable V get(K key) {
        for (Chained<K, V> entry = buckets.get(key.hashCode()); entry != null; entry = entry.next) {
            if (key.equals(entry.key)) {
                return entry.value;
            }
        }
        return null;
    }

    public V getOrDefault(K key, V absent) {
        V value = get(key);
        return value == null ? absent : value;
    }

    public HashTree<K, V> with(K key, V value) {
        int hash = key.hashCode();
        return new HashTree<>(buckets.with(hash, new Chained<>(key, value, others(buckets.get(hash), key))));
    }

    public HashTree<K, V> without(K key) {
        int hash = key.hashCode();
        Chained<K, V> rest = others(buckets.get(hash), key);
        return new HashTree<>(rest == null ? buckets.without(hash) : buckets.with(hash, rest));
    }

    private static <K, V> @Nullable Chained<K, V> others(@Nullable Chained<K, V> bucket, K key) {
        Chained<K, V> rest = null;
        for (Chained<K, V> entry = bucket; entry != null; entry = entry.next) {
            rest = key.equals(entry.key) ? rest : new Chained<>(entry.key, entry.value, rest);
        }
        return rest;
    }

    /** In no useful order. */
    public List<V> values() {
        List<V> values = new ArrayList<>();
        forEach((key, value) -> values.add(value));
        return values;
    }

    public Map<K, V> toMap() {
        Map<K, V> map = new LinkedHashMap<>();
        forEach(map::put);
        return map;
    }

    public void forEach(BiConsumer<K, V> action) {
        for (Chained<K, V> first : buckets.values()) {
            for (Chained<K, V> entry = first; entry != null; entry = entry.next) {
                action.accept(entry.key, entry.value);
            }
        }
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof HashTree<?, ?> that && toMap().equals(that.toMap());
    }

    @Override
    public int hashCode() {
        return toMap().hashCode();
    }

    @Override
    public String toString() {
        return toMap().toString();
    }
}
