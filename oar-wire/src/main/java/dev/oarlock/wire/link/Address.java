package dev.oarlock.wire.link;

import dev.oarlock.core.text.Refusal;
import java.net.InetSocketAddress;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A host and a port. The name is looked up afresh at every dial. */
public record Address(String host, int port) {
    private static final Pattern FORM = Pattern.compile("(?:\\[([0-9A-Fa-f:.]+)]|([\\w.-]+))(?::(\\d{1,5}))?");

    /** Reads {@code host}, {@code host:port} or {@code [IPv6]:port}. */
    public static Address parse(String text, int defaultPort) {
        Matcher form = FORM.matcher(text.strip());
        if (form.matches()) {
            int port = form.group(3) == null ? defaultPort : Integer.parseInt(form.group(3));
            if (port <= 65_535) {
                return new Address(form.group(form.group(1) == null ? 2 : 1), port);
            }
        }
        throw Refusal.malformed("'" + text + "' is not an address. Write HOST, HOST:PORT or [IPV6]:PORT.");
    }

    public InetSocketAddress resolve() {
        return new InetSocketAddress(host, port);
    }

    @Override
    public String toString() {
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }
}
