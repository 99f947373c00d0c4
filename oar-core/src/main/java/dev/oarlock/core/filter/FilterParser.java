package dev.oarlock.core.filter;

import dev.oarlock.core.filter.Filter.Operator;
import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Recursive descent, from the loosest binding to the tightest: OR, AND, NOT, comparisons, sums, products. Chains are
 * read in loops, so only brackets and signs use the stack, and those are counted.
 */
final class FilterParser {
    private static final int LONGEST = 64 * 1024;
    private static final int DEEPEST = 64;
    private static final Map<String, Operator> OPERATORS = Map.of(
            "=", Operator.EQUAL,
            "==", Operator.EQUAL,
            "!=", Operator.NOT_EQUAL,
            "<>", Operator.NOT_EQUAL,
            "<", Operator.LESS,
            "<=", Operator.AT_MOST,
            ">", Operator.GREATER,
            ">=", Operator.AT_LEAST);
    private static final Set<String> AFTER_CONDITION = Set.of("and", "&", "&&", "or", "|", "||", ")", ",");

    private final String text;
    private final List<FilterToken> tokens;
    private final int deepest;
    private int at;
    private int depth;

    private FilterParser(String text, int deepest) {
        this.text = text;
        this.tokens = FilterToken.split(text);
        this.deepest = deepest;
    }

    static Filter typed(String text) {
        if (text.length() > LONGEST) {
            throw Refusal.limit("the filter is longer than the limit of 64 KiB");
        }
        return new FilterParser(text, DEEPEST).whole();
    }

    static Filter stored(String text) {
        return new FilterParser(text, Integer.MAX_VALUE).whole();
    }

    private Filter whole() {
        if (next().kind() == FilterToken.Kind.END) {
            return Filter.ALWAYS;
        }
        Filter filter = disjunction();
        if (next().kind() != FilterToken.Kind.END) {
            throw next().is(")") ? refusal("this bracket was never opened") : expected("AND or OR");
        }
        return filter;
    }

    private Filter disjunction() {
        List<Filter> parts = new ArrayList<>();
        do {
            parts.add(conjunction());
        } while (take("or") || take("|") || take("||"));
        return Filter.anyOf(parts);
    }

    private Filter conjunction() {
        List<Filter> parts = new ArrayList<>();
        do {
            parts.add(condition());
        } while (take("and") || take("&") || take("&&"));
        return Filter.allOf(parts);
    }

    private Filter condition() {
        if (take("not") || take("!")) {
            return new Filter.Not(nested(this::condition));
        }
        if (next().is("(") && bracketHoldsCondition()) {
            at++;
            return closed(nested(this::disjunction));
        }
        if (next().kind() == FilterToken.Kind.STRING && endsCondition(at + 1)) {
            throw refusal("quoted text is not a condition; if a shell or a tool left these quotes, remove them");
        }
        return loneWord().map(FilterParser::constantOrWord).orElseGet(() -> test(sum()));
    }

    private static Filter constantOrWord(String word) {
        if (word.equalsIgnoreCase("true")) {
            return Filter.ALWAYS;
        }
        return word.equalsIgnoreCase("false") ? Filter.NEVER : new Filter.Word(word);
    }

    /** Tells {@code (a > 1) AND b} from {@code (a + 1) > b} by what follows, so that nothing is parsed twice. */
    private boolean bracketHoldsCondition() {
        int open = 0;
        for (int i = at; i < tokens.size(); i++) {
            if (tokens.get(i).is("(")) {
                open++;
            } else if (tokens.get(i).is(")") && --open == 0) {
                FilterToken after = tokens.get(i + 1);
                return after.kind() != FilterToken.Kind.SYMBOL || after.is("(") || endsCondition(i + 1);
            }
        }
        return true;
    }

    private Filter test(Term subject) {
        Operator operator = next().kind() == FilterToken.Kind.SYMBOL ? OPERATORS.get(next().text()) : null;
        if (operator != null) {
            at++;
            return new Filter.Comparison(subject, operator, value());
        }
        boolean is = take("is");
        boolean not = take("not");
        Filter test;
        if (is) {
            require("null", "NULL");
            test = new Filter.IsNull(subject);
        } else if (take("in")) {
            test = new Filter.In(subject, choices());
        } else if (take("like")) {
            if (next().kind() != FilterToken.Kind.STRING) {
                throw expected("a pattern in quotes, as in host LIKE 'node%'");
            }
            test = new Filter.Like(subject, tokens.get(at++).text());
        } else if (take("between")) {
            Filter low = new Filter.Comparison(subject, Operator.AT_LEAST, value());
            require("and", "AND");
            test = low.and(new Filter.Comparison(subject, Operator.AT_MOST, value()));
        } else {
            throw expected(not ? "IN, LIKE or BETWEEN" : "a comparison such as =, >=, IN or LIKE");
        }
        return not ? new Filter.Not(test) : test;
    }

    private List<Term> choices() {
        require("(", "a list in brackets, as in host IN ('a', 'b')");
        List<Term> choices = new ArrayList<>();
        do {
            choices.add(value());
        } while (take(","));
        return closed(choices);
    }

    private Term value() {
        return loneWord().<Term>map(Term.Name::new).orElseGet(this::sum);
    }

    /**
     * A word with nothing else in its place, such as {@code gpu-16GB}. Only there is a hyphen part of a word, so
     * {@code memnode-2*1024} is still arithmetic.
     */
    private Optional<String> loneWord() {
        if (next().kind() != FilterToken.Kind.WORD
                || Term.Numeral.read(next().text()).isPresent()) {
            return Optional.empty();
        }
        int last = at;
        while (tokens.get(last + 1).is("-")
                && tokens.get(last + 2).kind() == FilterToken.Kind.WORD
                && tokens.get(last + 2).start() == tokens.get(last).end() + 1) {
            last += 2;
        }
        if (!endsCondition(last + 1)) {
            return Optional.empty();
        }
        String word = text.substring(next().start(), tokens.get(last).end());
        at = last + 1;
        return Optional.of(word);
    }

    private Term sum() {
        return chain("+", "-", () -> chain("*", "/", this::factor));
    }

    private Term chain(String one, String other, Supplier<Term> operand) {
        Term first = operand.get();
        List<Term.Step> steps = new ArrayList<>();
        while (next().is(one) || next().is(other)) {
            char operator = tokens.get(at++).text().charAt(0);
            steps.add(new Term.Step(operator, operand.get()));
        }
        return steps.isEmpty() ? first : new Term.Arithmetic(first, steps);
    }

    private Term factor() {
        if (take("(")) {
            return closed(nested(this::sum));
        }
        if (take("-")) {
            Term negated = nested(this::factor);
            return negated instanceof Term.Numeral numeral
                    ? new Term.Numeral(numeral.value().negate())
                    : new Term.Arithmetic(Term.Numeral.of(0), List.of(new Term.Step('-', negated)));
        }
        FilterToken token = next();
        if (token.is("null")) {
            throw refusal("nothing equals NULL; write IS NULL or IS NOT NULL");
        }
        if (token.kind() == FilterToken.Kind.STRING) {
            at++;
            return new Term.Text(token.text());
        }
        if (token.kind() != FilterToken.Kind.WORD) {
            throw expected("a property, a number or quoted text");
        }
        if (tokens.get(at + 1).is("(") || token.text().equalsIgnoreCase("select")) {
            throw refusal("a filter has no functions or subqueries");
        }
        at++;
        return Term.Numeral.read(token.text()).map(Term.class::cast).orElseGet(() -> new Term.Name(token.text()));
    }

    private <T> T nested(Supplier<T> inner) {
        if (++depth > deepest) {
            throw Refusal.limit("the filter is nested deeper than the limit of " + deepest);
        }
        T result = inner.get();
        depth--;
        return result;
    }

    private <T> T closed(T inside) {
        require(")", "a closing bracket");
        return inside;
    }

    private boolean endsCondition(int index) {
        FilterToken token = tokens.get(index);
        return token.kind() == FilterToken.Kind.END
                || (token.kind() == FilterToken.Kind.SYMBOL && AFTER_CONDITION.contains(token.text()));
    }

    private FilterToken next() {
        return tokens.get(at);
    }

    private boolean take(String symbol) {
        if (!next().is(symbol)) {
            return false;
        }
        at++;
        return true;
    }

    private void require(String symbol, String described) {
        if (!take(symbol)) {
            throw expected(described);
        }
    }

    private Refusal expected(String wanted) {
        String found = next().kind() == FilterToken.Kind.END ? "it ends here" : "found " + Excerpt.of(next().text());
        return refusal("expected " + wanted + ", but " + found);
    }

    private Refusal refusal(String cause) {
        return FilterToken.refusal(text, next().start(), cause);
    }
}
