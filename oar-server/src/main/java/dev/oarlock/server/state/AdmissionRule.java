package dev.oarlock.server.state;

import dev.oarlock.core.filter.Filter;
import dev.oarlock.core.text.Absence;
import io.soabase.recordbuilder.core.RecordBuilder;
import org.jdbi.v3.core.mapper.reflect.ColumnName;
import org.jspecify.annotations.Nullable;

/**
 * A declarative admission rule, as it is stored.
 *
 * @param priority the highest acts first
 * @param condition on the facts about a job, or null for every job
 * @param action such as {@code cap walltime=12h}
 * @param message for the job's owner
 */
@RecordBuilder
public record AdmissionRule(
        long id,
        int priority,
        boolean enabled,
        @ColumnName("applies_if") @Nullable String condition,
        String action,
        @Nullable String message)
        implements AdmissionRuleBuilder.With {
    /** The fact that stands for any of the user's Unix groups. */
    public static final String GROUP = "group";

    public AdmissionRule {
        condition = Absence.unlessEmpty(condition);
        message = Absence.unlessEmpty(message);
    }

    public String text() {
        return (condition == null ? "always " : "if " + condition + " then ") + action;
    }

    public boolean asksForAGroup() {
        return enabled
                && condition != null
                && condition.contains(GROUP)
                && Filter.stored(condition).properties().contains(GROUP);
    }
}
