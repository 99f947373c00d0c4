package dev.oarlock.core.slurm;

import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Slurm's spelling of several hosts, such as {@code gpu[08-10,12],login}. Their order is kept. */
public final class HostList {
    private static final int MOST_HOSTS = 100_000;
    private static final int LONGEST_NAME = 255;
    private static final Pattern SEPARATED = Pattern.compile("(?:[^\\[,\\s]++|\\[[^]]*+]?+)++");
    private static final Pattern PIECE = Pattern.compile("([^\\[\\]]++)|\\[([^]]*+)]");
    private static final Pattern RANGE = Pattern.compile("(\\d{1,9})(?:-(\\d{1,9}))?");
    private static final Pattern NUMBERED = Pattern.compile("(|.*\\D)(\\d{1,9})");

    /** node9 comes before node10. */
    public static final Comparator<String> ORDER = Comparator.comparing(
                    (String host) -> Objects.requireNonNullElse(stemOf(host), host))
            .thenComparing(String::length)
            .thenComparing(Comparator.naturalOrder());

    private HostList() {}

    public static List<String> expand(String typed) {
        List<String> hosts = new ArrayList<>();
        for (Matcher item = SEPARATED.matcher(typed); item.find(); ) {
            hosts.addAll(expandOne(item.group()));
            requireFew(hosts.size());
        }
        return hosts;
    }

    private static List<String> expandOne(String item) {
        List<String> names = List.of("");
        Matcher piece = PIECE.matcher(item);
        for (int at = 0; at < item.length(); at = piece.end()) {
            if (!piece.region(at, item.length()).lookingAt() || names.get(0).length() > LONGEST_NAME) {
                throw malformed(item);
            }
            List<String> endings = piece.group(1) != null ? List.of(piece.group(1)) : numbers(piece.group(2), item);
            if (endings.get(0).length() > LONGEST_NAME) {
                throw malformed(item);
            }
            requireFew((long) names.size() * endings.size());
            names = names.stream()
                    .flatMap(start -> endings.stream().map(start::concat))
                    .toList();
        }
        return names;
    }

    private static List<String> numbers(String ranges, String item) {
        List<String> numbers = new ArrayList<>();
        for (String range : ranges.split(",", -1)) {
            Matcher ends = RANGE.matcher(range);
            if (!ends.matches()) {
                throw malformed(item);
            }
            int first = Integer.parseInt(ends.group(1));
            int last = ends.group(2) == null ? first : Integer.parseInt(ends.group(2));
            if (last < first) {
                throw malformed(item);
            }
            requireFew(numbers.size() + 1L + last - first);
            IntStream.rangeClosed(first, last)
                    .forEach(number -> numbers.add(padded(number, ends.group(1).length())));
        }
        return numbers;
    }

    private static String padded(int number, int width) {
        String digits = Integer.toString(number);
        return "0".repeat(Math.max(0, width - digits.length())) + digits;
    }

    private static Refusal malformed(String item) {
        return Refusal.malformed(Excerpt.of(item) + " is not a list of hosts; write one as in gpu[08-10,12],login");
    }

    private static void requireFew(long hosts) {
        if (hosts > MOST_HOSTS) {
            throw Refusal.limit("the list has more hosts than the limit of " + MOST_HOSTS);
        }
    }

    public static String fold(List<String> hosts) {
        StringJoiner list = new StringJoiner(",");
        for (int at = 0; at < hosts.size(); ) {
            String stem = stemOf(hosts.get(at));
            int end = at + 1;
            while (stem != null && end < hosts.size() && stem.equals(stemOf(hosts.get(end)))) {
                end++;
            }
            list.add(
                    stem == null || end == at + 1
                            ? hosts.get(at)
                            : stem + "["
                                    + ranges(hosts.subList(at, end).stream()
                                            .map(host -> host.substring(stem.length()))
                                            .toList())
                                    + "]");
            at = end;
        }
        return list.toString();
    }

    /** Null unless the name ends in a number. */
    private static @Nullable String stemOf(String host) {
        Matcher parts = NUMBERED.matcher(host);
        return parts.matches() ? parts.group(1) : null;
    }

    /** Such as {@code 08-10,12}. */
    public static String ranges(List<String> numbers) {
        StringJoiner ranges = new StringJoiner(",");
        for (int at = 0; at < numbers.size(); ) {
            String first = numbers.get(at);
            int length = 1;
            while (at + length < numbers.size()
                    && numbers.get(at + length).equals(padded(Integer.parseInt(first) + length, first.length()))) {
                length++;
            }
            at += length;
            ranges.add(length == 1 ? first : first + "-" + numbers.get(at - 1));
        }
        return ranges.toString();
    }
}
