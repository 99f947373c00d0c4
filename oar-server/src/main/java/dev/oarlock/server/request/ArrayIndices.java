package dev.oarlock.server.request;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The indices of an array's jobs, as ranges in rising order, such as {@code 0-9,20,30-40:5}. */
public record ArrayIndices(List<Range> ranges) {
    private static final Pattern RANGE = Pattern.compile("(\\d{1,9})(?:-(\\d{1,9})(?::([1-9]\\d{0,8}))?)?");
    private static final int MOST_RANGES = 10_000;

    public record Range(int first, int last, int step) {
        int count() {
            return (last - first) / step + 1;
        }

        String text() {
            return first + (first == last ? "" : "-" + last + (step == 1 ? "" : ":" + step));
        }
    }

    public ArrayIndices {
        ranges = List.copyOf(ranges);
    }

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    public static ArrayIndices parse(String typed) {
        List<Range> ranges = Stream.of(typed.split(",", -1))
                .map(ArrayIndices::range)
                .sorted(Comparator.comparingInt(Range::first))
                .toList();
        if (ranges.size() > MOST_RANGES) {
            throw Refusal.pastLimit(
                    "the array has more ranges than the limit of " + MOST_RANGES + "; use a parameter file");
        }
        for (int at = 1; at < ranges.size(); at++) {
            if (ranges.get(at).first() <= ranges.get(at - 1).last()) {
                throw Refusal.malformed("the indices " + ranges.get(at - 1).text() + " and "
                        + ranges.get(at).text() + " overlap; give each once");
            }
        }
        return new ArrayIndices(ranges);
    }

    private static Range range(String typed) {
        Matcher parts = RANGE.matcher(typed.strip());
        if (!parts.matches()
                || (parts.group(2) != null && Integer.parseInt(parts.group(2)) < Integer.parseInt(parts.group(1)))) {
            throw Refusal.malformed(
                    Excerpt.of(typed) + " is no index or range of an array; write them as in 0-9,15,20-40:5");
        }
        int first = Integer.parseInt(parts.group(1));
        int last = parts.group(2) == null ? first : Integer.parseInt(parts.group(2));
        int step = parts.group(3) == null ? 1 : Integer.parseInt(parts.group(3));
        return new Range(first, last - (last - first) % step, step);
    }

    public long count() {
        return ranges.stream().mapToLong(Range::count).sum();
    }

    public boolean contains(int index) {
        return ranges.stream()
                .anyMatch(range ->
                        index >= range.first() && index <= range.last() && (index - range.first()) % range.step() == 0);
    }

    /** Of the job at this place in the array, from 0. */
    public int at(int place) {
        int left = place;
        for (Range range : ranges) {
            if (left < range.count()) {
                return range.first() + left * range.step();
            }
            left -= range.count();
        }
        throw new IndexOutOfBoundsException(place);
    }

    @JsonValue
    public String text() {
        // A bare number would be a count.
        return count() == 1
                ? at(0) + "-" + at(0)
                : ranges.stream().map(Range::text).collect(Collectors.joining(","));
    }
}
