package dev.oarlock.server.config;

import dev.oarlock.core.text.SettingsText;

/** The most that one user may ask for at once. */
public record LimitSettings(
        int commandBytes, long scriptBytes, long parameterFileBytes, int arraySize, int jobsPerUser) {
    private static final int KIB = 1024;
    private static final int MIB = 1024 * KIB;

    static LimitSettings read(SettingsText text) {
        return new LimitSettings(
                (int) text.whole("max_command_kib", 128, 1, 4 * KIB) * KIB,
                text.whole("max_script_mib", 16, 1, KIB) * MIB,
                text.whole("max_parameter_file_mib", 64, 1, KIB) * MIB,
                (int) text.whole("max_array_size", 100_000, 1, 10_000_000),
                (int) text.whole("max_jobs_per_user", 200_000, 1, 100_000_000));
    }
}
