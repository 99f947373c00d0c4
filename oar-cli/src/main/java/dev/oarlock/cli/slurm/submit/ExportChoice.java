package dev.oarlock.cli.slurm.submit;

import dev.oarlock.cli.submit.Exports;
import dev.oarlock.core.text.Absence;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The value of {@code --export}.
 *
 * @param all whether the whole environment is passed on
 * @param named each NAME or NAME=VALUE
 */
record ExportChoice(boolean all, List<String> named) {
    /** Quotes keep a comma within a value. */
    private static final Pattern ITEM = Pattern.compile("(?:[^,\"']++|\"[^\"]*+\"|'[^']*+'|[\"'])++");

    static ExportChoice parse(@Nullable String typed) {
        List<String> items = ITEM.matcher(Objects.requireNonNullElse(Absence.unlessEmpty(typed), "ALL"))
                .results()
                .map(item -> item.group().replaceFirst("(?s)^([^=]*=)([\"'])(.*)\\2$", "$1$3"))
                .toList();
        return new ExportChoice(
                items.stream().anyMatch("ALL"::equalsIgnoreCase),
                items.stream().filter(item -> !item.matches("(?i)ALL|NONE|NIL")).toList());
    }

    /** As in Slurm, a name that is not set is passed over. */
    Map<String, String> select(Map<String, String> environment, Consumer<String> notices) {
        Stream<String> present = named.stream().filter(item -> item.contains("=") || environment.containsKey(item));
        return Exports.select(
                Stream.concat(Stream.of(all ? "ALL" : "NONE"), present).toList(), false, environment, notices);
    }

    /** What makes a job's srun choose the same, or null for ALL. It has no values, which could be secrets. */
    @Nullable
    String forSteps() {
        return all
                ? null
                : named.isEmpty()
                        ? "NONE"
                        : named.stream().map(item -> item.split("=", 2)[0]).collect(Collectors.joining(","));
    }
}
