package dev.oarlock.server.admission;

import dev.oarlock.core.filter.Filter;
import dev.oarlock.core.filter.Term;
import dev.oarlock.core.filter.Vocabulary;
import dev.oarlock.core.plan.Planner;
import dev.oarlock.core.plan.explain.RequestSize;
import dev.oarlock.core.request.Request;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.workload.Snapshot;
import dev.oarlock.server.state.AdmissionRule;
import dev.oarlock.server.state.Recurrence;
import dev.oarlock.server.state.Rules;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a rule's condition can ask about a job. Each is worked out only when it is asked for. */
record JobFacts(Application job, List<String> groups, AdmissionContext site, Planner planner, Snapshot snapshot) {
    private static final String TYPE = "type_";
    private static final List<String> TEXTS = List.of("user", "name", "project", "queue", AdmissionRule.GROUP);
    private static final List<String> FLAGS = List.of("administrator", "interactive", "reservation", "recurring");
    private static final List<String> NUMBERS = List.of(
            "walltime",
            "hours",
            "cores",
            "gpus",
            "gpu_hours",
            "memory_mb",
            "hosts",
            "array_size",
            "jobs",
            "reservations");

    /** Refuses a condition that asks for an unknown fact, or for a value that a fact never has. */
    static Filter condition(String typed, AdmissionContext site) {
        Map<String, Vocabulary.Type> facts = new HashMap<>();
        Stream.of(TEXTS, FLAGS).flatMap(List::stream).forEach(name -> facts.put(name, Vocabulary.Type.TEXT));
        site.typeNames().forEach(type -> facts.put(typeFact(type), Vocabulary.Type.TEXT));
        NUMBERS.forEach(name -> facts.put(name, Vocabulary.Type.NUMBER));
        Filter condition = Vocabulary.ofColumns(facts, Map.of()).bind(Filter.parse(typed), site.notices());
        return condition.replacing(part -> checked(part, site.state().rules()));
    }

    private static String typeFact(String type) {
        return TYPE + type.replaceAll("\\W", "_");
    }

    private static Filter checked(Filter filter, Rules rules) {
        if (filter instanceof Filter.In in) {
            in.choices().forEach(choice -> checkValue(in.subject(), choice, rules));
        } else if (filter instanceof Filter.Comparison comparison) {
            checkValue(comparison.left(), comparison.right(), rules);
        }
        return filter;
    }

    private static void checkValue(Term subject, Term value, Rules rules) {
        String fact = subject instanceof Term.Name name ? name.name() : "";
        String text = value instanceof Term.Text typed ? typed.value() : "";
        if ((FLAGS.contains(fact) || fact.startsWith(TYPE)) && !text.matches("(?i)yes|no")) {
            throw Refusal.malformed(fact + " is 'YES' or 'NO'; compare it with one of those");
        }
        if (fact.equals("queue") && !text.isEmpty()) {
            rules.queue(text);
        }
    }

    boolean satisfy(Filter condition) {
        return condition.replacing(this::withGroups).matches(this::of);
    }

    /** A user is in many groups. A condition on the group holds if it does for one of them, and {@code !=} is the opposite of {@code =}. */
    private Filter withGroups(Filter part) {
        if (!part.properties().contains(AdmissionRule.GROUP)) {
            return part;
        }
        if (part instanceof Filter.Comparison is && is.operator() == Filter.Operator.NOT_EQUAL) {
            return new Filter.Not(withGroups(new Filter.Comparison(is.left(), Filter.Operator.EQUAL, is.right())));
        }
        return groups.stream()
                        .anyMatch(group -> part.matches(fact -> fact.equals(AdmissionRule.GROUP) ? group : of(fact)))
                ? Filter.ALWAYS
                : Filter.NEVER;
    }

    private @Nullable String of(String fact) {
        return switch (fact) {
            case "user" -> job.user();
            case "name" -> job.name();
            case "project" -> job.project().strip();
            case "queue" -> job.queue();
            case "administrator" -> flag(job.administrator());
            case "interactive" -> flag(job.interactive());
            case "reservation" -> flag(job.reservedFor() > 0);
            case "recurring" -> flag(job.recurrence() != 0);
            case "walltime" -> most(Request::walltime);
            case "hours" -> most(JobFacts::hours);
            case "cores" -> most(request -> size(request).amounts().cores());
            case "gpus" -> most(request -> size(request).amounts().gpus());
            case "gpu_hours" -> most(request -> size(request).amounts().gpus() * hours(request));
            case "memory_mb" -> most(request -> size(request).amounts().memoryMb());
            case "hosts" -> most(request -> size(request).hosts());
            case "array_size" -> Integer.toString(Math.max(1, job.arraySize()));
            case "jobs" -> Long.toString(site.state().footprintOf(job.user()).jobs());
            case "reservations" -> Long.toString(reservations());
            default ->
                fact.startsWith(TYPE)
                        ? flag(job.types().names().stream()
                                .map(JobFacts::typeFact)
                                .anyMatch(fact::equals))
                        : null;
        };
    }

    private static String flag(boolean holds) {
        return holds ? "YES" : "NO";
    }

    private static double hours(Request request) {
        return request.walltime() / 3600.0;
    }

    /** Over the job's alternatives, since it may get any of them. */
    private String most(ToDoubleFunction<Request> measure) {
        double most = site.completed(job).alternatives().stream()
                .mapToDouble(measure)
                .max()
                .orElse(0);
        return BigDecimal.valueOf(most).stripTrailingZeros().toPlainString();
    }

    private RequestSize size(Request request) {
        return planner.size(snapshot, site.binder().where(request, job.filter().and(job.imposed())));
    }

    /** The user's other reservations that wait. A recurring one counts once, however far ahead it is booked. */
    private long reservations() {
        List<Recurrence> series = site.state().rules().recurrences().stream()
                .filter(row -> row.reserves() && row.user().equals(job.user()))
                .toList();
        Set<Long> booked =
                series.stream().flatMap(row -> row.progress().jobs().stream()).collect(Collectors.toSet());
        return series.stream().filter(row -> row.id() != job.recurrence()).count()
                + snapshot.reservations().values().stream()
                        .filter(reserved -> reserved.job().user().equals(job.user()) && !booked.contains(reserved.id()))
                        .count();
    }
}
