package dev.oarlock.server.web;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The OpenAPI document, as far as tests hold the server to it. */
record Contract(JsonNode document) {
    /** Such as "GET /api/v1/nodes [limit, offset] token". */
    List<String> operations() {
        List<String> operations = new ArrayList<>();
        document.get("paths")
                .forEachEntry((path, methods) -> methods.forEachEntry((method, operation) -> {
                    if (!method.equals("parameters")) {
                        Set<String> names = operation
                                .path("parameters")
                                .valueStream()
                                .map(this::resolved)
                                .filter(parameter ->
                                        parameter.get("in").asText().equals("query"))
                                .map(parameter -> parameter.get("name").asText())
                                .collect(Collectors.toSet());
                        operations.add(line(method, path, names, !operation.has("security")));
                    }
                }));
        return operations;
    }

    static String line(String method, String path, Set<String> parameters, boolean needsToken) {
        return method.toUpperCase(Locale.ROOT) + " " + path + " " + new TreeSet<>(parameters)
                + (needsToken ? " token" : "");
    }

    /** An answer has a status that the document lists, and exactly the keys and types that it gives for it. */
    void check(String method, String path, Site.Answer answer) {
        String template = path.replaceFirst("\\?.*", "").replaceAll("/\\d+", "/{id}");
        JsonNode responses = document.get("paths")
                .path(template)
                .path(method.toLowerCase(Locale.ROOT))
                .path("responses");
        if (responses.isMissingNode()) {
            return;
        }
        if (answer.status() < 400) {
            assertThat(responses.has("" + answer.status()))
                    .as("%s %s: %s", method, path, answer.status())
                    .isTrue();
        }
        JsonNode response =
                responses.has("" + answer.status()) ? responses.get("" + answer.status()) : responses.path("default");
        JsonNode schema = resolved(response).at("/content/application~1json/schema");
        if (!schema.isMissingNode()) {
            check(template, schema, answer.json());
        }
    }

    private void check(String place, JsonNode written, JsonNode value) {
        JsonNode schema = resolved(written);
        JsonNode type = schema.path("type");
        List<String> allowed = (type.isArray() ? type.valueStream() : Stream.of(type))
                .map(one -> one.asText("object"))
                .toList();
        String actual = value.getNodeType().name().toLowerCase(Locale.ROOT);
        assertThat(allowed).as(place).containsAnyOf(actual, value.isIntegralNumber() ? "integer" : actual);
        if (value.isArray()) {
            value.forEach(item -> check(place + "[]", schema.get("items"), item));
        } else if (value.isObject()) {
            Map<String, JsonNode> keys = new HashMap<>();
            (schema.has("allOf") ? schema.get("allOf").valueStream() : Stream.of(schema))
                    .forEach(part -> resolved(part).get("properties").forEachEntry(keys::put));
            assertThat(value.fieldNames()).toIterable().as(place).containsExactlyInAnyOrderElementsOf(keys.keySet());
            keys.forEach((key, its) -> check(place + "." + key, its, value.get(key)));
        }
    }

    private JsonNode resolved(JsonNode node) {
        return node.has("$ref") ? document.requiredAt(node.get("$ref").asText().substring(1)) : node;
    }
}
