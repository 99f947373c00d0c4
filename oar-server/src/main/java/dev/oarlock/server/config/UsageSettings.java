package dev.oarlock.server.config;

import dev.oarlock.core.request.Walltime;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.text.SettingsText;

/**
 * How long samples of utilisation are kept, and what is done about idle GPUs. Times are in seconds.
 *
 * @param mostSamples in each of the tables of samples
 * @param flagIdleAfter how long a job may leave a GPU idle before its owner is told, or 0 for ever
 * @param endIdleAfter how long before it is ended, or 0 for ever
 */
public record UsageSettings(long keepSamples, long mostSamples, long flagIdleAfter, long endIdleAfter) {

    static UsageSettings read(SettingsText text) {
        long flag = text.whole("idle_gpu_flag_seconds", 1800, 0, Walltime.LONGEST);
        long end = text.whole("idle_gpu_end_seconds", 0, 0, Walltime.LONGEST);
        if (end > 0 && (flag == 0 || flag >= end)) {
            throw Refusal.malformed("idle_gpu_end_seconds is " + end + " and idle_gpu_flag_seconds is " + flag
                    + ", so a job would be ended with no warning. Flag it earlier than it is ended.");
        }
        return new UsageSettings(
                text.whole("usage_keep_days", 14, 1, 36_500) * 86_400,
                text.whole("usage_keep_samples", 5_000_000, 1, Integer.MAX_VALUE),
                flag,
                end);
    }
}
