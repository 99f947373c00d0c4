package dev.oarlock.wire.relay;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.ProtocolException;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A command line as the relay sends it, with the caller's directory, time zone and environment. None of it can be
 * trusted. The user's name comes from the kernel, and so is not here.
 *
 * @param key the same for every try of one command, and for no other command
 * @param retry whether an earlier try may have taken effect
 * @param note what an earlier try gave to {@link Session#remember}, or empty
 * @param shown how many bytes of standard output the earlier tries delivered
 * @param directory empty if it no longer exists
 */
public record Invocation(
        String name,
        String key,
        boolean retry,
        String note,
        long shown,
        String directory,
        ZoneId zone,
        List<String> arguments,
        Map<String, String> environment) {

    /** The relay adds it to the environment. */
    private static final String UMASK = "OAR_UMASK";

    private static final String VERSION = "1";
    private static final int FIXED_FIELDS = 10;
    private static final Set<String> ZONES = ZoneId.getAvailableZoneIds();

    /** Reads fields that each end in a zero byte: ten fixed ones, the arguments, then the environment. */
    static Invocation decode(byte[] payload) throws ProtocolException {
        List<String> fields = List.of(new String(payload, UTF_8).split("\0", -1));
        if (!fields.get(0).equals(VERSION)) {
            throw new ProtocolException("this command and the server come from different versions of Oarlock");
        }
        try {
            int environmentStart = FIXED_FIELDS + Integer.parseInt(fields.get(9));
            return new Invocation(
                    fields.get(1),
                    fields.get(2),
                    fields.get(3).equals("1"),
                    fields.get(4),
                    Long.parseLong(fields.get(5)),
                    fields.get(6),
                    zone(fields.get(7), Integer.parseInt(fields.get(8))),
                    List.copyOf(fields.subList(FIXED_FIELDS, environmentStart)),
                    variables(fields.subList(environmentStart, fields.size())));
        } catch (IllegalArgumentException | IndexOutOfBoundsException | DateTimeException e) {
            throw new ProtocolException("the first message is malformed");
        }
    }

    public @Nullable Integer umask() {
        String octal = environment.getOrDefault(UMASK, "");
        return octal.matches("[0-7]{1,3}") ? Integer.valueOf(octal, 8) : null;
    }

    /** Bytes that are not UTF-8 have become the replacement character on their way here. */
    public static boolean isUtf8(String text) {
        return text.indexOf('\ufffd') < 0;
    }

    public static String requireUtf8(String what, String text) {
        if (!isUtf8(text)) {
            throw new Failure(1, what + " is not UTF-8 text, and would arrive changed; convert or rename it");
        }
        return text;
    }

    /** A zone that has no name here, such as the POSIX rule "UTC+3", counts as the offset that it has now. */
    private static ZoneId zone(String spelled, int offsetSeconds) {
        int folder = spelled.lastIndexOf("zoneinfo/");
        String name = spelled.substring(folder >= 0 ? folder + "zoneinfo/".length() : spelled.startsWith(":") ? 1 : 0);
        return ZONES.contains(name) ? ZoneId.of(name) : ZoneOffset.ofTotalSeconds(offsetSeconds);
    }

    private static Map<String, String> variables(List<String> assignments) {
        Map<String, String> variables = new LinkedHashMap<>();
        for (String assignment : assignments) {
            int equals = assignment.indexOf('=');
            if (equals > 0) {
                variables.putIfAbsent(assignment.substring(0, equals), assignment.substring(equals + 1));
            }
        }
        return Collections.unmodifiableMap(variables);
    }
}
