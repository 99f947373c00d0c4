package dev.oarlock.server.request;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.StdConverter;
import dev.oarlock.core.filter.Filter;
import dev.oarlock.core.json.Json;
import dev.oarlock.core.request.Request;
import java.io.UncheckedIOException;
import java.util.List;

/** In the JSON of a stored request, resources and conditions stand as their text. */
public final class RequestJson {
    private RequestJson() {}

    /** Release 1.0.0 stored the variables as a part of the program, and two lists of parents that were always empty. */
    public static JobRequest read(String text) {
        try {
            ObjectReader reader = Json.reader();
            ObjectNode request = (ObjectNode) reader.readTree(text);
            request.remove(List.of("after", "afterOk"));
            request.putIfAbsent(
                    "variables", request.withObjectProperty("program").remove("variables"));
            return reader.treeToValue(request, JobRequest.class);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    static final class WriteAlternative extends StdConverter<Request, String> {
        @Override
        public String convert(Request request) {
            return request.text();
        }
    }

    static final class ReadAlternative extends StdConverter<String, Request> {
        @Override
        public Request convert(String text) {
            return text.isEmpty() ? JobRequest.DEFAULT_RESOURCES : Request.stored(text);
        }
    }

    static final class WriteFilter extends StdConverter<Filter, String> {
        @Override
        public String convert(Filter filter) {
            return filter.text();
        }
    }

    static final class ReadFilter extends StdConverter<String, Filter> {
        @Override
        public Filter convert(String text) {
            return Filter.stored(text);
        }
    }
}
