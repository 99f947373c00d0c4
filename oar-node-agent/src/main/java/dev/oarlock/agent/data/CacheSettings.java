package dev.oarlock.agent.data;

import dev.oarlock.core.data.Bytes;
import dev.oarlock.core.request.Memory;
import dev.oarlock.core.text.SettingsText;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalLong;

/**
 * The settings of a node's input cache, from {@code agent.conf}. Sizes are bytes, and speeds bytes a second.
 *
 * @param limit empty for half of the disk
 * @param copySpeed for all of a node's copies together, or empty for no limit
 */
public record CacheSettings(Path folder, OptionalLong limit, OptionalLong copySpeed, long prefetchSpeed) {
    public static final List<String> KEYS =
            List.of("cache", "cache_size", "copy_mb_per_second", "prefetch_mb_per_second");

    public static CacheSettings read(Path directory, SettingsText settings) {
        return new CacheSettings(
                directory.resolve(settings.text("cache").orElse("cache")),
                bytesUnlessZero(settings.get("cache_size", Memory::parseMb).orElse(0L)),
                bytesUnlessZero(settings.whole("copy_mb_per_second", 0, 0, 1_000_000)),
                settings.whole("prefetch_mb_per_second", 200, 1, 1_000_000) * Bytes.MB);
    }

    private static OptionalLong bytesUnlessZero(long megabytes) {
        return megabytes == 0 ? OptionalLong.empty() : OptionalLong.of(megabytes * Bytes.MB);
    }
}
