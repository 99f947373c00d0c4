package dev.oarlock.cli.slurm.query;

import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.text.Spelling;
import dev.oarlock.wire.relay.Printable;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Something that a listing can show of each row.
 *
 * @param letter by which {@code -o} knows it, or a blank
 * @param name by which {@code -O} or sacct knows it, in any case
 */
record Field<T>(char letter, String name, String header, Function<T, ?> value) {
    /** Fit for a terminal. */
    String of(T row) {
        return Printable.line(String.valueOf(value.apply(row)));
    }

    static <T> Field<T> named(List<Field<T>> fields, String name) {
        return fields.stream()
                .filter(field -> field.name.equalsIgnoreCase(name))
                .findFirst()
                .orElseThrow(() -> Refusal.malformed("there is no field " + Excerpt.of(name) + "; "
                        + Spelling.hint(name, fields.stream().map(Field::name).toList())));
    }

    static <T> Field<T> lettered(List<Field<T>> fields, char letter) {
        return fields.stream()
                .filter(field -> field.letter == letter && letter != ' ')
                .findFirst()
                .orElseThrow(() -> Refusal.malformed("there is no field %" + letter + "; there are "
                        + fields.stream()
                                .filter(field -> field.letter != ' ')
                                .map(field -> "%" + field.letter)
                                .collect(Collectors.joining(" "))));
    }
}
