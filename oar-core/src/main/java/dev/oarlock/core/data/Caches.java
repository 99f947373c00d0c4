package dev.oarlock.core.data;

import dev.oarlock.core.persistent.HashTree;
import dev.oarlock.core.persistent.LongTree;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * What the planner believes that the nodes' caches hold. It only guides placement: a node checks for itself. Immutable.
 *
 * @param considered whether placement looks at data at all
 * @param longestWait the seconds for which a job may let a place pass, in favour of one that has its inputs
 * @param waitingSince for each job that has done so, when it first did
 */
@RecordBuilder
public record Caches(
        boolean considered,
        long longestWait,
        LongTree<NodeContents> byNode,
        HashTree<String, CachedInput> byPath,
        LongTree<Long> waitingSince)
        implements CachesBuilder.With {
    public static final long USUAL_WAIT = 600;
    public static final Caches EMPTY = of(true, USUAL_WAIT);

    /** Until a node has measured its own. */
    private static final long USUAL_BYTES_PER_SECOND = 100 * Bytes.MB;

    private static final NodeContents NOTHING = new NodeContents(HashTree.empty(), 0);
    private static final CachedInput UNSEEN = new CachedInput(1, LongTree.empty());

    /** What one node's cache holds, with each path as its own key, and its speed of copying, which is 0 until measured. */
    public record NodeContents(HashTree<String, String> paths, long bytesPerSecond) {}

    /** An input that some node holds. Its size is 1 until that node has reported it. */
    public record CachedInput(long bytes, LongTree<Integer> nodes) {}

    public static Caches of(boolean considered, long longestWait) {
        return new Caches(considered, longestWait, LongTree.empty(), HashTree.empty(), LongTree.empty());
    }

    /** Replaces what was known of a node, with the size of each source that it holds or is copying. */
    public Caches reported(int node, Map<String, Long> sizes, long bytesPerSecond) {
        HashTree<String, CachedInput> sources = byPath;
        for (String path : byNode.getOrDefault(node, NOTHING).paths().values()) {
            CachedInput source = sources.getOrDefault(path, UNSEEN);
            LongTree<Integer> rest = source.nodes().without(node);
            sources =
                    rest.isEmpty() ? sources.without(path) : sources.with(path, new CachedInput(source.bytes(), rest));
        }
        HashTree<String, String> paths = HashTree.empty();
        for (Map.Entry<String, Long> held : sizes.entrySet()) {
            String path = held.getKey();
            paths = paths.with(path, path);
            sources = sources.with(
                    path,
                    new CachedInput(
                            held.getValue(),
                            sources.getOrDefault(path, UNSEEN).nodes().with(node, node)));
        }
        return withByNode(byNode.with(node, new NodeContents(paths, bytesPerSecond)))
                .withByPath(sources);
    }

    /** A job with this input starts on the node, which will therefore hold it. */
    public Caches expecting(int node, String path) {
        NodeContents contents = byNode.getOrDefault(node, NOTHING);
        CachedInput source = byPath.getOrDefault(path, UNSEEN);
        return withByNode(byNode.with(
                        node, new NodeContents(contents.paths().with(path, path), contents.bytesPerSecond())))
                .withByPath(byPath.with(
                        path, new CachedInput(source.bytes(), source.nodes().with(node, node))));
    }

    public Caches waiting(long job, long now) {
        return withWaitingSince(waitingSince.with(job, waitingSince.getOrDefault(job, now)));
    }

    public Caches notWaiting(long job) {
        return withWaitingSince(waitingSince.without(job));
    }

    /** For each node that holds some of these sources, by id, how many bytes of them. */
    public SortedMap<Integer, Long> holders(List<String> paths) {
        SortedMap<Integer, Long> held = new TreeMap<>();
        for (String path : paths) {
            CachedInput source = byPath.getOrDefault(path, UNSEEN);
            source.nodes().values().forEach(node -> held.merge(node, source.bytes(), Long::sum));
        }
        return held;
    }

    public boolean holdsAll(int node, List<String> paths) {
        HashTree<String, String> held = byNode.getOrDefault(node, NOTHING).paths();
        return paths.stream().allMatch(path -> held.get(path) != null);
    }

    public double secondsToCopy(int node, long bytes) {
        long speed = byNode.getOrDefault(node, NOTHING).bytesPerSecond();
        return (double) bytes / (speed == 0 ? USUAL_BYTES_PER_SECOND : speed);
    }
}
