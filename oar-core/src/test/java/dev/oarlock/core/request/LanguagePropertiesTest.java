package dev.oarlock.core.request;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oarlock.core.filter.Filter;
import dev.oarlock.core.filter.Site;
import dev.oarlock.core.filter.Term;
import dev.oarlock.core.text.Refusal;
import java.math.BigDecimal;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LanguagePropertiesTest {
    private static final List<String> PIECES = List.of(
            "gpu",
            "host",
            "memnode",
            "ib",
            "oak-1",
            "recent",
            "'a'",
            "\"",
            "1",
            "0.5",
            "=",
            ">=",
            "-",
            "*",
            "/",
            "(",
            ")",
            ",",
            " and ",
            " or ",
            " not ",
            " in ",
            " like ",
            " is ",
            "null",
            " between ",
            " ",
            "true",
            "type");

    private final Random random = new Random(20);

    @Test
    void canonicalTextReadsBackAsTheSameRequest() {
        for (int i = 0; i < 2000; i++) {
            Request request = new Request(some(1, 3, this::group), random.nextInt(3) * (long) random.nextInt(1 << 30));
            assertThat(Request.stored(request.text())).as(request.text()).isEqualTo(request);
        }
    }

    @Test
    void anyTextIsEitherRefusedOrBoundToSomethingThatCanBeStored() {
        int accepted = 0;
        for (int i = 0; i < 100_000; i++) {
            String typed = String.join("", some(1, 7, () -> pick(PIECES)));
            Filter bound;
            try {
                bound = Site.VOCABULARY.bind(Filter.parse(typed), notice -> {});
            } catch (Refusal refusal) {
                continue;
            }
            accepted++;
            assertThat(Filter.stored(bound.text())).as(typed).isEqualTo(bound);
            assertThat(Site.VOCABULARY.properties().keySet()).as(typed).containsAll(bound.properties());
        }
        assertThat(accepted).isGreaterThan(1000);
    }

    @Test
    void likeAgreesWithARegularExpression() {
        for (int i = 0; i < 20_000; i++) {
            String pattern = String.join("", some(0, 6, () -> pick(List.of("a", "B", "%", "_"))));
            String text = String.join("", some(0, 6, () -> pick(List.of("A", "b", "%", "\ud83d\ude00"))));
            assertThat(new Filter.Like(new Term.Text(text), pattern).matches(name -> null))
                    .as("%s LIKE %s", text, pattern)
                    .isEqualTo(text.matches("(?i)" + pattern.replace("%", ".*").replace('_', '.')));
        }
    }

    private Group group() {
        List<Level> levels = some(
                1,
                3,
                () -> new Level(
                        pick(List.of("host", "gpu", "rack_2")),
                        pick(List.of(
                                Count.ALL,
                                Count.BEST,
                                Count.BESTHALF,
                                Count.of(1 + random.nextInt(99)),
                                Count.share(1 + random.nextInt(999))))));
        return new Group(filter(3), levels, random.nextInt(3), 512L * random.nextInt(5));
    }

    private Filter filter(int depth) {
        return switch (random.nextInt(depth == 0 ? 6 : 11)) {
            case 0 -> pick(List.of(Filter.ALWAYS, Filter.NEVER, new Filter.Word("gpu-16GB")));
            case 1, 2 -> new Filter.Comparison(term(2), pick(List.of(Filter.Operator.values())), term(2));
            case 3 -> new Filter.In(term(1), some(1, 3, () -> term(1)));
            case 4 -> new Filter.Like(term(1), text());
            case 5 -> new Filter.IsNull(term(1));
            case 6 -> new Filter.Not(filter(depth - 1));
            case 7, 8 -> Filter.allOf(some(2, 3, () -> filter(depth - 1)));
            default -> Filter.anyOf(some(2, 3, () -> filter(depth - 1)));
        };
    }

    private Term term(int depth) {
        String operators = pick(List.of("+-", "*/"));
        return switch (random.nextInt(depth == 0 ? 3 : 4)) {
            case 0 -> new Term.Name(pick(List.of("host", "gpu_mem", "x1")));
            case 1 -> new Term.Text(text());
            case 2 -> new Term.Numeral(BigDecimal.valueOf(random.nextInt(2000) - 1000, random.nextInt(5) - 2));
            default ->
                new Term.Arithmetic(
                        term(depth - 1),
                        some(1, 2, () -> new Term.Step(operators.charAt(random.nextInt(2)), term(depth - 1))));
        };
    }

    private String text() {
        return String.join(
                "", some(0, 4, () -> pick(List.of("a", "'", "\"", "}", "\\", "%", " ", ",", "\n", "\u6a21"))));
    }

    private <T> List<T> some(int least, int most, Supplier<T> one) {
        return Stream.generate(one)
                .limit(least + random.nextLong(most - least + 1))
                .toList();
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
