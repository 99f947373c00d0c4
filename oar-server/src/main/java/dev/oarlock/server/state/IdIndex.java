package dev.oarlock.server.state;

import dev.oarlock.core.persistent.LongTree;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Which ids belong to which key. Immutable. */
record IdIndex(LongTree<KeyIds> entries) {
    static final IdIndex EMPTY = new IdIndex(LongTree.empty());

    record KeyIds(long key, LongTree<Long> ids) {}

    boolean has(long key) {
        return entries.get(key) != null;
    }

    /** In rising order. */
    List<Long> ids(long key) {
        KeyIds entry = entries.get(key);
        return entry == null ? List.of() : entry.ids().values();
    }

    @Nullable
    Long anyId(long key) {
        KeyIds entry = entries.get(key);
        return entry == null ? null : entry.ids().after(Long.MIN_VALUE);
    }

    /** {@code Long.MAX_VALUE} if there is none. */
    long firstKey() {
        KeyIds first = entries.after(Long.MIN_VALUE);
        return first == null ? Long.MAX_VALUE : first.key();
    }

    Stream<Long> stream(long key) {
        LongTree<Long> ids = idsIn(entries, key);
        return Stream.iterate(ids.after(Long.MIN_VALUE), Objects::nonNull, ids::after);
    }

    List<Long> idsUpTo(long lastKey, int most) {
        List<Long> ids = new ArrayList<>();
        for (KeyIds at = entries.after(Long.MIN_VALUE);
                at != null && at.key() <= lastKey && ids.size() < most;
                at = entries.after(at.key())) {
            stream(at.key()).limit(most - (long) ids.size()).forEach(ids::add);
        }
        return ids;
    }

    IdIndex moved(long id, List<? extends Number> from, List<? extends Number> to) {
        if (from.equals(to)) {
            return this;
        }
        LongTree<KeyIds> changed = entries;
        for (Number key : from) {
            LongTree<Long> rest = idsIn(changed, key.longValue()).without(id);
            changed = rest.isEmpty()
                    ? changed.without(key.longValue())
                    : changed.with(key.longValue(), new KeyIds(key.longValue(), rest));
        }
        for (Number key : to) {
            LongTree<Long> more = idsIn(changed, key.longValue()).with(id, id);
            changed = changed.with(key.longValue(), new KeyIds(key.longValue(), more));
        }
        return new IdIndex(changed);
    }

    private static LongTree<Long> idsIn(LongTree<KeyIds> entries, long key) {
        KeyIds entry = entries.get(key);
        return entry == null ? LongTree.empty() : entry.ids();
    }
}
