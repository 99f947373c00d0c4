package dev.oarlock.core.site;

import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.text.Spelling;
import java.io.ByteArrayInputStream;
import java.nio.charset.CharacterCodingException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.composer.ComposerException;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.reader.UnicodeReader;

/**
 * A value of a YAML file, with its line. A scalar is the text that was typed, so {@code NO} and {@code 12:00:00} stay
 * what they look like. A value of the wrong kind is noted as a mistake, and reads as if it were absent.
 */
record YamlValue(Node node, SiteRemarks remarks) {
    /** Refuses a file that is not YAML. */
    static YamlValue read(byte[] contents, SiteRemarks remarks) {
        Node root = null;
        try {
            root = new Yaml().compose(new UnicodeReader(new ByteArrayInputStream(contents)));
            if (!(root instanceof MappingNode)) {
                remarks.mistake(1, "there are no sections; start from what \"oar site export\" prints");
            }
        } catch (MarkedYAMLException broken) {
            remarks.mistake(
                    broken.getProblemMark().getLine() + 1,
                    broken instanceof ComposerException && broken.getProblem().contains("another document")
                            ? "a second document begins here; take out the ---"
                            : "this is not YAML: " + broken.getProblem()
                                    + "; indent with spaces, and quote a text that has any of : # , [ { @");
        } catch (YAMLException broken) {
            remarks.mistake(
                    SiteRemarks.NO_LINE,
                    "this cannot be read ("
                            + (broken.getCause() instanceof CharacterCodingException
                                    ? "it is in another encoding"
                                    : broken.getMessage())
                            + "); save it as plain UTF-8 text");
        }
        remarks.refuseIfMistaken();
        return new YamlValue(Objects.requireNonNull(root), remarks);
    }

    int line() {
        return node.getStartMark().getLine() + 1;
    }

    private boolean isBlank() {
        return node.getTag().equals(Tag.NULL);
    }

    <T> Optional<T> as(Function<String, T> parse) {
        return remarks.attempt(line(), () -> {
            if (!(node instanceof ScalarNode scalar)
                    || isBlank()
                    || scalar.getValue().isBlank()) {
                throw Refusal.malformed("one value is needed here");
            }
            String text = scalar.getValue().strip().replaceAll("\\s*\\n\\s*", " ");
            if (text.chars().anyMatch(Character::isISOControl)) {
                throw Refusal.malformed(Excerpt.of(text) + " has a control character; take it out");
            }
            return parse.apply(text);
        });
    }

    boolean isEmptyList() {
        return node instanceof SequenceNode list && list.getValue().isEmpty();
    }

    List<YamlValue> items() {
        if (node instanceof SequenceNode list) {
            return list.getValue().stream()
                    .map(item -> new YamlValue(item, remarks))
                    .toList();
        }
        if (!isBlank()) {
            remarks.mistake(line(), "a list is needed here, with \"- \" before each entry");
        }
        return List.of();
    }

    /** A list, or one text with commas. */
    <T> List<T> words(Function<String, T> parse) {
        return (node instanceof SequenceNode ? items() : List.of(this))
                .stream()
                        .flatMap(item ->
                                item
                                        .as(text -> Stream.of(text.split("\\s*,\\s*"))
                                                .map(parse)
                                                .toList())
                                        .stream())
                        .flatMap(List::stream)
                        .toList();
    }

    /** One key of a mapping, and its value. */
    record Pair(String key, int line, YamlValue value) {}

    List<Pair> pairs() {
        if (!(node instanceof MappingNode mapping)) {
            if (!isBlank()) {
                remarks.mistake(line(), "\"name: value\" is needed here, with a space after the colon");
            }
            return List.of();
        }
        Map<String, Pair> pairs = new LinkedHashMap<>();
        for (NodeTuple tuple : mapping.getValue()) {
            YamlValue key = new YamlValue(tuple.getKeyNode(), remarks);
            key.as(text -> text).ifPresent(text -> {
                Pair first = pairs.putIfAbsent(
                        Spelling.key(text), new Pair(text, key.line(), new YamlValue(tuple.getValueNode(), remarks)));
                if (first != null) {
                    remarks.mistake(key.line(), Excerpt.of(text) + " is on line " + first.line + " too; keep one");
                }
            });
        }
        return List.copyOf(pairs.values());
    }

    /** A mapping that may have these keys, which are separated by blanks. */
    Fields fields(String keys) {
        List<String> known = List.of(keys.split(" "));
        Map<String, YamlValue> values = new HashMap<>();
        boolean understood = node instanceof MappingNode || isBlank();
        for (Pair pair : pairs()) {
            String key = Spelling.key(pair.key).replace('-', '_');
            if (!known.contains(key)) {
                understood = false;
                remarks.mistake(
                        pair.line, "there is no key " + Excerpt.of(pair.key) + " here; " + Spelling.hint(key, known));
            } else if (values.put(key, pair.value) != null) {
                remarks.mistake(pair.line, key + " is given twice; keep one");
            }
        }
        return new Fields(this, values, understood);
    }

    /**
     * The values of a mapping, by key.
     *
     * @param understood false if a mistake in its keys is noted already, which may be why one is missing
     */
    record Fields(YamlValue whole, Map<String, YamlValue> values, boolean understood) {
        boolean has(String key) {
            return values.containsKey(key);
        }

        Optional<YamlValue> get(String key) {
            return Optional.ofNullable(values.get(key));
        }

        <T> Optional<T> get(String key, Function<String, T> parse) {
            return get(key).flatMap(value -> value.as(parse));
        }

        <T> List<T> words(String key, Function<String, T> parse) {
            return get(key).map(value -> value.words(parse)).orElse(List.of());
        }

        void require(boolean holds, String otherwise) {
            if (!holds && understood) {
                whole.remarks.mistake(whole.line(), otherwise);
            }
        }
    }
}
