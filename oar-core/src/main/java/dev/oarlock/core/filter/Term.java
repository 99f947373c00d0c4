package dev.oarlock.core.filter;

import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/** One side of a comparison. */
public sealed interface Term {

    /** A property. Until it is bound, it may also be an alias, or text that was typed without quotes. */
    record Name(String name) implements Term {
        public String key() {
            return name.toLowerCase(Locale.ROOT);
        }
    }

    record Text(String value) implements Term {}

    record Numeral(BigDecimal value) implements Term {
        private static final Pattern DECIMAL = Pattern.compile("[+-]?(\\d{1,30}(\\.\\d{0,30})?|\\.\\d{1,30})");

        public Numeral {
            value = value.stripTrailingZeros();
        }

        public static Numeral of(long value) {
            return new Numeral(BigDecimal.valueOf(value));
        }

        /** Empty unless the text is a plain decimal number. */
        public static Optional<Numeral> read(String text) {
            String bare = text.strip();
            return DECIMAL.matcher(bare).matches() ? Optional.of(new Numeral(new BigDecimal(bare))) : Optional.empty();
        }
    }

    /** Worked out from left to right. The steps are all {@code + -}, or all {@code * /}. */
    record Arithmetic(Term first, List<Step> steps) implements Term {
        public Arithmetic {
            steps = List.copyOf(steps);
        }

        boolean isSum() {
            char operator = steps.get(0).operator();
            return operator == '+' || operator == '-';
        }
    }

    record Step(char operator, Term operand) {}
}
