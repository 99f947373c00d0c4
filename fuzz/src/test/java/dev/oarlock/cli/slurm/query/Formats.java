package dev.oarlock.cli.slurm.query;

import java.util.List;

/** Opens the readers of this package to the fuzzer. */
public final class Formats {
    private static final List<Field<String>> FIELDS = List.of(new Field<>('j', "Name", "NAME", name -> name));

    private Formats() {}

    public static void readLetters(String typed) {
        LineFormat.ofLetters(typed, FIELDS).cells().forEach(cell -> cell.fit(typed));
    }

    public static void readNames(String typed) {
        LineFormat.ofNames(typed, FIELDS).cells().forEach(cell -> cell.fit(typed));
    }

    public static void readUpdate(String typed) {
        JobUpdate.parse(List.of(typed.split(" ", -1)));
    }
}
