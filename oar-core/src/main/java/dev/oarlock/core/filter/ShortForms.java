package dev.oarlock.core.filter;

import dev.oarlock.core.filter.Filter.Operator;
import dev.oarlock.core.text.Refusal;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.SortedSet;
import java.util.function.Consumer;

/**
 * Rewrites the shorthand that people and tools put in filters, such as a bare host name, into the condition that they
 * mean.
 */
final class ShortForms {
    /** OAR adds conditions on these to every job, and scripts copy them back from oarstat. */
    private static final Map<String, String> SYSTEM_PROPERTIES =
            Map.of("type", "default", "drain", "NO", "desktop_computing", "NO", "besteffort", "YES");

    private static final BigDecimal MB_PER_GB = BigDecimal.valueOf(1024);

    private final Vocabulary vocabulary;
    private final Consumer<String> notices;

    ShortForms(Vocabulary vocabulary, Consumer<String> notices) {
        this.vocabulary = vocabulary;
        this.notices = notices;
    }

    static Filter hasGpu(boolean has) {
        return new Filter.Comparison(
                new Term.Name(Vocabulary.GPU_COUNT), has ? Operator.GREATER : Operator.EQUAL, Term.Numeral.of(0));
    }

    static Optional<Boolean> yesOrNo(Term term) {
        String word = term instanceof Term.Text text ? text.value() : FilterText.of(term);
        return switch (word.toLowerCase(Locale.ROOT)) {
            case "yes", "true" -> Optional.of(true);
            case "no", "false" -> Optional.of(false);
            default -> Optional.empty();
        };
    }

    Optional<Term> systemProperty(String name) {
        return Optional.ofNullable(vocabulary.isCluster() ? SYSTEM_PROPERTIES.get(name) : null)
                .map(Term.Text::new);
    }

    /** Nextflow asks for a task's memory as {@code memnode=4}, and means at least 4 GB. */
    Filter intended(Filter.Comparison comparison) {
        if (comparison.left() instanceof Term.Text && comparison.right() instanceof Term.Text) {
            return comparison.matches(name -> null) ? Filter.ALWAYS : comparison;
        }
        if (comparison.operator() != Operator.EQUAL
                || !(comparison.left() instanceof Term.Name property)
                || !List.of(Vocabulary.MEMNODE, Vocabulary.MEMCORE).contains(property.name())
                || !(comparison.right() instanceof Term.Numeral gigabytes)
                || someHost(property, comparison)) {
            return comparison;
        }
        Filter atLeast = new Filter.Comparison(
                property, Operator.AT_LEAST, new Term.Numeral(gigabytes.value().multiply(MB_PER_GB)));
        if (!someHost(property, atLeast)) {
            return comparison;
        }
        notices.accept("no host has " + comparison.text() + " (in MB), so it is read as at least "
                + FilterText.of(gigabytes) + " GB: " + atLeast.text());
        return atLeast;
    }

    /** The full name of a host, given with or without its domain. */
    Optional<String> host(String typed) {
        SortedSet<String> hosts = vocabulary.values(Vocabulary.HOST);
        if (hosts.contains(typed)) {
            return Optional.of(hosts.tailSet(typed).first());
        }
        // '/' is the character after '.', so this range holds the names that go on with a domain.
        SortedSet<String> completed = hosts.isEmpty() ? hosts : hosts.subSet(typed + ".", typed + "/");
        if (completed.size() > 1) {
            throw Refusal.malformed(
                    typed + " could be " + completed.first() + " or " + completed.last() + "; give the full name");
        }
        return completed.stream().findFirst();
    }

    /** A word alone is a cluster's name, a host's name, or a value of just one other property. */
    Optional<Filter> loneValue(String word) {
        if (vocabulary.values("cluster").contains(word)) {
            return Optional.of(equal("cluster", word));
        }
        Optional<String> host = host(word);
        if (host.isPresent()) {
            return Optional.of(equal(Vocabulary.HOST, host.get()));
        }
        SortedSet<String> flag = vocabulary.values(word.toLowerCase(Locale.ROOT));
        if (flag.contains("YES")) {
            return Optional.of(equal(word.toLowerCase(Locale.ROOT), "YES"));
        }
        List<String> owners = vocabulary.properties().keySet().stream()
                .filter(property -> vocabulary.values(property).contains(word))
                .toList();
        if (owners.size() > 1) {
            throw Refusal.malformed(word + " is a value of " + String.join(" and of ", owners) + "; say which, as in "
                    + equal(owners.get(0), word).text());
        }
        Optional<Filter> meant = owners.stream().findFirst().map(property -> equal(property, word));
        meant.ifPresent(filter -> notices.accept(word + " is read as " + filter.text()));
        return meant;
    }

    private boolean someHost(Term.Name property, Filter condition) {
        return vocabulary.values(property.name()).stream().anyMatch(value -> condition.matches(name -> value));
    }

    private static Filter equal(String property, String value) {
        return new Filter.Comparison(new Term.Name(property), Operator.EQUAL, new Term.Text(value));
    }
}
