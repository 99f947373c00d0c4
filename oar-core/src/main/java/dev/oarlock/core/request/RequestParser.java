package dev.oarlock.core.request;

import dev.oarlock.core.filter.Filter;
import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.text.Spelling;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Reads the value of {@code -l}.
 *
 * <pre>
 * request = group { ("+" | ",") group } [ "," "walltime=" time ]  |  "walltime=" time
 * group   = [ "{" filter "}" ] [ "/" ] level { "/" level } { "," ("mem" | "gpu_mem" | "cores_per_host") "=" amount }
 * level   = property "=" ( number | "ALL" | "BEST" | "BESTHALF" )
 * </pre>
 */
final class RequestParser {
    private static final int LONGEST = 64 * 1024;
    private static final int MOST_LEVELS = 64;
    private static final int LARGEST_COUNT = 1_000_000_000;
    private static final String WALLTIME = "walltime";
    private static final String MEMORY = "mem";
    private static final String GPU_MEMORY = "gpu_mem";
    private static final String CORES_PER_HOST = "cores_per_host";
    private static final Set<String> SETTINGS = Set.of(WALLTIME, MEMORY, GPU_MEMORY, CORES_PER_HOST);

    private final String text;
    private final Function<String, Filter> filters;
    private final List<Group> groups = new ArrayList<>();
    private long walltime = Request.NO_WALLTIME;
    private boolean commaJoinsGroups;
    private int at;

    private RequestParser(String text, Function<String, Filter> filters) {
        this.text = text;
        this.filters = filters;
    }

    static Request typed(String text, Consumer<String> notices) {
        if (text.length() > LONGEST) {
            throw Refusal.limit("the request is longer than the limit of 64 KiB");
        }
        RequestParser parser = new RequestParser(text, Filter::parse);
        Request request = parser.request();
        if (parser.commaJoinsGroups) {
            notices.accept("the comma in " + Excerpt.of(text)
                    + " adds a separate group, as + does; to nest levels write a /, as in host=1/core=4");
        }
        return request;
    }

    static Request stored(String text) {
        return new RequestParser(text, Filter::stored).request();
    }

    private Request request() {
        item(false);
        while (!atEnd()) {
            if (take('+')) {
                item(false);
            } else if (!take(',')) {
                throw refusal(at, "expected /, + or a comma");
            } else if (!atEnd()) {
                item(true);
            }
        }
        return new Request(groups, walltime);
    }

    private void item(boolean afterComma) {
        skipBlanks();
        int start = at;
        if (groups.isEmpty() && take('/')) {
            skipBlanks();
        }
        String name = name();
        if (name.equals(WALLTIME) && walltime == Request.NO_WALLTIME) {
            walltime = value(name, Walltime::parse);
        } else if (walltime != Request.NO_WALLTIME) {
            throw refusal(start, "the walltime comes last, and once, as in host=1,mem=8G,walltime=2");
        } else if (SETTINGS.contains(name)) {
            total(name, start);
        } else {
            at = start;
            groups.add(group());
            commaJoinsGroups |= afterComma;
        }
    }

    private void total(String name, int start) {
        if (groups.isEmpty()) {
            String example = name.equals(MEMORY)
                    ? "core=1,mem=4G"
                    : name.equals(GPU_MEMORY) ? "gpu=0.25,gpu_mem=10G" : "gpu=1,cores_per_host=8";
            throw refusal(start, name + "= follows the resources that it is for, as in " + example);
        }
        Group group = groups.remove(groups.size() - 1);
        long before = name.equals(MEMORY)
                ? group.memoryMbPerHost()
                : name.equals(GPU_MEMORY) ? group.gpuMemoryMb() : group.coresPerHost();
        if (before != 0) {
            throw refusal(start, name + "= is given twice for one group");
        }
        groups.add(
                switch (name) {
                    case MEMORY -> group.withMemoryMbPerHost(value(name, Memory::parseMb));
                    case GPU_MEMORY -> group.withGpuMemoryMb(value(name, Memory::parseMb));
                    default -> group.withCoresPerHost(value(name, typed -> wholeNumber(name, typed)));
                });
    }

    private Group group() {
        Filter filter = take('{') ? filter() : Filter.ALWAYS;
        take('/');
        List<Level> levels = new ArrayList<>();
        do {
            if (levels.size() == MOST_LEVELS) {
                throw Refusal.limit("the request is nested deeper than the limit of " + MOST_LEVELS);
            }
            levels.add(level());
        } while (take('/'));
        return new Group(filter, levels, 0, 0);
    }

    private Filter filter() {
        int start = at;
        char quote = 0;
        for (; at < text.length(); at++) {
            char character = text.charAt(at);
            if (quote != 0) {
                quote = character == quote ? 0 : quote;
            } else if (character == '\'' || character == '"') {
                quote = character;
            } else if (character == '}') {
                return filters.apply(text.substring(start, at++));
            }
        }
        throw refusal(start - 1, quote == 0 ? "this { is never closed" : "a quote after this { is never closed");
    }

    private Level level() {
        skipBlanks();
        int start = at;
        String name = name();
        if (name.isEmpty()) {
            throw refusal(start, "expected a resource, as in host=1, core=4 or gpu=1");
        }
        if (SETTINGS.contains(name)) {
            throw refusal(start, name + " is not a level; put a comma before it, as in host=1," + name + "=...");
        }
        return new Level(name, value(name, typed -> count(name, typed)));
    }

    private static Count count(String name, String typed) {
        for (Count count : List.of(Count.ALL, Count.BEST, Count.BESTHALF)) {
            if (typed.equalsIgnoreCase(count.text())) {
                return count;
            }
        }
        if (typed.equalsIgnoreCase("HALF_BEST")) {
            return Count.BESTHALF;
        }
        if (typed.matches("0?\\.\\d{1,9}") && new BigDecimal(typed).signum() > 0) {
            BigDecimal thousandths = new BigDecimal(typed).movePointRight(3).stripTrailingZeros();
            if (thousandths.scale() > 0) {
                throw Refusal.malformed("a share of a GPU has at most three decimals, as in gpu=0.333");
            }
            return Count.share(thousandths.intValue());
        }
        return Count.of(wholeNumber(name, typed));
    }

    private static int wholeNumber(String name, String typed) {
        if (!typed.matches("\\d+(\\.0+)?")) {
            throw Refusal.malformed(Excerpt.of(typed) + " is not a number of " + name + "; " + fix(name, typed));
        }
        double number = Double.parseDouble(typed);
        if (number < 1 || number > LARGEST_COUNT) {
            String fix = number < 1 ? "ask for 1 or more, or leave it out" : "no cluster has so many";
            throw Refusal.impossible(name + " cannot be " + Excerpt.of(typed) + "; " + fix);
        }
        return (int) number;
    }

    private static String fix(String name, String typed) {
        if (typed.matches("\\d{1,9}:(ppn|ncpus)=\\d{1,9}")) {
            return "write host=" + typed.replaceFirst(":\\w+", "/core");
        }
        if (typed.matches("\\d+\\.\\d+")) {
            return "only part of one GPU can be a fraction, as in gpu=0.5";
        }
        if (typed.matches("\\S+\\s+\\S.*")) {
            return "join the parts with / or a comma, as in host=1/core=4,walltime=2";
        }
        return Spelling.nearest(name, SETTINGS)
                .or(() -> Spelling.nearest(name.replace("time", WALLTIME).replace("memory", MEMORY), SETTINGS))
                .filter(setting -> !setting.equals(name))
                .map(setting -> "did you mean " + setting + "?")
                .orElse("give a whole number, ALL, BEST or BESTHALF (to choose by a property's value, use -p)");
    }

    /** Reads {@code =value}. A refusal of the value gets its place added. */
    private <T> T value(String name, Function<String, T> reader) {
        if (!take('=')) {
            throw refusal(at, "expected = and an amount after " + Excerpt.of(name));
        }
        skipBlanks();
        int start = at;
        while (at < text.length() && "/+,".indexOf(text.charAt(at)) < 0) {
            at++;
        }
        try {
            return reader.apply(text.substring(start, at).strip());
        } catch (Refusal refusal) {
            throw new Refusal(refusal.kind(), refusal.getMessage() + Excerpt.pointingAt(text, start));
        }
    }

    private String name() {
        int start = at;
        while (at < text.length() && (Character.isLetterOrDigit(text.charAt(at)) || text.charAt(at) == '_')) {
            at++;
        }
        return text.substring(start, at).toLowerCase(Locale.ROOT);
    }

    private boolean take(char symbol) {
        if (atEnd() || text.charAt(at) != symbol) {
            return false;
        }
        at++;
        return true;
    }

    private boolean atEnd() {
        skipBlanks();
        return at == text.length();
    }

    private void skipBlanks() {
        while (at < text.length()
                && (Character.isWhitespace(text.charAt(at)) || Character.isSpaceChar(text.charAt(at)))) {
            at++;
        }
    }

    private Refusal refusal(int place, String cause) {
        return Refusal.malformed("cannot read the request: " + cause + Excerpt.pointingAt(text, place));
    }
}
