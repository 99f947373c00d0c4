package dev.oarlock.cli.admin;

import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import java.util.Map;

/** Reads the values of the administration commands' options. */
final class OptionValues {
    private OptionValues() {}

    /** Splits NAME=VALUE. */
    static Map.Entry<String, String> assignment(String typed) {
        int equals = typed.indexOf('=');
        if (equals < 1) {
            throw Refusal.malformed(Excerpt.of(typed) + " must be written NAME=VALUE");
        }
        return Map.entry(
                typed.substring(0, equals).strip(), typed.substring(equals + 1).strip());
    }

    static int whole(String what, String typed) {
        if (!typed.strip().matches("\\d{1,9}")) {
            throw Refusal.malformed(what + " is a whole number from 0 to 999999999, not " + Excerpt.of(typed));
        }
        return Integer.parseInt(typed.strip());
    }
}
