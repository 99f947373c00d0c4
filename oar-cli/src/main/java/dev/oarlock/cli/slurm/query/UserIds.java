package dev.oarlock.cli.slurm.query;

import java.io.IOException;
import java.nio.file.FileSystems;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The numbers by which Slurm also knows users. */
final class UserIds {
    private static final int NOBODY = 65_534;

    private final Map<String, Integer> known = new HashMap<>();

    /** As this host has it. */
    int of(String user) {
        return known.computeIfAbsent(user, UserIds::lookUp);
    }

    private static int lookUp(String user) {
        try {
            // On Unix that is the uid, which the JDK shows in no other way.
            return FileSystems.getDefault()
                    .getUserPrincipalLookupService()
                    .lookupPrincipalByName(user)
                    .hashCode();
        } catch (IOException e) {
            return NOBODY;
        }
    }

    /** For a list of names or numbers, or null for anyone. */
    Predicate<String> among(@Nullable List<String> typed) {
        boolean numbers = typed != null && typed.stream().anyMatch(word -> word.matches("\\d+"));
        return user -> typed == null || typed.contains(user) || (numbers && typed.contains(Integer.toString(of(user))));
    }
}
