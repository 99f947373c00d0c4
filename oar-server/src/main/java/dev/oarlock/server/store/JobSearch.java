package dev.oarlock.server.store;

import dev.oarlock.core.filter.Filter;
import dev.oarlock.core.filter.Term;
import dev.oarlock.core.filter.Vocabulary;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.identity.Caller;
import dev.oarlock.server.request.PublicCommand;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;

/**
 * Finds jobs by a condition on the columns of OAR's {@code jobs}. The database gets only plain comparisons, with bound
 * values, to narrow the rows down. The condition itself then decides, so that it means the same on either database and
 * in {@code -p}, and no pattern can tie the database up.
 */
public final class JobSearch {
    private static final List<String> NUMBERS = List.of(
            "job_id",
            "array_id",
            "array_index",
            "submission_time",
            "start_time",
            "stop_time",
            "exit_code",
            "assigned_moldable_job",
            "resubmit_job_id",
            "checkpoint",
            "checkpoint_signal");
    private static final List<String> TEXTS = List.of(
            "job_name",
            "job_user",
            "project",
            "queue_name",
            "job_type",
            "state",
            "reservation",
            "command",
            "launching_directory",
            "properties",
            "initial_request",
            "message",
            "stdout_file",
            "stderr_file",
            "notify",
            "accounted",
            "suspended");
    private static final Vocabulary COLUMNS = Vocabulary.ofColumns(
            Stream.concat(NUMBERS.stream(), TEXTS.stream())
                    .collect(Collectors.toMap(
                            name -> name,
                            name -> NUMBERS.contains(name) ? Vocabulary.Type.NUMBER : Vocabulary.Type.TEXT)),
            Map.of("id", "job_id", "name", "job_name", "user", "job_user", "owner", "job_user", "queue", "queue_name"));
    /** The view hides these from a connection that is not oarsql's. */
    private static final Map<String, String> PRIVATE = Map.of(
            "command",
            "CASE WHEN j.parameters = '' THEN s.command ELSE CONCAT(s.command, ' ', j.parameters) END",
            "notify",
            "NULLIF(s.notification, '')");

    private static final Clause ANY_ROW = new Clause("1 = 1", List.of());
    private static final int MOST_PARTS = 1000;
    private static final Duration TIME_LIMIT = Duration.ofSeconds(60);

    private record Clause(String sql, List<?> values) {}

    private JobSearch() {}

    /** Refuses a condition that cannot be read, or names no column. */
    public static Filter condition(String typed, ToLongFunction<String> dates) {
        if (typed.isBlank()) {
            throw Refusal.malformed("the condition is empty; write one such as \"project='demo'\"");
        }
        return COLUMNS.bind(Filter.parse(typed).replacing(part -> withTimes(part, dates)), notice -> {});
    }

    /** Turns each text that is compared with a time into its seconds. */
    private static Filter withTimes(Filter filter, ToLongFunction<String> dates) {
        if (filter instanceof Filter.Comparison is) {
            Filter timed = new Filter.Comparison(
                    asTime(is.left(), is.right(), dates), is.operator(), asTime(is.right(), is.left(), dates));
            Term column = is.left() instanceof Term.Name ? is.left() : is.right();
            // A time that has not come is stored as 0, and is before no date.
            return timed.equals(is)
                    ? is
                    : timed.and(new Filter.Comparison(column, Filter.Operator.GREATER, Term.Numeral.of(0)));
        }
        return filter;
    }

    private static Term asTime(Term term, Term other, ToLongFunction<String> dates) {
        return other instanceof Term.Name column
                        && column.key().endsWith("_time")
                        && term instanceof Term.Text text
                        && Term.Numeral.read(text.value()).isEmpty()
                ? Term.Numeral.of(dates.applyAsLong(text.value()))
                : term;
    }

    /** A condition sees no more of a job than its reader may, or it could be used to guess the rest. */
    static List<Long> ids(Handle handle, Filter condition, Caller reader, boolean finishedToo) {
        Clause narrowing = narrowing(condition);
        SortedSet<String> columns = condition.properties();
        columns.addAll(List.of("job_id", "job_user"));
        String sql = columns.stream()
                        .map(name -> PRIVATE.getOrDefault(name, "v." + name) + " AS " + name)
                        .collect(Collectors.joining(", ", "SELECT ", " FROM "))
                + "job j JOIN spec s ON s.id = j.spec_id JOIN jobs v ON v.job_id = j.id WHERE "
                + (finishedToo ? "" : "j.stopped_at = 0 AND ") + narrowing.sql();
        long giveUp = System.nanoTime() + TIME_LIMIT.toNanos();
        List<Long> ids = new ArrayList<>();
        handle.select(sql, narrowing.values().toArray()).mapToMap(String.class).forEach(row -> {
            if (!reader.seesAllOf(String.valueOf(row.get("job_user")))) {
                row.computeIfPresent("command", (name, command) -> PublicCommand.of(command));
                row.remove("notify");
            }
            row.computeIfPresent("project", (name, project) -> project.strip());
            if (condition.matches(row::get)) {
                ids.add(Long.valueOf(row.get("job_id")));
            }
            if (System.nanoTime() - giveUp > 0) {
                throw Refusal.pastLimit("the search ran past the limit of " + TIME_LIMIT.toSeconds()
                        + " s; narrow it by job_id or a date");
            }
        });
        return ids;
    }

    /** Lets through at least the rows that satisfy the filter. */
    private static Clause narrowing(Filter filter) {
        if (filter instanceof Filter.And and) {
            return joined(" AND ", and.parts().stream().map(JobSearch::narrowing));
        }
        if (filter instanceof Filter.Or or) {
            return joined(" OR ", or.parts().stream().map(JobSearch::narrowing));
        }
        if (filter instanceof Filter.In in) {
            return joined(
                    " OR ",
                    in.choices().stream().map(choice -> comparison(in.subject(), Filter.Operator.EQUAL, choice)));
        }
        return filter instanceof Filter.Comparison is ? comparison(is.left(), is.operator(), is.right()) : ANY_ROW;
    }

    private static Clause comparison(Term left, Filter.Operator operator, Term right) {
        if (!(left instanceof Term.Name column)) {
            return ANY_ROW;
        }
        if (NUMBERS.contains(column.name())
                && right instanceof Term.Numeral number
                && number.value().scale() <= 0
                && number.value().toBigInteger().bitLength() < Long.SIZE) {
            return new Clause(
                    "v." + column.name() + " " + operator.symbol() + " ?",
                    List.of(number.value().longValue()));
        }
        // Outside ASCII, the databases and Java disagree on letter case.
        if (operator == Filter.Operator.EQUAL
                && TEXTS.contains(column.name())
                && !PRIVATE.containsKey(column.name())
                && !column.name().equals("project")
                && right instanceof Term.Text text
                && text.value().matches("\\p{Print}*")) {
            return new Clause("LOWER(v." + column.name() + ") = LOWER(?)", List.of(text.value()));
        }
        return ANY_ROW;
    }

    private static Clause joined(String operator, Stream<Clause> parts) {
        List<Clause> all = parts.toList();
        List<?> values = all.stream().flatMap(part -> part.values().stream()).toList();
        return all.size() > MOST_PARTS || values.size() > MOST_PARTS
                ? ANY_ROW
                : new Clause(all.stream().map(Clause::sql).collect(Collectors.joining(operator, "(", ")")), values);
    }
}
