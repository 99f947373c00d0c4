package dev.oarlock.server.state;

import dev.oarlock.core.text.Absence;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jdbi.v3.core.mapper.reflect.ColumnName;
import org.jspecify.annotations.Nullable;

/**
 * Why a node or a GPU takes no new jobs. Each party lifts only its own drain.
 *
 * @param byAdministrator their reason
 * @param byHealth what a health check found
 */
@RecordBuilder
public record Drain(
        @ColumnName("drained_by_administrator") @Nullable String byAdministrator,
        @ColumnName("drained_by_health") @Nullable String byHealth)
        implements DrainBuilder.With {
    public static final Drain NONE = new Drain(null, null);

    public Drain {
        byAdministrator = Absence.unlessEmpty(byAdministrator);
        byHealth = Absence.unlessEmpty(byHealth);
    }

    public boolean isOn() {
        return !equals(NONE);
    }

    public String reason() {
        return Stream.of(byAdministrator, byHealth).filter(Objects::nonNull).collect(Collectors.joining("; "));
    }
}
