package dev.oarlock.core.job;

import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.text.Spelling;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The value of {@code --notify}.
 *
 * @param tags the occasions that its owner wants to hear of
 * @param target addresses with commas between them, or a program with its first arguments
 */
public record Notification(Set<Tag> tags, Method method, String target) {
    private static final Pattern FORM = Pattern.compile("(?is)\\s*(?:\\[([^]]*)]\\s*)?(mail|exec):\\s*(\\S.*)");
    /** Plain addresses only, so that nothing typed can become a header or a display name. */
    private static final Pattern ADDRESS = Pattern.compile("[\\w.+=%'-]{1,64}@[A-Za-z\\d][A-Za-z\\d.-]{0,252}");

    private static final int MOST_ADDRESSES = 10;

    /** OAR's names for the occasions. */
    public enum Tag {
        RUNNING,
        END,
        ERROR,
        INFO,
        SUSPENDED,
        RESUMING
    }

    public enum Method {
        MAIL,
        EXEC
    }

    public static Notification parse(String typed) {
        Matcher form = FORM.matcher(typed);
        if (!form.matches()) {
            throw Refusal.malformed("--notify takes mail:ADDRESS or exec:PROGRAM, not " + Excerpt.of(typed));
        }
        Notification parsed = new Notification(
                form.group(1) == null ? EnumSet.allOf(Tag.class) : tags(form.group(1)),
                Method.valueOf(form.group(2).toUpperCase(Locale.ROOT)),
                form.group(3).strip());
        if (parsed.method == Method.MAIL) {
            parsed.checkAddresses();
        }
        return parsed;
    }

    public List<String> addresses() {
        return List.of(target.split("[,;\\s]+"));
    }

    private void checkAddresses() {
        if (addresses().isEmpty() || addresses().size() > MOST_ADDRESSES) {
            throw Refusal.malformed("--notify takes from 1 to " + MOST_ADDRESSES + " addresses");
        }
        for (String address : addresses()) {
            if (!ADDRESS.matcher(address).matches()) {
                throw Refusal.malformed(
                        Excerpt.of(address) + " is not a mail address; write it as in: --notify mail:name@example.org");
            }
        }
    }

    private static Set<Tag> tags(String list) {
        List<String> known = Arrays.stream(Tag.values()).map(Tag::name).toList();
        Set<Tag> tags = EnumSet.noneOf(Tag.class);
        for (String name : list.strip().toUpperCase(Locale.ROOT).split("[,\\s]+", -1)) {
            if (!known.contains(name)) {
                throw Refusal.malformed(
                        "--notify knows no occasion " + Excerpt.of(name) + "; " + Spelling.hint(name, known));
            }
            tags.add(Tag.valueOf(name));
        }
        return tags;
    }
}
