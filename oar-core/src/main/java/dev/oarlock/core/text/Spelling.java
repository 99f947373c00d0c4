package dev.oarlock.core.text;

import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Matches the names that people type, and finds the one that they meant. */
public final class Spelling {
    private static final int LONGEST_WORD = 64;
    private static final int MOST_CHOICES = 40;

    private Spelling() {}

    /** The closest known word, ignoring case. Empty if none is close enough to be a slip. */
    public static Optional<String> nearest(String typed, Collection<String> known) {
        if (typed.length() > LONGEST_WORD) {
            return Optional.empty();
        }
        int tolerated = Math.max(1, (typed.length() + 1) / 3);
        return known.stream()
                .filter(word -> distance(typed, word) <= tolerated)
                .min(Comparator.comparingInt((String word) -> distance(typed, word))
                        .thenComparing(Comparator.naturalOrder()));
    }

    /** The end of a sentence about an unknown word: "did you mean rack?", or else the choices. */
    public static String hint(String typed, Collection<String> known) {
        return nearest(typed, known)
                .map(word -> "did you mean " + word + "?")
                .orElseGet(() -> known.isEmpty()
                        ? "there are none"
                        : "choose from "
                                + String.join(
                                        ", ",
                                        known.stream()
                                                .sorted()
                                                .limit(MOST_CHOICES)
                                                .toList())
                                + (known.size() > MOST_CHOICES
                                        ? " and " + (known.size() - MOST_CHOICES) + " more"
                                        : ""));
    }

    /** Edit distance, in which swapping two neighbours is one edit. */
    private static int distance(String first, String second) {
        String a = first.toLowerCase(Locale.ROOT);
        String b = second.toLowerCase(Locale.ROOT);
        int[][] cost = new int[a.length() + 1][b.length() + 1];
        for (int i = 0; i <= a.length(); i++) {
            for (int j = 0; j <= b.length(); j++) {
                if (i == 0 || j == 0) {
                    cost[i][j] = i + j;
                    continue;
                }
                int replace = cost[i - 1][j - 1] + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
                cost[i][j] = Math.min(replace, 1 + Math.min(cost[i - 1][j], cost[i][j - 1]));
                if (i > 1 && j > 1 && a.charAt(i - 1) == b.charAt(j - 2) && a.charAt(i - 2) == b.charAt(j - 1)) {
                    cost[i][j] = Math.min(cost[i][j], cost[i - 2][j - 2] + 1);
                }
            }
        }
        return cost[a.length()][b.length()];
    }

    /** What a name is known by, whatever its letter case and outer blanks. */
    public static String key(String name) {
        return name.strip().toLowerCase(Locale.ROOT);
    }

    public static boolean same(String one, String other) {
        return key(one).equals(key(other));
    }

    /** A copy that cannot be changed, in which a name is found however it is spelt. */
    public static <V> Map<String, V> byName(Map<String, V> named) {
        Map<String, V> sorted = new TreeMap<>(Comparator.comparing(Spelling::key));
        sorted.putAll(named);
        return Collections.unmodifiableMap(sorted);
    }
}
