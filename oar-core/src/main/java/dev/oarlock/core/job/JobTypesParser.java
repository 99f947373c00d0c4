package dev.oarlock.core.job;

import dev.oarlock.core.text.Dates;
import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import java.util.OptionalLong;
import java.util.stream.Stream;

/** Checks {@code -t} values, alone and together, and gives each its canonical spelling. */
final class JobTypesParser {
    private static final List<String> FLAGS =
            List.of("besteffort", "idempotent", "requeue", "container", "noop", "deploy", "cosystem");
    static final List<String> BUILT_IN = Stream.concat(
                    FLAGS.stream(),
                    Stream.of(
                            "continue",
                            "inner",
                            "timesharing",
                            "placeholder",
                            "allowed",
                            "postpone",
                            "deadline",
                            "expire"))
            .toList();

    private static final int MOST_TYPES = 64;
    private static final int LONGEST_TYPE = 255;

    private JobTypesParser() {}

    static JobTypes parse(List<String> typed, ZoneId zone, long now) {
        JobTypes types = JobTypes.NONE;
        for (String one : typed) {
            String text = canonical(one.strip(), zone, now);
            String name = JobTypes.nameOf(text);
            boolean singleValued = BUILT_IN.contains(name) || name.startsWith(JobTypes.TOKEN);
            if (singleValued && types.has(name) && !types.texts().contains(text)) {
                throw Refusal.malformed("the type " + name + " is given twice, with different values; keep one");
            }
            types = types.with(text);
            if (types.texts().size() > MOST_TYPES) {
                throw Refusal.limit("the job has more types than the limit of " + MOST_TYPES);
            }
        }
        requireOrder(types.postpone(), types.deadline(), "deadline");
        requireOrder(types.postpone(), types.expire(), "expire");
        return types;
    }

    private static String canonical(String typed, ZoneId zone, long now) {
        if (typed.length() > LONGEST_TYPE) {
            throw Refusal.limit("a type is longer than the limit of " + LONGEST_TYPE + " characters");
        }
        String typedName = JobTypes.nameOf(typed);
        String name = typedName.strip().toLowerCase(Locale.ROOT);
        String value = typed.substring(Math.min(typed.length(), typedName.length() + 1))
                .strip();
        if (!name.matches("\\w[\\w:.-]*") || value.chars().anyMatch(Character::isISOControl)) {
            throw Refusal.malformed(
                    Excerpt.of(typed) + " is not a type; give one NAME or NAME=VALUE to each -t, as in -t besteffort");
        }
        if (FLAGS.contains(name)) {
            require(value.isEmpty(), typed, name + ", with no value");
            return name;
        }
        if (name.equals("token") || name.startsWith(JobTypes.TOKEN)) {
            require(name.matches("token:\\w+") && value.matches("[1-9]\\d{0,8}"), typed, "token:NAME=COUNT");
            return name + "=" + value;
        }
        return switch (name) {
            case "inner" -> {
                require(value.matches("\\d{1,18}"), typed, "inner=ID, with the id of a container job");
                yield name + "=" + Long.parseLong(value);
            }
            case "continue" -> {
                require(value.matches("|[1-9]\\d{0,5}"), typed, "continue, or continue=N for at most N legs");
                yield value.isEmpty() ? name : name + "=" + value;
            }
            case "timesharing" -> name + "=" + timesharing(typed, value);
            case "placeholder", "allowed" -> {
                require(!value.isEmpty(), typed, name + "=NAME");
                yield name + "=" + value;
            }
            case "postpone", "deadline", "expire" -> {
                require(!value.isEmpty(), typed, "'" + name + "=YYYY-MM-DD hh:mm:ss'");
                long time = Dates.parse(value, zone, now);
                yield name + "=" + Instant.ofEpochSecond(time);
            }
            default -> value.isEmpty() ? name : name + "=" + value;
        };
    }

    /** OAR takes the two fields in either order. */
    private static String timesharing(String typed, String value) {
        String fields = value.toLowerCase(Locale.ROOT).replace(" ", "");
        require(
                fields.matches("(\\*|user),(\\*|name)|(\\*|name),(\\*|user)"),
                typed,
                "'timesharing=*,*', with user for the first * or name for the second to share with fewer jobs");
        return (fields.contains("user") ? "user" : "*") + "," + (fields.contains("name") ? "name" : "*");
    }

    private static void require(boolean wellFormed, String typed, String form) {
        if (!wellFormed) {
            throw Refusal.malformed("cannot read the type " + Excerpt.of(typed) + "; write -t " + form);
        }
    }

    private static void requireOrder(OptionalLong postpone, OptionalLong limit, String name) {
        if (postpone.isPresent() && limit.isPresent() && limit.getAsLong() <= postpone.getAsLong()) {
            throw Refusal.malformed("the job could never start: its " + name + " date must be after its postpone date");
        }
    }
}
