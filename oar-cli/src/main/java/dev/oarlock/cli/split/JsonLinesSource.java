package dev.oarlock.cli.split;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.oarlock.core.json.Json;
import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.text.Spelling;
import java.io.IOException;
import java.io.Reader;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Splits a JSON Lines file. Each line is parsed even without a key, so that other JSON is refused, not cut apart. */
final class JsonLinesSource extends TextSource {
    /** Python writes NaN and Infinity. */
    private static final ObjectReader JSON = Json.reader()
            .with(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS.mappedFeature())
            .with(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

    /** A key that none of so many rows has is a slip, which should not take the whole file to find. */
    private static final int PATIENCE = 100_000;

    private final @Nullable String key;
    private final List<String> fields = new ArrayList<>();
    private long line = 1;
    private long rows;
    private boolean keyFound;
    private boolean beginsWithArray;

    JsonLinesSource(TextFile file, @Nullable String key, Consumer<String> notices) throws IOException {
        super(file, notices);
        this.key = key;
    }

    static boolean suits(TextFile file) {
        String name = file.path().toString().toLowerCase(Locale.ROOT);
        return name.matches("(?s).*\\.(jsonl?|ndjson)")
                || (!name.matches("(?s).*\\.[ct]sv")
                        && file.opening().stripLeading().startsWith("{"));
    }

    @Override
    public String extension() {
        return ".jsonl";
    }

    /** A reader's own lines would not tell how long their ends are. */
    @Override
    void scan(RowReceiver receiver) throws IOException {
        StringBuilder text = new StringBuilder();
        char[] chunk = new char[1 << 16];
        try (Reader in = file.from(0)) {
            for (int count = in.read(chunk); count >= 0; count = in.read(chunk)) {
                int from = 0;
                for (int at = 0; at < count; at++) {
                    if (chunk[at] == '\n') {
                        handOver(text.append(chunk, from, at + 1 - from), receiver);
                        from = at + 1;
                    }
                }
                if (text.append(chunk, from, count - from).length() > TextFile.LONGEST_ROW) {
                    throw file.refusal(line, "this line is longer than the limit of 16 MiB; is it JSON Lines?");
                }
            }
        }
        if (!text.isEmpty()) {
            handOver(text, receiver);
        }
        if (rows == 1 && beginsWithArray) {
            throw Refusal.malformed(
                    file.path() + " is one JSON array; write each record on a line of its own, as jq -c '.[]' does");
        }
        checkKeyFound();
    }

    private void handOver(StringBuilder text, RowReceiver receiver) throws IOException {
        String row = text.toString();
        receiver.accept(row.length(), row.isBlank() ? null : keyOf(parse(row)));
        text.setLength(0);
        line++;
        if (rows == PATIENCE) {
            checkKeyFound();
        }
    }

    private JsonNode parse(String row) {
        try {
            return JSON.readTree(file.decoded(row));
        } catch (JsonProcessingException notJson) {
            throw file.refusal(
                    line,
                    Excerpt.of(file.decoded(row).strip())
                            + " is not one whole JSON value; write each record on one line, as jq -c does");
        }
    }

    private String keyOf(JsonNode row) {
        if (rows++ == 0) {
            row.fieldNames().forEachRemaining(fields::add);
            beginsWithArray = row.isArray();
        }
        JsonNode value = key == null ? MissingNode.getInstance() : field(row, key);
        keyFound |= !value.isMissingNode();
        return value.isContainerNode() ? value.toString() : value.isNull() ? "" : value.asText();
    }

    /** The field with that name, or with it in another case, or else the one that a name such as user.id leads to. */
    private static JsonNode field(JsonNode row, String name) {
        if (row.has(name)) {
            return row.path(name);
        }
        int dot = name.indexOf('.');
        JsonNode nested = dot < 0
                ? MissingNode.getInstance()
                : field(field(row, name.substring(0, dot)), name.substring(dot + 1));
        return !nested.isMissingNode()
                ? nested
                : row.properties().stream()
                        .filter(field -> field.getKey().equalsIgnoreCase(name))
                        .map(Map.Entry::getValue)
                        .findFirst()
                        .orElse(nested);
    }

    private void checkKeyFound() {
        if (key != null && rows > 0 && !keyFound) {
            throw Refusal.malformed(file.path() + " has no field " + Excerpt.of(key)
                    + (rows == PATIENCE ? " in its first " + SplitReport.count(rows, "row") : "") + "; "
                    + Spelling.hint(key, fields));
        }
    }
}
