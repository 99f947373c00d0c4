package dev.oarlock.agent.data;

import dev.oarlock.core.data.Bytes;
import dev.oarlock.core.request.Memory;
import dev.oarlock.core.text.SettingsText;
import java.nio.file.Path;
import java.util.List;

/**
 * What the site says of a node's cache. Sizes are bytes, and speeds bytes a second.
 *
 * @param limit 0 for half of the disk
 * @param copySpeed for all of a node's copies together, or 0 for no limit
 */
public record CacheSettings(Path folder, long limit, long copySpeed, long prefetchSpeed) {
    public static final List<String> KEYS =
            List.of("cache", "cache_size", "copy_mb_per_second", "prefetch_mb_per_second");

    public static CacheSettings read(Path directory, SettingsText settings) {
        return new CacheSettings(
                directory.resolve(settings.text("cache").orElse("cache")),
                settings.get("cache_size", Memory::parseMb).orElse(0L) * Bytes.MB,
                settings.whole("copy_mb_per_second", 0, 0, 1_000_000) * Bytes.MB,
                settings.whole("prefetch_mb_per_second", 200, 1, 1_000_000) * Bytes.MB);
    }
}
