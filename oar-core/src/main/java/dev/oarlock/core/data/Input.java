package dev.oarlock.core.data;

import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A file or folder that a job wants on its nodes' own disks.
 *
 * @param name in upper case
 * @param path absolute
 */
public record Input(String name, String path) {
    private static final Pattern NAME = Pattern.compile("\\w{1,64}");
    private static final int LONGEST_PATH = 4000;

    public Input {
        if (!NAME.matcher(name).matches()) {
            throw Refusal.malformed(Excerpt.of(name)
                    + " cannot name an input; use up to 64 letters, digits and _, as in --input train=/data/train");
        }
        name = name.toUpperCase(Locale.ROOT);
        path = checkedPath(path);
    }

    /** Spelled one way, so that the planner knows a source when it sees it again. A {@code ..} may lead through a link. */
    static String checkedPath(String path) {
        if (path.length() > LONGEST_PATH) {
            throw Refusal.limit("an input's path has more characters than the limit of " + LONGEST_PATH);
        }
        if (!path.startsWith("/") || path.indexOf('\0') >= 0) {
            throw Refusal.malformed("the input " + Excerpt.of(path) + " must be an absolute path, with no NUL");
        }
        return Stream.of(path.split("/", -1))
                .filter(part -> !part.isEmpty() && !part.equals("."))
                .collect(Collectors.joining("/", "/", ""));
    }

    /** Where the job finds the path of the copy. */
    public String variable() {
        return "OAR_INPUT_" + name;
    }

    /** What the copy of a source is called. Programs go by a file's extension, so it keeps its name. */
    public static String fileName(String path) {
        String last = path.substring(path.lastIndexOf('/') + 1);
        return last.isEmpty() || last.equals("..") ? "input" : last;
    }
}
