package dev.oarlock.server.web;

import com.fasterxml.jackson.databind.JsonNode;
import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.text.Spelling;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The keys of a request's body. One that is missing or null has its empty value. */
final class JsonBody {
    private final JsonNode object;

    JsonBody(JsonNode object, Set<String> keys) {
        if (!object.isObject()) {
            throw Refusal.malformed("the body must be a JSON object, as in {\"command\": \"./job.sh\"}");
        }
        object.fieldNames().forEachRemaining(key -> {
            if (!keys.contains(key)) {
                throw Refusal.malformed(
                        "there is no key " + Excerpt.of(key) + "; " + Spelling.hint(key, new TreeSet<>(keys)));
            }
        });
        this.object = object;
    }

    String text(String key) {
        return text(key, object.path(key));
    }

    private static String text(String key, JsonNode value) {
        if (value.isContainerNode()) {
            throw Refusal.malformed(key + " takes a text or a number where it has " + Excerpt.of(value.toString()));
        }
        return value.isNull() ? "" : value.asText();
    }

    /** One value counts as a list of one. */
    List<String> texts(String key) {
        JsonNode value = object.path(key);
        if (value.isArray()) {
            return value.valueStream().map(item -> text(key, item)).toList();
        }
        return text(key).isEmpty() ? List.of() : List.of(text(key));
    }

    @Nullable
    Long count(String key) {
        return text(key).isEmpty() ? null : HttpCall.number(key, text(key), 1, Integer.MAX_VALUE);
    }

    List<Long> ids(String key) {
        return texts(key).stream()
                .map(id -> HttpCall.number(key, id, 1, Long.MAX_VALUE))
                .toList();
    }

    boolean flag(String key) {
        if (!text(key).matches("|true|false|0|1")) {
            throw Refusal.malformed(key + " is true or false, not " + Excerpt.of(text(key)));
        }
        return text(key).matches("true|1");
    }

    Map<String, String> pairs(String key) {
        if (object.hasNonNull(key) && !object.get(key).isObject()) {
            throw Refusal.malformed(key + " takes an object of names and values");
        }
        Map<String, String> pairs = new HashMap<>();
        object.path(key).forEachEntry((name, value) -> pairs.put(name, text(key, value)));
        return pairs;
    }
}
