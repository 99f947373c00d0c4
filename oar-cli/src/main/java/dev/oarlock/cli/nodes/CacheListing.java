package dev.oarlock.cli.nodes;

import dev.oarlock.cli.output.Columns;
import dev.oarlock.core.agent.CacheReport;
import dev.oarlock.core.data.Bytes;
import dev.oarlock.core.text.Dates;
import dev.oarlock.wire.relay.Session;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** {@code oarnodes --cache}: the inputs that each node holds. */
record CacheListing(List<CacheReport> caches) {
    /** Such as {@code 1.2T of 2T in 3 inputs, copied at 410M a second}. */
    static String summary(CacheReport cache) {
        int count = cache.copies().size();
        return Bytes.text(cache.heldBytes()) + " of " + Bytes.text(cache.limitBytes()) + " in " + count
                + (count == 1 ? " input" : " inputs")
                + (cache.bytesPerSecond() == 0
                        ? ""
                        : ", copied at " + Bytes.text(cache.bytesPerSecond()) + " a second");
    }

    CompletableFuture<Integer> print(Session session) {
        Stream<List<String>> rows = caches.stream()
                .flatMap(cache -> cache.copies().stream()
                        .sorted(Comparator.comparingLong(CacheReport.Copy::usedAt)
                                .reversed())
                        .map(copy -> List.of(
                                cache.node(),
                                Bytes.text(copy.bytes()),
                                state(copy),
                                Dates.text(copy.usedAt(), session.invocation().zone()),
                                copy.path())));
        return Columns.print(
                session, List.of("Host", "Size", "State", "Last used", "Source"), rows, "no node holds an input");
    }

    /** By host. */
    Stream<Map.Entry<String, Map<String, Object>>> json() {
        return caches.stream().map(cache -> {
            Map<String, Object> keys = new LinkedHashMap<>();
            keys.put("limit_bytes", cache.limitBytes());
            keys.put("bytes_per_second", cache.bytesPerSecond());
            keys.put("copied_bytes", cache.copiedBytes());
            keys.put("reused_bytes", cache.reusedBytes());
            keys.put("inputs", cache.copies().stream().map(CacheListing::json).toList());
            return Map.entry(cache.node(), keys);
        });
    }

    private static Map<String, Object> json(CacheReport.Copy copy) {
        return new TreeMap<>(
                Map.of("path", copy.path(), "bytes", copy.bytes(), "used_at", copy.usedAt(), "state", state(copy)));
    }

    private static String state(CacheReport.Copy copy) {
        return copy.state().name().toLowerCase(Locale.ROOT);
    }
}
