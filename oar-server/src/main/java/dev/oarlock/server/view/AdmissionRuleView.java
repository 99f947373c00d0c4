package dev.oarlock.server.view;

import dev.oarlock.server.state.AdmissionRule;
import org.jspecify.annotations.Nullable;

/**
 * A declarative admission rule.
 *
 * @param condition null for a rule that acts on every job
 * @param text the condition and the action as one phrase
 */
public record AdmissionRuleView(
        long id,
        int priority,
        boolean enabled,
        @Nullable String condition,
        String action,
        @Nullable String message,
        String text) {
    public static AdmissionRuleView of(AdmissionRule rule) {
        return new AdmissionRuleView(
                rule.id(),
                rule.priority(),
                rule.enabled(),
                rule.condition(),
                rule.action(),
                rule.message(),
                rule.text());
    }
}
