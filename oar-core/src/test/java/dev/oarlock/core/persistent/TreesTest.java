package dev.oarlock.core.persistent;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds the persistent trees to the standard maps, and their earlier versions to what they were. */
class TreesTest {
    private static final int CHANGES = 2000;

    /** Eight keys share each hash code. */
    private record Colliding(int number) {
        @Override
        public boolean equals(Object other) {
            return other instanceof Colliding that && number == that.number;
        }

        @Override
        public int hashCode() {
            return number / 8 - 5;
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 1 << 10, 1L << 50})
    void aLongTreeIsASortedMap(long stride) {
        SplittableRandom random = new SplittableRandom(stride);
        TreeMap<Long, Integer> expected = new TreeMap<>();
        LongTree<Integer> tree = LongTree.empty();
        for (int change = 0; change < CHANGES; change++) {
            long key = stride * random.nextInt(100);
            LongTree<Integer> before = tree;
            Integer old = expected.get(key);
            if (random.nextBoolean()) {
                expected.put(key, change);
                tree = tree.with(key, change);
            } else {
                expected.remove(key);
                tree = tree.without(key);
            }
            Map.Entry<Long, Integer> next = expected.higherEntry(key);
            assertThat(before.get(key)).isEqualTo(old);
            assertThat(tree.get(key)).isEqualTo(expected.get(key));
            assertThat(tree.after(key)).isEqualTo(next == null ? null : next.getValue());
            assertThat(tree.values()).containsExactlyElementsOf(expected.values());
        }
        LongTree<Integer> rebuilt = LongTree.empty();
        for (Map.Entry<Long, Integer> entry : expected.descendingMap().entrySet()) {
            rebuilt = rebuilt.with(entry.getKey(), entry.getValue());
        }
        assertThat(tree).isEqualTo(rebuilt).hasSameHashCodeAs(rebuilt);
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2})
    void aHashTreeIsAMapEvenIfKeysCollide(long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        Map<Colliding, Integer> expected = new HashMap<>();
        HashTree<Colliding, Integer> tree = HashTree.empty();
        for (int change = 0; change < CHANGES; change++) {
            Colliding key = new Colliding(random.nextInt(100));
            HashTree<Colliding, Integer> before = tree;
            Integer old = expected.get(key);
            if (random.nextBoolean()) {
                expected.put(key, change);
                tree = tree.with(key, change);
            } else {
                expected.remove(key);
                tree = tree.without(key);
            }
            assertThat(before.get(key)).isEqualTo(old);
            assertThat(tree.get(key)).isEqualTo(expected.get(key));
            assertThat(tree.toMap()).isEqualTo(expected);
        }
    }
}
