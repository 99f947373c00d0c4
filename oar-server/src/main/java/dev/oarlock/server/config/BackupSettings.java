package dev.oarlock.server.config;

import dev.oarlock.core.text.SettingsText;
import java.nio.file.Path;
import java.time.Duration;

/**
 * Backups that the server takes.
 *
 * @param every zero for only when asked
 */
public record BackupSettings(Path folder, Duration every, int kept) {
    static BackupSettings read(Path directory, SettingsText text) {
        return new BackupSettings(
                directory.resolve(text.text("backup_folder").orElse("backups")),
                Duration.ofHours(text.whole("backup_every_hours", 24, 0, 8760)),
                (int) text.whole("backups_kept", 7, 1, 10_000));
    }
}
