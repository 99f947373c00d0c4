package dev.oarlock.core.request;

import dev.oarlock.core.filter.Filter;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.List;
import java.util.Optional;

/**
 * Nested levels, outermost first, taken from the resources that pass a filter. The last level is taken whole.
 *
 * @param coresPerHost the total of cores on each of the group's hosts, or 0 if the levels decide
 * @param memoryMbPerHost the total of memory on each of the group's hosts, or 0 if it follows the cores
 * @param gpuMemoryMb the memory of each of its GPUs, or 0 if it follows the share
 */
@RecordBuilder
public record Group(Filter filter, List<Level> levels, int coresPerHost, long memoryMbPerHost, long gpuMemoryMb)
        implements GroupBuilder.With {

    public Group {
        levels = List.copyOf(levels);
        if (levels.isEmpty()) {
            throw new IllegalArgumentException("a group needs a level");
        }
    }

    public Group(Filter filter, List<Level> levels, int coresPerHost, long memoryMbPerHost) {
        this(filter, levels, coresPerHost, memoryMbPerHost, 0);
    }

    public static Group of(Level... levels) {
        return new Group(Filter.ALWAYS, List.of(levels), 0, 0);
    }

    /** The same group, narrowed by a further condition. */
    public Group where(Filter condition) {
        return filteredBy(filter.and(condition));
    }

    public Group filteredBy(Filter other) {
        return withFilter(other);
    }

    /** The same group, with this count wherever it asks for as many as can be had. */
    public Group fixedAt(Count count) {
        return withLevels(levels.stream()
                .map(level -> level.count().isElastic() ? new Level(level.property(), count) : level)
                .toList());
    }

    public Optional<Level> level(String property) {
        return levels.stream()
                .filter(level -> level.property().equals(property))
                .findFirst();
    }

    public String text() {
        StringBuilder text = new StringBuilder(filter.equals(Filter.ALWAYS) ? "" : "{" + filter.text() + "}");
        levels.forEach(level -> text.append('/').append(level.text()));
        if (coresPerHost > 0) {
            text.append(",cores_per_host=").append(coresPerHost);
        }
        if (memoryMbPerHost > 0) {
            text.append(",mem=").append(Memory.text(memoryMbPerHost));
        }
        if (gpuMemoryMb > 0) {
            text.append(",gpu_mem=").append(Memory.text(gpuMemoryMb));
        }
        return text.toString();
    }
}
