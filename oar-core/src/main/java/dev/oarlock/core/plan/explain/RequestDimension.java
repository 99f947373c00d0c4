package dev.oarlock.core.plan.explain;

import dev.oarlock.core.request.Count;
import dev.oarlock.core.request.Group;
import dev.oarlock.core.request.Level;
import dev.oarlock.core.request.Memory;
import dev.oarlock.core.request.Request;
import java.util.ArrayList;
import java.util.List;

/**
 * One number in a request that could be lowered, such as its count of hosts or its memory.
 *
 * @param level the index of a level of the group, or one of the constants
 */
record RequestDimension(int group, int level) {
    private static final int CORES_PER_HOST = -1;
    private static final int MEMORY = -2;
    private static final int GPU_MEMORY = -3;

    /** Outermost first. */
    static List<RequestDimension> all(Request request) {
        List<RequestDimension> dimensions = new ArrayList<>();
        for (int at = 0; at < request.groups().size(); at++) {
            Group group = request.groups().get(at);
            for (int level = 0; level < group.levels().size(); level++) {
                if (group.levels().get(level).count().kind() == Count.Kind.EXACTLY) {
                    dimensions.add(new RequestDimension(at, level));
                }
            }
            if (group.coresPerHost() > 0) {
                dimensions.add(new RequestDimension(at, CORES_PER_HOST));
            }
            if (group.memoryMbPerHost() > 0) {
                dimensions.add(new RequestDimension(at, MEMORY));
            }
            if (group.gpuMemoryMb() > 0) {
                dimensions.add(new RequestDimension(at, GPU_MEMORY));
            }
        }
        return dimensions;
    }

    long of(Request request) {
        Group own = request.groups().get(group);
        return switch (level) {
            case CORES_PER_HOST -> own.coresPerHost();
            case MEMORY -> own.memoryMbPerHost();
            case GPU_MEMORY -> own.gpuMemoryMb();
            default -> own.levels().get(level).count().amount();
        };
    }

    Request set(Request request, long value) {
        Group own = request.groups().get(group);
        List<Group> groups = new ArrayList<>(request.groups());
        groups.set(
                group,
                switch (level) {
                    case CORES_PER_HOST -> own.withCoresPerHost((int) value);
                    case MEMORY -> own.withMemoryMbPerHost(value);
                    case GPU_MEMORY -> own.withGpuMemoryMb(value);
                    default -> {
                        List<Level> levels = new ArrayList<>(own.levels());
                        levels.set(level, new Level(levels.get(level).property(), Count.of((int) value)));
                        yield own.withLevels(levels);
                    }
                });
        return new Request(groups, request.walltime());
    }

    String amount(Request request) {
        return level == MEMORY || level == GPU_MEMORY ? Memory.text(of(request)) : Long.toString(of(request));
    }

    /** Such as {@code 9 cores on each host}. */
    String words(Request request) {
        if (level == GPU_MEMORY) {
            return amount(request) + " of memory on each GPU";
        }
        if (level < 0) {
            return amount(request) + (level == MEMORY ? " of memory" : plural(request, " core")) + " on each host";
        }
        List<Level> levels = request.groups().get(group).levels();
        String name = levels.get(level).property();
        String what = noun(name).equals(name) && !name.equals(Level.HOST) && !name.equals(Level.CORE)
                ? " of " + name
                : plural(request, " " + noun(name));
        String outer = level == 0 ? "" : levels.get(level - 1).property();
        return amount(request)
                + what
                + (outer.isEmpty() ? "" : (outer.equals(Level.GPU) ? " for each " : " on each ") + noun(outer));
    }

    private String plural(Request request, String noun) {
        return of(request) == 1 ? noun : noun + "s";
    }

    private static String noun(String property) {
        return switch (property) {
            case Level.GPU -> "GPU";
            case Level.CPU -> "socket";
            default -> property;
        };
    }
}
