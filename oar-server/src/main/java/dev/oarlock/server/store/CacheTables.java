package dev.oarlock.server.store;

import dev.oarlock.core.agent.CacheReport;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jdbi.v3.core.mapper.Nested;

/** What each node's cache of inputs holds, for those who read SQL. */
public record CacheTables(Database database) {
    private static final RecordTable<CacheRow> CACHES =
            RecordTable.of("node_cache", CacheRow.class).nullForZero("bytes_per_second");
    private static final RecordTable<CopyRow> COPIES = RecordTable.of("cached_input", CopyRow.class);

    record CacheRow(int nodeId, long limitBytes, long bytesPerSecond, long copiedBytes, long reusedBytes) {}

    record CopyRow(int nodeId, int place, @Nested CacheReport.Copy copy) {}

    public void clear() {
        database.write(handle -> {
            CACHES.replaceAll(new SqlWriter(handle), List.of());
            COPIES.replaceAll(new SqlWriter(handle), List.of());
        });
    }

    /** By node id. A node with no report has no cache. */
    public void replace(Map<Integer, Optional<CacheReport>> reports) {
        database.write(handle -> {
            CACHES.delete(new SqlWriter(handle), "node_id", reports.keySet());
            COPIES.delete(new SqlWriter(handle), "node_id", reports.keySet());
            reports.forEach((node, cache) -> cache.ifPresent(report -> {
                CACHES.insert(
                        new SqlWriter(handle),
                        List.of(new CacheRow(
                                node,
                                report.limitBytes(),
                                report.bytesPerSecond(),
                                report.copiedBytes(),
                                report.reusedBytes())));
                COPIES.insert(
                        new SqlWriter(handle),
                        IntStream.range(0, report.copies().size())
                                .mapToObj(at ->
                                        new CopyRow(node, at, report.copies().get(at)))
                                .toList());
            }));
        });
    }
}
