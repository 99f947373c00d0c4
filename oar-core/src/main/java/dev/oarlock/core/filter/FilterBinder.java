package dev.oarlock.core.filter;

import dev.oarlock.core.filter.Filter.Operator;
import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.text.Spelling;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** Binds one typed filter to a vocabulary. */
final class FilterBinder {
    private static final int DEEPEST_ALIAS = 8;
    private static final int MOST_EXPANDED = 1 << 20;

    private final Vocabulary vocabulary;
    private final ShortForms shortForms;
    private final Set<String> expanding = new HashSet<>();
    private int expanded;

    FilterBinder(Vocabulary vocabulary, Consumer<String> notices) {
        this.vocabulary = vocabulary;
        this.shortForms = new ShortForms(vocabulary, notices);
    }

    Filter bind(Filter filter) {
        if (filter instanceof Filter.And and) {
            return Filter.allOf(and.parts().stream().map(this::bind).toList());
        }
        if (filter instanceof Filter.Or or) {
            return Filter.anyOf(or.parts().stream().map(this::bind).toList());
        }
        if (filter instanceof Filter.Not not) {
            if (not.negated() instanceof Filter.IsNull isNull && isGpu(isNull.subject())) {
                return ShortForms.hasGpu(true);
            }
            return new Filter.Not(bind(not.negated()));
        }
        if (filter instanceof Filter.Comparison comparison) {
            return !isKnown(comparison.left())
                            && isKnown(comparison.right())
                            && !(comparison.left() instanceof Term.Name)
                    ? comparison(comparison.right(), comparison.operator().mirrored(), comparison.left())
                    : comparison(comparison.left(), comparison.operator(), comparison.right());
        }
        if (filter instanceof Filter.In in) {
            return in(in);
        }
        if (filter instanceof Filter.Like like) {
            return new Filter.Like(term(like.subject()), like.pattern());
        }
        if (filter instanceof Filter.IsNull isNull) {
            return isGpu(isNull.subject()) ? ShortForms.hasGpu(false) : new Filter.IsNull(term(isNull.subject()));
        }
        return filter instanceof Filter.Word word ? word(word.word()) : filter;
    }

    private Filter comparison(Term left, Operator operator, Term right) {
        Optional<Boolean> yes = isGpu(left) && operator.isEquality() ? ShortForms.yesOrNo(right) : Optional.empty();
        if (yes.isPresent()) {
            return ShortForms.hasGpu(yes.get() == (operator == Operator.EQUAL));
        }
        Term subject = term(left);
        Filter.Comparison bound =
                new Filter.Comparison(subject, operator, value(subject, right, operator.isEquality()));
        return vocabulary.isCluster() ? shortForms.intended(bound) : bound;
    }

    private Filter in(Filter.In in) {
        if (isGpu(in.subject())) {
            return Filter.anyOf(in.choices().stream()
                    .map(choice -> comparison(in.subject(), Operator.EQUAL, choice))
                    .toList());
        }
        Term subject = term(in.subject());
        return new Filter.In(
                subject,
                in.choices().stream()
                        .map(choice -> value(subject, choice, true))
                        .toList());
    }

    /** What a subject is compared with. Here an unknown word is text, and quoted digits may be a number. */
    private Term value(Term subject, Term typed, boolean equality) {
        Term value = typed instanceof Term.Name name ? bareWord(subject, name) : term(typed);
        if (!(value instanceof Term.Text text)) {
            return value;
        }
        if (isNumber(subject)) {
            return Term.Numeral.read(text.value()).orElseThrow(() -> notANumber(subject, typed, text.value()));
        }
        boolean host = vocabulary.isCluster() && subject.equals(new Term.Name(Vocabulary.HOST));
        return host && equality ? new Term.Text(shortForms.host(text.value()).orElse(text.value())) : text;
    }

    private Term bareWord(Term subject, Term.Name word) {
        boolean seenAsValue = subject instanceof Term.Name property
                && vocabulary.values(property.name()).contains(word.name());
        // In queue=gpu or type=host, the word is meant as text although it also names something.
        if (isKnown(word) && !seenAsValue && (isNumber(subject) || isText(word))) {
            return term(word);
        }
        List<String> parts = List.of(word.name().split("-", -1));
        if (isNumber(subject)
                && parts.size() > 1
                && vocabulary.resolve(parts.get(0)).isPresent()) {
            List<Term.Step> steps = parts.stream()
                    .skip(1)
                    .map(part -> new Term.Step(
                            '-', Term.Numeral.read(part).map(Term.class::cast).orElse(new Term.Name(part))))
                    .toList();
            return term(new Term.Arithmetic(new Term.Name(parts.get(0)), steps));
        }
        return new Term.Text(word.name());
    }

    private Term term(Term term) {
        if (term instanceof Term.Name name) {
            return property(name);
        }
        if (term instanceof Term.Arithmetic chain) {
            return new Term.Arithmetic(
                    operand(chain.first()),
                    chain.steps().stream()
                            .map(step -> new Term.Step(step.operator(), operand(step.operand())))
                            .toList());
        }
        return term;
    }

    private Term operand(Term typed) {
        Term operand = term(typed);
        if (operand instanceof Term.Text text) {
            return Term.Numeral.read(text.value())
                    .orElseThrow(() -> Refusal.malformed(
                            "the filter does arithmetic on " + Excerpt.of(text.value()) + ", which is not a number"));
        }
        return operand;
    }

    private Term property(Term.Name typed) {
        String name = vocabulary.resolve(typed.name()).orElse(typed.key());
        if (vocabulary.properties().containsKey(name)) {
            return new Term.Name(name);
        }
        if (isGpu(typed)) {
            return new Term.Name(Vocabulary.GPU_COUNT);
        }
        if (vocabulary.isLevel(name) || vocabulary.tokenPools().contains(name)) {
            throw Refusal.impossible(name + " is counted in -l, as in -l " + name + "=1, and a filter cannot test it"
                    + (name.equals("core") ? "; for a host's number of cores use core_count" : ""));
        }
        if (vocabulary.aliases().containsKey(name)) {
            throw Refusal.impossible(typed.name() + " stands for a whole condition; use it alone, with no comparison");
        }
        return shortForms
                .systemProperty(name)
                .orElseThrow(
                        () -> Refusal.impossible("there is no " + (vocabulary.isCluster() ? "property " : "column ")
                                + Excerpt.of(typed.name()) + "; "
                                + Spelling.hint(name, vocabulary.properties().keySet())));
    }

    private Filter word(String word) {
        if (isGpu(new Term.Name(word))) {
            return ShortForms.hasGpu(true);
        }
        String key = word.toLowerCase(Locale.ROOT);
        Optional<String> name = vocabulary.resolve(key);
        String meaning = vocabulary.aliases().get(key);
        if (name.isEmpty() && meaning != null) {
            return expand(key, meaning);
        }
        return shortForms.loneValue(word).orElseThrow(() -> {
            if (name.isPresent()) {
                return Refusal.malformed(word + " alone is not a condition; compare it, as in " + word + "='value'");
            }
            List<String> known = new ArrayList<>(vocabulary.properties().keySet());
            known.addAll(vocabulary.aliases().keySet());
            known.addAll(vocabulary.values(Vocabulary.HOST));
            known.addAll(vocabulary.values("cluster"));
            return Refusal.impossible(Excerpt.of(word)
                    + (vocabulary.isCluster() ? " is no host, cluster or alias; " : " is not a condition; ")
                    + Spelling.nearest(word, known)
                            .map(nearest -> "did you mean " + nearest + "?")
                            .orElse("write one as NAME='value'"));
        });
    }

    private Filter expand(String alias, String meaning) {
        if (!expanding.add(alias)) {
            throw Refusal.malformed("the alias " + alias + " is defined in terms of itself");
        }
        expanded += meaning.length();
        if (expanding.size() > DEEPEST_ALIAS || expanded > MOST_EXPANDED) {
            throw Refusal.limit("the filter's aliases expand past the limit of 1 MiB, or 8 aliases deep");
        }
        Filter bound = bind(Filter.parse(meaning));
        expanding.remove(alias);
        return bound;
    }

    private Refusal notANumber(Term subject, Term typed, String value) {
        String name = FilterText.of(subject);
        String unit = Set.of(Vocabulary.MEMNODE, Vocabulary.MEMCORE, "gpu_mem").contains(name) ? " of MB" : "";
        Optional<String> meant = typed instanceof Term.Name
                ? Spelling.nearest(value, vocabulary.properties().keySet())
                : Optional.empty();
        return Refusal.impossible(name + " is a number" + unit + ", and " + Excerpt.of(value) + " is not; "
                + meant.map(nearest -> "did you mean " + nearest + "?").orElse("compare it with digits only"));
    }

    private boolean isKnown(Term term) {
        return term instanceof Term.Name name && vocabulary.resolve(name.name()).isPresent();
    }

    private boolean isText(Term.Name name) {
        return vocabulary
                .resolve(name.name())
                .map(vocabulary.properties()::get)
                .equals(Optional.of(Vocabulary.Type.TEXT));
    }

    private boolean isGpu(Term term) {
        return vocabulary.isCluster()
                && term instanceof Term.Name name
                && vocabulary.resolve(name.name()).equals(Optional.of(Vocabulary.GPU));
    }

    private boolean isNumber(Term bound) {
        return bound instanceof Term.Name name
                ? vocabulary.properties().get(name.name()) == Vocabulary.Type.NUMBER
                : !(bound instanceof Term.Text);
    }
}
