package dev.oarlock.server.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.oarlock.core.text.Absence;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The names of a job's output files. */
public final class OutputNames {
    private static final Pattern FIELD = Pattern.compile("%([1-9]\\d?)?(jobid|jobname|arrayid|arrayindex)%");

    /** At four bytes each, this many leave room for the rest within a file name's 255. */
    private static final int NAME_CHARACTERS = 50;

    private OutputNames() {}

    static String expand(@Nullable String typed, String stream, JobRecord job) {
        if (typed == null) {
            String name = forFile(job.spec().name());
            return "OAR." + (name.isEmpty() ? "" : name + ".") + job.id() + "." + stream;
        }
        return FIELD.matcher(typed).replaceAll(field -> {
            String value = value(field.group(2), job);
            int width = field.group(1) == null ? 0 : Integer.parseInt(field.group(1));
            return Matcher.quoteReplacement("0".repeat(Math.max(0, width - value.length())) + value);
        });
    }

    /** The one field that is not known until the job starts. */
    public static String onHost(String expanded, String host) {
        return expanded.replace("%host%", host);
    }

    private static String value(String field, JobRecord job) {
        return switch (field) {
            case "jobid" -> Long.toString(job.id());
            case "arrayid" -> Long.toString(job.member().array());
            case "arrayindex" -> Integer.toString(job.member().index());
            default -> forFile(job.spec().name());
        };
    }

    private static String forFile(@Nullable String name) {
        String flat = Absence.orEmpty(name).replaceAll("[/\\p{Cntrl}]", "_");
        boolean fits = flat.getBytes(UTF_8).length <= 4 * NAME_CHARACTERS;
        return fits ? flat : flat.substring(0, flat.offsetByCodePoints(0, NAME_CHARACTERS));
    }
}
