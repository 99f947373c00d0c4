package dev.oarlock.server.web;

import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import dev.oarlock.core.json.Json;
import dev.oarlock.core.text.Absence;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import java.util.zip.Deflater;
import java.util.zip.GZIPOutputStream;

/** An HTTP response, ready to send. */
final class Reply {
    private static final ObjectWriter JSON =
            Json.snakeCaseWriter().with(SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS);

    /** The page loads nothing from elsewhere and runs no inline script, whatever a job is called. */
    private static final String CONTENT_POLICY =
            "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

    private static final int WORTH_COMPRESSING = 2048;

    private final int status;
    private final byte[] body;
    private final Map<String, String> headers = new HashMap<>();

    Reply(int status, String type, byte[] body) {
        this.status = status;
        this.body = body;
        headers.put("Content-Type", type);
    }

    static Reply json(Object value) {
        return json(200, value);
    }

    static Reply json(int status, Object value) {
        try {
            return new Reply(status, "application/json", JSON.writeValueAsBytes(value));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    Reply with(String header, String value) {
        headers.put(header, value);
        return this;
    }

    void send(HttpExchange exchange) throws IOException {
        Headers out = exchange.getResponseHeaders();
        out.set("Content-Security-Policy", CONTENT_POLICY);
        out.set("X-Content-Type-Options", "nosniff");
        out.set("Cache-Control", "no-store");
        out.set("Vary", "Accept-Encoding");
        headers.forEach(out::set);
        if (exchange.getRequestMethod().equals("HEAD")) {
            exchange.sendResponseHeaders(status, -1);
            return;
        }
        String accepted = Absence.orEmpty(exchange.getRequestHeaders().getFirst("Accept-Encoding"));
        boolean compressed = body.length >= WORTH_COMPRESSING && accepted.contains("gzip");
        if (compressed) {
            out.set("Content-Encoding", "gzip");
        }
        exchange.sendResponseHeaders(status, compressed ? 0 : body.length);
        try (OutputStream stream =
                compressed ? new QuickGzip(exchange.getResponseBody()) : exchange.getResponseBody()) {
            stream.write(body);
        }
    }

    private static final class QuickGzip extends GZIPOutputStream {
        QuickGzip(OutputStream out) throws IOException {
            super(out, 8192);
            def.setLevel(Deflater.BEST_SPEED);
        }
    }
}
