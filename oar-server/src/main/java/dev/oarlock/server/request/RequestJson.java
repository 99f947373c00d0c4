package dev.oarlock.server.request;

import com.fasterxml.jackson.databind.util.StdConverter;
import dev.oarlock.core.filter.Filter;
import dev.oarlock.core.json.Json;
import dev.oarlock.core.request.Request;
import java.io.IOException;
import java.io.UncheckedIOException;

/** The JSON in which a recurrence keeps its request. Resources and conditions stand in it as their text. */
public final class RequestJson {
    private RequestJson() {}

    public static String of(JobRequest request) {
        return Json.text(request);
    }

    public static JobRequest read(String json) {
        try {
            return Json.reader().readValue(json, JobRequest.class);
        } catch (IOException e) {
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
