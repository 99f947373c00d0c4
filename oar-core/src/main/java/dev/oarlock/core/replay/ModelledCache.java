package dev.oarlock.core.replay;

import dev.oarlock.core.agent.Wanted;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** One node's cache in a replay. It does what an agent's does, except that a job never fails for want of room. */
final class ModelledCache {
    private final DataModel model;

    /** The least recently used first. */
    private final Map<String, ModelledCopy> copies = new LinkedHashMap<>();

    /** The inputs to prefetch, with when each may be needed. */
    private final Map<String, Long> wanted = new LinkedHashMap<>();

    /** Until then the node's link is taken by copies that jobs wait for. */
    private double busyUntil;

    private double copiedBytes;

    private static final class ModelledCopy {
        double bytesLeft;
        double readyAt;
        int users;

        ModelledCopy(long bytes) {
            bytesLeft = (double) bytes;
        }
    }

    ModelledCache(DataModel model) {
        this.model = model;
    }

    double copiedBytes() {
        return copiedBytes;
    }

    Set<String> paths() {
        return copies.keySet();
    }

    /** For a job that starts. Returns when the input is there. */
    double take(String path, long now) {
        ModelledCopy copy = copies.remove(path);
        if (copy == null || !model.mechanisms().include(DataModel.Mechanisms.CACHE)) {
            copy = new ModelledCopy(model.inputBytes());
            var unused = evictFor(other -> !wanted.containsKey(other)) || evictFor(other -> true);
        }
        if (copy.bytesLeft > 0) {
            busyUntil = Math.max(busyUntil, (double) now) + copy.bytesLeft / model.copySpeed();
            copiedBytes += copy.bytesLeft;
            copy.bytesLeft = 0;
            copy.readyAt = busyUntil;
        }
        copy.users++;
        copies.put(path, copy);
        return copy.readyAt;
    }

    void release(String path) {
        ModelledCopy copy = copies.remove(path);
        if (copy != null) {
            copy.users--;
            copies.put(path, copy);
        }
    }

    /** Whether there is room for one more. */
    private boolean evictFor(Predicate<String> spare) {
        Iterator<Map.Entry<String, ModelledCopy>> oldest = copies.entrySet().iterator();
        while (isFull() && oldest.hasNext()) {
            Map.Entry<String, ModelledCopy> copy = oldest.next();
            if (copy.getValue().users <= 0 && spare.test(copy.getKey())) {
                oldest.remove();
            }
        }
        return !isFull();
    }

    private boolean isFull() {
        return copies.size() >= model.cacheBytes() / model.inputBytes();
    }

    /** A prefetch that is no longer wanted is thrown away. */
    void want(Map<String, Long> inputs) {
        wanted.clear();
        wanted.putAll(inputs);
        copies.entrySet().removeIf(copy -> copy.getValue().bytesLeft > 0 && !wanted.containsKey(copy.getKey()));
    }

    /** Gives the link's idle time to prefetches. */
    void prefetch(long from, long to) {
        long speed = Math.min(model.copySpeed(), model.prefetchSpeed());
        double time = Math.max((double) from, busyUntil);
        for (Map.Entry<String, Long> input : wanted.entrySet()) {
            ModelledCopy copy = copies.get(input.getKey());
            long due = Wanted.fetchAt(input.getValue(), model.inputBytes() / speed);
            double begin = copy == null ? Math.max(time, (double) due) : time;
            if (begin < to && (copy != null || evictFor(other -> !wanted.containsKey(other)))) {
                copy = copies.computeIfAbsent(input.getKey(), path -> new ModelledCopy(model.inputBytes()));
                double bytes = Math.min(copy.bytesLeft, (to - begin) * speed);
                copy.bytesLeft -= bytes;
                copiedBytes += bytes;
                time = begin + bytes / speed;
            }
        }
    }
}
