package dev.oarlock.cli.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.oarlock.core.text.Absence;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.text.SettingsText;
import dev.oarlock.server.admin.AdmissionRules;
import dev.oarlock.server.view.AdmissionRuleView;
import dev.oarlock.wire.relay.Printable;
import java.util.Optional;

/** One admission rule as {@code key = value} lines. */
final class RuleFile {
    static final int LONGEST = 256 << 10;
    static final AdmissionRules.RuleEdit BLANK = new AdmissionRules.RuleEdit(
            Optional.empty(), Optional.empty(), Optional.empty(), Optional.empty(), Optional.empty());

    private RuleFile() {}

    /** The file is the whole rule, so what it leaves out has its default. */
    static AdmissionRules.RuleEdit parse(String path, byte[] contents) {
        try {
            SettingsText text = SettingsText.parse(path, new String(contents, UTF_8));
            AdmissionRules.RuleEdit rule = new AdmissionRules.RuleEdit(
                    Optional.of((int) text.whole("priority", 0, Integer.MIN_VALUE, Integer.MAX_VALUE)),
                    Optional.of(text.flag("enabled", true)),
                    Optional.of(text.text("if").orElse("")),
                    text.text("then"),
                    Optional.of(text.text("message").orElse("")));
            text.refuseUnread();
            if (rule.action().isEmpty()) {
                throw Refusal.malformed(path + " has no action");
            }
            if (rule.toString().indexOf('\ufffd') >= 0) {
                throw Refusal.malformed(path + " is not UTF-8 text; save it in UTF-8");
            }
            return rule;
        } catch (Refusal refusal) {
            throw Refusal.malformed(refusal.getMessage()
                    + ". A rule is not code, but the lines if = FACTS, then = ACTION and message = TEXT");
        }
    }

    static String text(AdmissionRuleView rule) {
        return line("if", Absence.orEmpty(rule.condition())) + line("then", rule.action())
                + line("message", Absence.orEmpty(rule.message())) + "priority = " + rule.priority() + "\nenabled = "
                + (rule.enabled() ? "yes" : "no") + "\n";
    }

    /** Quotes keep a {@code #} from starting a comment, and a value's own quotes from being taken off. */
    private static String line(String key, String value) {
        String quote = !value.matches("(?s).*#.*|['\"].*") ? "" : value.contains("\"") ? "'" : "\"";
        return value.isEmpty() ? "" : key + " = " + quote + Printable.line(value) + quote + "\n";
    }
}
