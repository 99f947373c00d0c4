package dev.oarlock.server.web;

import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One page of a list that is paged by the parameters offset and limit.
 *
 * @param next the path of the next page, or null on the last
 */
record OffsetPage<T>(List<T> items, int total, @Nullable String next) {
    static <T> OffsetPage<T> of(HttpCall call, List<T> all, int usualLimit, int highestLimit) {
        long offset = offset(call);
        long limit = call.number("limit", usualLimit, 1, highestLimit);
        String next = offset + limit < all.size() ? call.link("offset", offset + limit) : null;
        return new OffsetPage<>(all.stream().skip(offset).limit(limit).toList(), all.size(), next);
    }

    static long offset(HttpCall call) {
        return call.number("offset", 0, 0, Integer.MAX_VALUE);
    }

    <R> OffsetPage<R> map(Function<T, R> describe) {
        return new OffsetPage<>(items.stream().map(describe).toList(), total, next);
    }
}
