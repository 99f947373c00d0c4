package dev.oarlock.agent.data;

import dev.oarlock.core.agent.Wanted;
import dev.oarlock.wire.link.Background;
import java.io.IOException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Copies the inputs of a node's next jobs into its cache, one at a time, and each as late as still has it ready in
 * time.
 */
final class Prefetcher {
    private static final Logger LOG = LoggerFactory.getLogger(Prefetcher.class);

    private final InputCache cache;
    private Map<UserInput, Long> neededAt = Map.of();
    private final Map<UserInput, Long> sizes = new HashMap<>();
    private final Set<UserInput> tried = new HashSet<>();
    private @Nullable PrefetchStep current;
    private boolean working;

    private record UserInput(String user, String path) {}

    /** A fetch, or else a look at the size, from which the fetch is timed. */
    private record PrefetchStep(UserInput source, boolean fetches, StagingTask task) {}

    Prefetcher(InputCache cache) {
        this.cache = cache;
    }

    synchronized void want(List<Wanted> inputs) {
        neededAt = new LinkedHashMap<>();
        inputs.forEach(input -> neededAt.merge(new UserInput(input.user(), input.path()), input.neededAt(), Math::min));
        cache.want(inputs.stream().map(Wanted::path).collect(Collectors.toSet()));
        sizes.keySet().retainAll(neededAt.keySet());
        tried.retainAll(neededAt.keySet());
        if (current != null && !neededAt.containsKey(current.source)) {
            cache.cancel(current.task, "the plan has changed");
        }
        notifyAll();
        if (!working) {
            working = true;
            Background.run(this::work);
        }
    }

    private void work() {
        try {
            for (PrefetchStep step = next(); step != null; step = next()) {
                take(step);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** A failure is nobody's yet: the job tries for itself when it starts, and is told then. */
    private void take(PrefetchStep step) throws InterruptedException {
        try {
            if (step.fetches) {
                var unused = cache.obtain(step.task, step.source.path);
            } else {
                sized(step.source, cache.survey(step.task, step.source.path).bytes());
            }
        } catch (IOException | RuntimeException e) {
            LOG.debug("A prefetch was given up", e);
        }
    }

    private synchronized void sized(UserInput source, long bytes) {
        sizes.put(source, bytes);
        tried.remove(source);
    }

    /** Waits until a step is due. Null once none is left. */
    private synchronized @Nullable PrefetchStep next() throws InterruptedException {
        current = null;
        while (true) {
            UserInput first = neededAt.keySet().stream()
                    .filter(source -> !tried.contains(source))
                    .min(Comparator.comparingLong(this::dueAt))
                    .orElse(null);
            long now = System.currentTimeMillis() / 1000;
            if (first == null) {
                working = false;
                return null;
            } else if (dueAt(first) <= now) {
                tried.add(first);
                boolean fetches =
                        sizes.containsKey(first) || Wanted.fetchAt(neededAt.getOrDefault(first, 0L), 0) <= now;
                current = new PrefetchStep(first, fetches, new StagingTask(first.user, null));
                return current;
            }
            TimeUnit.SECONDS.timedWait(this, dueAt(first) - now);
        }
    }

    private long dueAt(UserInput source) {
        Long bytes = sizes.get(source);
        return bytes == null ? 0 : Wanted.fetchAt(neededAt.getOrDefault(source, 0L), cache.secondsToPrefetch(bytes));
    }
}
