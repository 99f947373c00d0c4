package dev.oarlock.server.web;

import com.fasterxml.jackson.dataformat.yaml.YAMLFactory;
import dev.oarlock.core.json.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The page's files and the OpenAPI document, from the class path. */
final class StaticFiles {
    private static final String OWN = "/dev/oarlock/web/";
    private static final Pattern FILE = Pattern.compile("/([a-z-]+\\.(html|css|js|svg))");
    private static final Map<String, String> LIBRARIES = Map.of(
            "/lib/d3.js", "d3/7.9.0/dist/d3.min.js",
            "/lib/uplot.js", "uplot/1.6.30/dist/uPlot.iife.min.js",
            "/lib/uplot.css", "uplot/1.6.30/dist/uPlot.min.css");
    private static final Map<String, String> TYPES = Map.of(
            "html", "text/html; charset=utf-8",
            "css", "text/css; charset=utf-8",
            "js", "text/javascript; charset=utf-8",
            "svg", "image/svg+xml");

    private StaticFiles() {}

    static Optional<Reply> find(String path) {
        String library = LIBRARIES.get(path);
        if (library != null) {
            return file("/META-INF/resources/webjars/" + library)
                    .map(reply -> reply.with("Cache-Control", "max-age=3600"));
        }
        Matcher own = FILE.matcher(path.equals("/") ? "/index.html" : path);
        return own.matches() ? file(OWN + own.group(1)) : Optional.empty();
    }

    static Reply openApi() {
        try (InputStream in = StaticFiles.class.getResourceAsStream(OWN + "openapi.yaml")) {
            return Reply.json(Json.reader().with(new YAMLFactory()).readTree(in));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Optional<Reply> file(String resource) {
        String type = Objects.requireNonNull(TYPES.get(resource.substring(resource.lastIndexOf('.') + 1)));
        try (InputStream in = StaticFiles.class.getResourceAsStream(resource)) {
            return in == null ? Optional.empty() : Optional.of(new Reply(200, type, in.readAllBytes()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
