package dev.oarlock.server.config;

import dev.oarlock.core.data.Caches;
import dev.oarlock.core.text.SettingsText;

/**
 * How jobs are brought together with their inputs.
 *
 * @param placement whether jobs go where their inputs are
 * @param longestWait the seconds for which a job may wait for such a node
 */
public record DataSettings(boolean placement, long longestWait, boolean prefetch) {
    static DataSettings read(SettingsText text) {
        return new DataSettings(
                text.flag("data_placement", true),
                text.whole("data_wait_seconds", Caches.USUAL_WAIT, 0, 24 * 3600),
                text.flag("prefetch", true));
    }
}
