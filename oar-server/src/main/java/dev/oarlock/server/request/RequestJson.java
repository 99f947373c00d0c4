package dev.oarlock.server.request;

import com.fasterxml.jackson.databind.util.StdConverter;
import dev.oarlock.core.filter.Filter;
import dev.oarlock.core.request.Request;

/** In the JSON of a stored request, resources and conditions stand as their text. */
final class RequestJson {
    private RequestJson() {}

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
