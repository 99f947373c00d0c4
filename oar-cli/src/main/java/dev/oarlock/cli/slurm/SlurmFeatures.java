package dev.oarlock.cli.slurm;

import dev.oarlock.core.cluster.Hardware;
import dev.oarlock.core.filter.Filter;
import dev.oarlock.core.filter.Term;
import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.text.Spelling;
import dev.oarlock.server.view.NodeView;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What Slurm calls a node's features and the types of its GPUs, in terms of properties. */
public final class SlurmFeatures {
    private static final String MODEL = "gpu_model";
    private static final Set<String> NOT_FEATURES = Set.of("host", MODEL, "besteffort");
    private static final Pattern WORD = Pattern.compile("[\\w.=-]+");

    private SlurmFeatures() {}

    /** The name of each property that is YES, the value of each that is a word, and the type of its GPUs. */
    public static List<String> of(NodeView node) {
        return Stream.concat(
                        node.properties().entrySet().stream().flatMap(property -> featureOf(property).stream()),
                        node.hardware().gpus().stream().map(gpu -> typeOf(gpu.model())))
                .distinct()
                .toList();
    }

    private static Optional<String> featureOf(Map.Entry<String, String> property) {
        String value = property.getValue();
        return NOT_FEATURES.contains(property.getKey())
                        || value.matches("(?i)no|false|[\\d.]*")
                        || !WORD.matcher(value).matches()
                ? Optional.empty()
                : Optional.of(value.matches("(?i)yes|true") ? property.getKey() : value);
    }

    public static String typeOf(String model) {
        return model.toLowerCase(Locale.ROOT).replaceAll("[^a-z\\d.-]+", "_");
    }

    /** A condition for each model that a type stands for: a100 is any A100, and no A1000. Refuses one that stands for none. */
    public static List<Filter> models(List<NodeView> nodes, String type) {
        List<Filter> models = modelsOfType(nodes, type).toList();
        if (models.isEmpty()) {
            throw Refusal.impossible("no node has a GPU of the type " + Excerpt.of(type) + "; "
                    + Spelling.hint(
                            type, allModels(nodes).map(SlurmFeatures::typeOf).toList()));
        }
        return models;
    }

    private static Stream<String> allModels(List<NodeView> nodes) {
        return nodes.stream()
                .flatMap(node -> node.hardware().gpus().stream())
                .map(Hardware.Gpu::model)
                .distinct();
    }

    private static Stream<Filter> modelsOfType(List<NodeView> nodes, String type) {
        boolean exact = allModels(nodes).anyMatch(model -> typeOf(model).equalsIgnoreCase(type));
        return allModels(nodes)
                .filter(model -> exact ? typeOf(model).equalsIgnoreCase(type) : isOfType(model, type))
                .map(model -> is(MODEL, model));
    }

    public static boolean isOfType(String model, String type) {
        return !words(type).isEmpty() && spellings(model).containsAll(words(type));
    }

    private static List<String> words(String name) {
        return Stream.of(name.toLowerCase(Locale.ROOT).split("[^a-z\\d]+"))
                .filter(word -> !word.isEmpty())
                .toList();
    }

    /** Its words, and each two of them run together, as in rtx3090. */
    private static Set<String> spellings(String model) {
        List<String> words = words(model);
        Set<String> spellings = new HashSet<>(words);
        IntStream.range(1, words.size()).forEach(at -> spellings.add(words.get(at - 1) + words.get(at)));
        return spellings;
    }

    /** Reads {@code --constraint}: features with {@code &}, {@code |} and round brackets. */
    public static Filter constraint(List<NodeView> nodes, String typed) {
        if (!typed.matches("[\\w.=&|,() -]{1,1000}")) {
            throw Refusal.malformed(
                    "--constraint takes features with &, | and round brackets, and no counts or square ones; not "
                            + Excerpt.of(typed));
        }
        String condition = Pattern.compile("[&,|]|" + WORD).matcher(typed).replaceAll(token -> switch (token.group()) {
            case "&", "," -> " AND ";
            case "|" -> " OR ";
            default ->
                Matcher.quoteReplacement("(" + feature(nodes, token.group()).text() + ")");
        });
        try {
            return Filter.parse(condition);
        } catch (Refusal unreadable) {
            throw Refusal.malformed(
                    "cannot read the constraint " + Excerpt.of(typed) + "; write one as in \"ib&(a100|h100)\"");
        }
    }

    private static Filter feature(List<NodeView> nodes, String name) {
        Stream<Filter> properties = nodes.stream()
                .flatMap(node -> node.properties().entrySet().stream())
                .distinct()
                .filter(property ->
                        featureOf(property).filter(name::equalsIgnoreCase).isPresent()
                                || name.equalsIgnoreCase(property.toString()))
                .map(property -> is(property.getKey(), property.getValue()));
        List<Filter> meanings =
                Stream.concat(properties, modelsOfType(nodes, name)).toList();
        if (meanings.isEmpty()) {
            List<String> known =
                    nodes.stream().flatMap(node -> of(node).stream()).distinct().toList();
            throw Refusal.impossible("--constraint: no node has the feature " + Excerpt.of(name) + "; "
                    + (known.isEmpty()
                            ? "leave it out, or have it set with oarnodesetting"
                            : Spelling.hint(name, known)));
        }
        return Filter.anyOf(meanings);
    }

    private static Filter is(String property, String value) {
        return new Filter.Comparison(new Term.Name(property), Filter.Operator.EQUAL, new Term.Text(value));
    }
}
