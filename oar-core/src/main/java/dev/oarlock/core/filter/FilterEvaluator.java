package dev.oarlock.core.filter;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Works out a filter with SQL's three truth values. Text is compared without regard to case. */
final class FilterEvaluator {
    enum Truth {
        TRUE,
        FALSE,
        UNKNOWN;

        static Truth of(boolean holds) {
            return holds ? TRUE : FALSE;
        }

        Truth negated() {
            return this == UNKNOWN ? UNKNOWN : of(this == FALSE);
        }
    }

    private FilterEvaluator() {}

    static Truth of(Filter filter, Function<String, @Nullable String> values) {
        if (filter instanceof Filter.And and) {
            return chain(and.parts(), Truth.FALSE, part -> of(part, values));
        }
        if (filter instanceof Filter.Or or) {
            return chain(or.parts(), Truth.TRUE, part -> of(part, values));
        }
        if (filter instanceof Filter.Not not) {
            return of(not.negated(), values).negated();
        }
        if (filter instanceof Filter.Comparison comparison) {
            return compare(comparison.left(), comparison.operator(), comparison.right(), values);
        }
        if (filter instanceof Filter.In in) {
            return chain(
                    in.choices(), Truth.TRUE, choice -> compare(in.subject(), Filter.Operator.EQUAL, choice, values));
        }
        if (filter instanceof Filter.Like like) {
            String text = text(like.subject(), values);
            return text == null ? Truth.UNKNOWN : Truth.of(LikePattern.matches(like.pattern(), text));
        }
        if (filter instanceof Filter.IsNull isNull) {
            return Truth.of(text(isNull.subject(), values) == null);
        }
        return filter instanceof Filter.Word ? Truth.UNKNOWN : Truth.of(filter.equals(Filter.ALWAYS));
    }

    private static <T> Truth chain(List<T> parts, Truth decisive, Function<T, Truth> truthOf) {
        Truth result = decisive.negated();
        for (T part : parts) {
            Truth truth = truthOf.apply(part);
            if (truth == decisive) {
                return decisive;
            }
            if (truth == Truth.UNKNOWN) {
                result = Truth.UNKNOWN;
            }
        }
        return result;
    }

    /** Order is numeric whenever both sides read as numbers, but '1.10' equals '1.1' only if one side is a number. */
    private static Truth compare(
            Term left, Filter.Operator operator, Term right, Function<String, @Nullable String> values) {
        boolean numeric = isNumeric(left) || isNumeric(right);
        if (numeric || !operator.isEquality()) {
            BigDecimal first = number(left, values);
            BigDecimal second = number(right, values);
            if (first != null && second != null) {
                return Truth.of(operator.holds(first.compareTo(second)));
            }
            if (numeric && !operator.isEquality()) {
                return Truth.UNKNOWN;
            }
        }
        String first = text(left, values);
        String second = text(right, values);
        return first == null || second == null
                ? Truth.UNKNOWN
                : Truth.of(operator.holds(String.CASE_INSENSITIVE_ORDER.compare(first, second)));
    }

    private static boolean isNumeric(Term term) {
        return term instanceof Term.Numeral || term instanceof Term.Arithmetic;
    }

    private static @Nullable String text(Term term, Function<String, @Nullable String> values) {
        if (term instanceof Term.Name name) {
            return values.apply(name.key());
        }
        if (term instanceof Term.Text text) {
            return text.value();
        }
        BigDecimal number = number(term, values);
        return number == null ? null : number.stripTrailingZeros().toPlainString();
    }

    /** Null for a missing value, for text that is no number, and after a division by zero. */
    static @Nullable BigDecimal number(Term term, Function<String, @Nullable String> values) {
        if (term instanceof Term.Numeral numeral) {
            return numeral.value();
        }
        if (!(term instanceof Term.Arithmetic chain)) {
            String text = text(term, values);
            return text == null
                    ? null
                    : Term.Numeral.read(text).map(Term.Numeral::value).orElse(null);
        }
        BigDecimal result = number(chain.first(), values);
        for (Term.Step step : chain.steps()) {
            BigDecimal operand = number(step.operand(), values);
            if (result == null || operand == null || (step.operator() == '/' && operand.signum() == 0)) {
                return null;
            }
            result = switch (step.operator()) {
                case '+' -> result.add(operand, MathContext.DECIMAL128);
                case '-' -> result.subtract(operand, MathContext.DECIMAL128);
                case '*' -> result.multiply(operand, MathContext.DECIMAL128);
                default -> result.divide(operand, MathContext.DECIMAL128);
            };
        }
        return result;
    }

    static void collectProperties(Filter filter, Set<String> names) {
        if (filter instanceof Filter.And and) {
            and.parts().forEach(part -> collectProperties(part, names));
        } else if (filter instanceof Filter.Or or) {
            or.parts().forEach(part -> collectProperties(part, names));
        } else if (filter instanceof Filter.Not not) {
            collectProperties(not.negated(), names);
        } else if (filter instanceof Filter.Comparison comparison) {
            collectProperties(comparison.left(), names);
            collectProperties(comparison.right(), names);
        } else if (filter instanceof Filter.In in) {
            collectProperties(in.subject(), names);
            in.choices().forEach(choice -> collectProperties(choice, names));
        } else if (filter instanceof Filter.Like like) {
            collectProperties(like.subject(), names);
        } else if (filter instanceof Filter.IsNull isNull) {
            collectProperties(isNull.subject(), names);
        }
    }

    private static void collectProperties(Term term, Set<String> names) {
        if (term instanceof Term.Name name) {
            names.add(name.key());
        } else if (term instanceof Term.Arithmetic chain) {
            collectProperties(chain.first(), names);
            chain.steps().forEach(step -> collectProperties(step.operand(), names));
        }
    }
}
