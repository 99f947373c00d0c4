package dev.oarlock.server.config;

import dev.oarlock.core.request.Walltime;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.text.SettingsText;
import java.time.Duration;

/**
 * How idle nodes are powered down. The commands are lines for sh, and are both empty where that is off.
 *
 * @param sleepAfter the seconds that a node must have been idle
 * @param keepAwake how many idle nodes stay on, so that new jobs start at once
 */
public record EnergySettings(String sleepCommand, String wakeCommand, long sleepAfter, int keepAwake) {
    static EnergySettings read(SettingsText text) {
        return new EnergySettings(
                paired(text, "sleep_command", "wake_command"),
                paired(text, "wake_command", "sleep_command"),
                text.get("sleep_after", Walltime::parse)
                        .orElse(Duration.ofMinutes(10).toSeconds()),
                (int) text.whole("keep_awake", 0, 0, Integer.MAX_VALUE));
    }

    private static String paired(SettingsText text, String key, String other) {
        return text.get(key, command -> {
                    if (text.text(other).isEmpty()) {
                        throw Refusal.malformed("energy saving also needs " + other + "; set both, or neither");
                    }
                    return command;
                })
                .orElse("");
    }

    public boolean isOn() {
        return !sleepCommand.isEmpty();
    }
}
