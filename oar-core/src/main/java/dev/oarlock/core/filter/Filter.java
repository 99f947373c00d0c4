package dev.oarlock.core.filter;

import java.util.ArrayList;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A condition on named properties, in a subset of SQL's WHERE clause. Chains of AND, OR and arithmetic are flat lists,
 * so a tree is only as deep as its brackets.
 */
@SuppressWarnings("ClassInitializationDeadlock") // Nothing else names ConstantFilter: see there.
public sealed interface Filter
        permits ConstantFilter,
                Filter.And,
                Filter.Or,
                Filter.Not,
                Filter.Comparison,
                Filter.In,
                Filter.Like,
                Filter.IsNull,
                Filter.Word {
    Filter ALWAYS = ConstantFilter.TRUE;
    Filter NEVER = ConstantFilter.FALSE;

    /** Reads what a person typed, within the limits on length and depth. Blank text is {@link #ALWAYS}. */
    static Filter parse(String typed) {
        return FilterParser.typed(typed);
    }

    /** Reads back {@link #text}, which aliases and rules may have grown past the limits on typed text. */
    static Filter stored(String text) {
        return FilterParser.stored(text);
    }

    static Filter allOf(List<Filter> conditions) {
        List<Filter> flat = new ArrayList<>();
        for (Filter condition : conditions) {
            flat.addAll(condition instanceof And and ? and.parts() : List.of(condition));
        }
        flat.removeIf(ALWAYS::equals);
        return flat.size() > 1 ? new And(flat) : flat.isEmpty() ? ALWAYS : flat.get(0);
    }

    static Filter anyOf(List<Filter> conditions) {
        List<Filter> flat = new ArrayList<>();
        for (Filter condition : conditions) {
            flat.addAll(condition instanceof Or or ? or.parts() : List.of(condition));
        }
        flat.removeIf(NEVER::equals);
        return flat.size() > 1 ? new Or(flat) : flat.isEmpty() ? NEVER : flat.get(0);
    }

    /**
     * Whether the condition holds. As in SQL, a comparison with a missing value is unknown, and so is its negation.
     *
     * @param values the value of a property by lower-case name, or null if it has none
     */
    default boolean matches(Function<String, @Nullable String> values) {
        return FilterEvaluator.of(this, values) == FilterEvaluator.Truth.TRUE;
    }

    /** The lower-case names of the properties that the condition reads. */
    default SortedSet<String> properties() {
        SortedSet<String> names = new TreeSet<>();
        FilterEvaluator.collectProperties(this, names);
        return names;
    }

    default Filter and(Filter other) {
        return allOf(List.of(this, other));
    }

    /** The same tree of AND, OR and NOT, with each of the conditions in it replaced. */
    default Filter replacing(UnaryOperator<Filter> change) {
        if (this instanceof And and) {
            return new And(
                    and.parts().stream().map(part -> part.replacing(change)).toList());
        }
        if (this instanceof Or or) {
            return new Or(
                    or.parts().stream().map(part -> part.replacing(change)).toList());
        }
        return this instanceof Not not ? new Not(not.negated().replacing(change)) : change.apply(this);
    }

    /** The canonical text, which {@link #stored} turns back into an equal tree. */
    default String text() {
        return FilterText.of(this);
    }

    /** Build with {@link Filter#allOf}, which keeps the tree flat. */
    record And(List<Filter> parts) implements Filter {
        public And {
            parts = List.copyOf(parts);
        }
    }

    /** Build with {@link Filter#anyOf}, which keeps the tree flat. */
    record Or(List<Filter> parts) implements Filter {
        public Or {
            parts = List.copyOf(parts);
        }
    }

    record Not(Filter negated) implements Filter {}

    record Comparison(Term left, Operator operator, Term right) implements Filter {}

    record In(Term subject, List<Term> choices) implements Filter {
        public In {
            choices = List.copyOf(choices);
        }
    }

    /** In the pattern, {@code %} is any text, {@code _} is one character, and a backslash escapes the next one. */
    record Like(Term subject, String pattern) implements Filter {}

    record IsNull(Term subject) implements Filter {}

    /** A word that stands alone, such as an alias or a host name. It matches nothing until binding replaces it. */
    record Word(String word) implements Filter {}

    enum Operator {
        EQUAL("="),
        NOT_EQUAL("!="),
        LESS("<"),
        AT_MOST("<="),
        GREATER(">"),
        AT_LEAST(">=");

        private final String symbol;

        Operator(String symbol) {
            this.symbol = symbol;
        }

        public String symbol() {
            return symbol;
        }

        public boolean isEquality() {
            return this == EQUAL || this == NOT_EQUAL;
        }

        /** The operator that says the same with its two sides swapped. */
        Operator mirrored() {
            return switch (this) {
                case EQUAL, NOT_EQUAL -> this;
                case LESS -> GREATER;
                case AT_MOST -> AT_LEAST;
                case GREATER -> LESS;
                case AT_LEAST -> AT_MOST;
            };
        }

        boolean holds(int order) {
            return switch (this) {
                case EQUAL -> order == 0;
                case NOT_EQUAL -> order != 0;
                case LESS -> order < 0;
                case AT_MOST -> order <= 0;
                case GREATER -> order > 0;
                case AT_LEAST -> order >= 0;
            };
        }
    }
}
