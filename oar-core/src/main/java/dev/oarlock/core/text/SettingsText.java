package dev.oarlock.core.text;

import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A file of {@code key = value} lines. Keys are read in lower case, with {@code _} for {@code -}. A {@code #} at the
 * start of a line or after a blank begins a comment, unless the value is in quotes. Refusals name the file, the line
 * and the key.
 */
public final class SettingsText {
    private static final Pattern LINE = Pattern.compile("([\\w.-]+)\\s*=(.*)", Pattern.DOTALL);
    private static final Pattern QUOTED = Pattern.compile("(?:\"([^\"]*)\"|'([^']*)')(?:\\s*#.*)?");

    /** Stands for the line of a value that is not from the file. */
    private static final int COMMAND_LINE = 0;

    private record SettingLine(int line, String value) {}

    private final String source;
    private final Map<String, SettingLine> entries = new LinkedHashMap<>();
    private final Set<String> asked = new TreeSet<>();

    private SettingsText(String source) {
        this.source = source;
    }

    /** Reads the text of a file, which messages call {@code source}. */
    public static SettingsText parse(String source, String text) {
        if (text.indexOf('\0') >= 0) {
            throw Refusal.malformed(source + " is not UTF-8 text; save it in UTF-8");
        }
        SettingsText settings = new SettingsText(source);
        int number = 0;
        for (String line :
                text.replace("\ufeff", "").replace('\u00a0', ' ').lines().toList()) {
            number++;
            if (!line.isBlank() && !line.strip().startsWith("#")) {
                settings.add(number, line.strip());
            }
        }
        return settings;
    }

    /** Sets a key from the command line, whatever the file says. */
    public void override(String key, String value) {
        entries.put(key, new SettingLine(COMMAND_LINE, value));
    }

    /** The keys that are set, in the order of the file. */
    public List<String> keys() {
        return List.copyOf(entries.keySet());
    }

    /** Refuses a key that is not among these, since a misspelled setting would otherwise do nothing. */
    public void requireKnown(Collection<String> known) {
        entries.forEach((key, entry) -> {
            if (!known.contains(key)) {
                throw refusal(entry.line(), "there is no setting " + key + "; " + Spelling.hint(key, known));
            }
        });
    }

    /** The keys that have been asked for, whether or not they are set. */
    public List<String> asked() {
        return List.copyOf(asked);
    }

    /** Refuses a key that nobody has asked for, once every setting has been read. */
    public void refuseUnread() {
        requireKnown(asked);
    }

    /** Empty if the key is missing or has no value. A {@link Refusal} from the reader gets the place added. */
    public <T> Optional<T> get(String key, Function<String, T> reader) {
        asked.add(key);
        SettingLine entry = entries.get(key);
        if (entry == null || entry.value().isEmpty()) {
            return Optional.empty();
        }
        try {
            return Optional.of(reader.apply(entry.value()));
        } catch (Refusal refusal) {
            throw refusal(entry.line(), key + ": " + refusal.getMessage());
        }
    }

    public Optional<String> text(String key) {
        return get(key, value -> value);
    }

    /** Words that are separated by commas or blanks. */
    public List<String> list(String key) {
        return text(key).stream()
                .flatMap(value -> Arrays.stream(value.split("[,\\s]+")))
                .filter(word -> !word.isEmpty())
                .toList();
    }

    public long whole(String key, long fallback, long least, long most) {
        return get(
                        key,
                        value -> number(value, "-?\\d{1,18}", "a whole number", least, most)
                                .longValue())
                .orElse(fallback);
    }

    public double decimal(String key, double fallback, long least, long most) {
        return get(
                        key,
                        value -> number(value, "-?\\d{0,18}\\.?\\d{1,18}", "a number such as 0.5", least, most)
                                .doubleValue())
                .orElse(fallback);
    }

    public boolean flag(String key, boolean fallback) {
        return get(key, value -> switch (value.toLowerCase(Locale.ROOT)) {
                    case "yes", "true", "on", "1" -> true;
                    case "no", "false", "off", "0" -> false;
                    default -> throw Refusal.malformed("write yes or no, not " + Excerpt.of(value));
                })
                .orElse(fallback);
    }

    private static BigDecimal number(String value, String form, String described, long least, long most) {
        BigDecimal number = value.matches(form) ? new BigDecimal(value) : null;
        if (number == null
                || number.compareTo(BigDecimal.valueOf(least)) < 0
                || number.compareTo(BigDecimal.valueOf(most)) > 0) {
            throw Refusal.malformed(
                    "write " + described + ", from " + least + " to " + most + ", not " + Excerpt.of(value));
        }
        return number;
    }

    private void add(int number, String line) {
        Matcher parts = LINE.matcher(line);
        if (!parts.matches()) {
            throw refusal(number, "expected key = value, or # before a comment, but found " + Excerpt.of(line));
        }
        String key = parts.group(1).toLowerCase(Locale.ROOT).replace('-', '_');
        SettingLine earlier = entries.put(key, new SettingLine(number, value(parts.group(2))));
        if (earlier != null) {
            throw refusal(number, key + " is already set on line " + earlier.line() + "; keep one");
        }
    }

    private static String value(String rest) {
        Matcher quoted = QUOTED.matcher(rest.strip());
        if (quoted.matches()) {
            return quoted.group(1) != null ? quoted.group(1) : quoted.group(2);
        }
        return rest.replaceFirst("\\s#.*", "").strip();
    }

    private Refusal refusal(int line, String cause) {
        return Refusal.malformed(line == COMMAND_LINE ? cause : source + ", line " + line + ": " + cause);
    }
}
