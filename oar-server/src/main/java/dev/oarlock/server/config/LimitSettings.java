package dev.oarlock.server.config;

import dev.oarlock.core.text.SettingsText;

/**
 * The most that one user may ask for at once.
 *
 * @param heapBytes the server's, which bounds whatever is held in memory
 */
public record LimitSettings(
        int commandBytes,
        long scriptBytes,
        long parameterFileBytes,
        int arraySize,
        int jobsPerUser,
        long payloadBytesPerUser,
        long heapBytes) {
    private static final int KIB = 1024;
    private static final int MIB = 1024 * KIB;
    /** A file is in the heap several times over while it is read and parsed. */
    private static final int HEAP_PER_FILE = 16;

    static LimitSettings read(SettingsText text) {
        long heap = Runtime.getRuntime().maxMemory();
        long largestFileMib = Math.max(1, heap / HEAP_PER_FILE / MIB);
        return new LimitSettings(
                (int) text.whole("max_command_kib", 128, 1, 4 * KIB) * KIB,
                Math.min(largestFileMib, text.whole("max_script_mib", 16, 1, KIB)) * MIB,
                Math.min(largestFileMib, text.whole("max_parameter_file_mib", 64, 1, KIB)) * MIB,
                (int) text.whole("max_array_size", 100_000, 1, 10_000_000),
                (int) text.whole("max_jobs_per_user", 200_000, 1, 100_000_000),
                text.whole("max_stored_mib_per_user", 2 * KIB, 1, MIB) * MIB,
                heap);
    }

    public long heapBytesPerUser() {
        return heapBytes / 3;
    }

    public long heapBytesOfAll() {
        return heapBytes / 2;
    }
}
