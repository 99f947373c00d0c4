package dev.oarlock.server.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.sun.net.httpserver.HttpExchange;
import dev.oarlock.core.json.Json;
import dev.oarlock.core.text.Absence;
import dev.oarlock.core.text.Dates;
import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.text.Spelling;
import dev.oarlock.server.identity.Caller;
import java.io.IOException;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.regex.MatchResult;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One HTTP request, as a route sees it. A malformed parameter or body is refused when it is read. */
final class HttpCall {
    private static final int LONGEST_BODY =
            (int) Math.max(1, Math.min(16, Runtime.getRuntime().maxMemory() >> 24)) << 20;
    private static final int PATIENCE_SECONDS = 60;

    private final HttpExchange exchange;
    private final MatchResult path;
    private final @Nullable HttpCaller from;
    private final Map<String, String> query = new LinkedHashMap<>();

    HttpCall(HttpExchange exchange, Route route, MatchResult path, @Nullable HttpCaller from) {
        this.exchange = exchange;
        this.path = path;
        this.from = from;
        for (String pair :
                Absence.orEmpty(exchange.getRequestURI().getRawQuery()).split("&", -1)) {
            String[] parts = pair.split("=", 2);
            String name = URLDecoder.decode(parts[0], UTF_8);
            if (route.parameters().contains(name)) {
                query.put(name, parts.length > 1 ? URLDecoder.decode(parts[1], UTF_8) : "true");
            } else if (!name.isEmpty() && route.needsToken()) {
                throw Refusal.malformed("there is no parameter " + Excerpt.of(name) + "; "
                        + (route.parameters().isEmpty()
                                ? "this route takes none"
                                : Spelling.hint(name, new TreeSet<>(route.parameters()))));
            }
        }
    }

    boolean hasToken() {
        return from != null;
    }

    Caller caller() {
        return Objects.requireNonNull(from, "an open route has no caller").caller();
    }

    boolean isDelegated() {
        return from != null && from.delegate();
    }

    String path() {
        return path.group();
    }

    long id() {
        return Long.parseLong(path.group(1));
    }

    /** Empty if there is none. */
    String header(String name) {
        return Absence.orEmpty(exchange.getRequestHeaders().getFirst(name));
    }

    /** Empty if there is none. */
    String text(String name) {
        return query.getOrDefault(name, "");
    }

    boolean flag(String name) {
        return choice(name, List.of("false", "true")).equals("true");
    }

    /** The first is the default. */
    String choice(String name, List<String> choices) {
        String typed = query.getOrDefault(name, choices.get(0)).toLowerCase(Locale.ROOT);
        if (!choices.contains(typed)) {
            throw Refusal.malformed(name + " is one of " + String.join(", ", choices) + ", not " + Excerpt.of(typed));
        }
        return typed;
    }

    long number(String name, long usual, long least, long most) {
        return query.containsKey(name) ? number(name, text(name), least, most) : usual;
    }

    static long number(String name, String typed, long least, long most) {
        long number = typed.matches("\\d{1,18}") ? Long.parseLong(typed) : -1;
        if (number < least || number > most) {
            throw Refusal.malformed(name + " takes a whole number from " + least
                    + (most == Long.MAX_VALUE ? " up" : " to " + most) + ", not " + Excerpt.of(typed));
        }
        return number;
    }

    /** Seconds since the epoch, or a date. */
    long time(String name, long usual, long now) {
        String typed = text(name);
        return typed.isEmpty() ? usual : time(typed, caller(), now);
    }

    static long time(String typed, Caller caller, long now) {
        return typed.matches("\\d{1,12}") ? Long.parseLong(typed) : Dates.parse(typed, caller.zone(), now);
    }

    /** The path of this request, with one parameter changed. */
    String link(String name, long value) {
        Map<String, String> changed = new LinkedHashMap<>(query);
        changed.put(name, Long.toString(value));
        return changed.entrySet().stream()
                .map(pair -> pair.getKey() + "=" + URLEncoder.encode(pair.getValue(), UTF_8))
                .collect(Collectors.joining("&", path() + "?", ""));
    }

    /** The body, which is a JSON object with no other keys than these. */
    JsonBody body(Set<String> keys) {
        String length = header("Content-Length");
        try {
            boolean tooLong = length.matches("\\d{1,18}") && Long.parseLong(length) > LONGEST_BODY;
            byte[] bytes = tooLong ? new byte[0] : exchange.getRequestBody().readNBytes(LONGEST_BODY + 1);
            if (tooLong || bytes.length > LONGEST_BODY) {
                throw Refusal.pastLimit(
                        "the body is longer than the limit of " + (LONGEST_BODY >> 20) + " MiB; split the array");
            }
            return new JsonBody(
                    Json.reader()
                            .with(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
                            .readTree(bytes),
                    keys);
        } catch (JsonProcessingException e) {
            throw Refusal.malformed(
                    "the body is not JSON: " + e.getOriginalMessage().replaceFirst("(?s) \\(start marker.*", ""));
        } catch (IOException e) {
            throw Refusal.malformed("the body could not be read to its end; send it again, in UTF-8");
        }
    }

    /** The controller's answer, or its refusal thrown. */
    static <T> T await(CompletableFuture<T> answer) {
        return await(answer, PATIENCE_SECONDS);
    }

    static <T> T await(CompletableFuture<T> answer, int seconds) {
        try {
            return answer.copy().orTimeout(seconds, TimeUnit.SECONDS).join();
        } catch (CompletionException e) {
            if (e.getCause() instanceof TimeoutException) {
                throw new HttpFailure(
                        503, "the scheduler gave no answer in " + seconds + " s; a change may still take effect");
            }
            throw e.getCause() instanceof Refusal refusal ? refusal : e;
        }
    }
}
