package dev.oarlock.core.filter;

import java.util.List;
import java.util.stream.Collectors;

/** Writes a filter in its one canonical spelling. */
final class FilterText {
    private FilterText() {}

    static String of(Filter filter) {
        if (filter instanceof ConstantFilter constant) {
            return constant.name();
        }
        if (filter instanceof Filter.And and) {
            return joined(and.parts(), " AND ");
        }
        if (filter instanceof Filter.Or or) {
            return joined(or.parts(), " OR ");
        }
        if (filter instanceof Filter.Not not) {
            Filter negated = not.negated();
            boolean infix =
                    negated instanceof Filter.In || negated instanceof Filter.Like || negated instanceof Filter.IsNull;
            return infix ? test(negated, "NOT ") : "NOT " + part(negated);
        }
        if (filter instanceof Filter.Comparison comparison) {
            return of(comparison.left()) + " " + comparison.operator().symbol() + " " + of(comparison.right());
        }
        return filter instanceof Filter.Word word ? word.word() : test(filter, "");
    }

    static String of(Term term) {
        if (term instanceof Term.Name name) {
            return name.name();
        }
        if (term instanceof Term.Text text) {
            return quoted(text.value());
        }
        if (term instanceof Term.Numeral numeral) {
            return numeral.value().toPlainString();
        }
        Term.Arithmetic chain = (Term.Arithmetic) term;
        StringBuilder text = new StringBuilder(operand(chain, chain.first()));
        for (Term.Step step : chain.steps()) {
            text.append(' ').append(step.operator()).append(' ').append(operand(chain, step.operand()));
        }
        return text.toString();
    }

    private static String test(Filter filter, String not) {
        if (filter instanceof Filter.In in) {
            return in.choices().stream()
                    .map(FilterText::of)
                    .collect(Collectors.joining(", ", of(in.subject()) + " " + not + "IN (", ")"));
        }
        if (filter instanceof Filter.Like like) {
            return of(like.subject()) + " " + not + "LIKE " + quoted(like.pattern());
        }
        return of(((Filter.IsNull) filter).subject()) + " IS " + not + "NULL";
    }

    private static String joined(List<Filter> parts, String keyword) {
        return parts.stream().map(FilterText::part).collect(Collectors.joining(keyword));
    }

    private static String part(Filter filter) {
        boolean chain = filter instanceof Filter.And || filter instanceof Filter.Or;
        return chain ? "(" + of(filter) + ")" : of(filter);
    }

    private static String operand(Term.Arithmetic chain, Term operand) {
        boolean bracketed = operand instanceof Term.Arithmetic inner && (inner.isSum() || !chain.isSum());
        return bracketed ? "(" + of(operand) + ")" : of(operand);
    }

    private static String quoted(String text) {
        return "'" + text.replace("'", "''") + "'";
    }
}
