package dev.oarlock.cli.slurm.submit;

import dev.oarlock.core.text.Absence;
import dev.oarlock.server.view.JobView;
import java.util.function.BiFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The name of an output file, with Slurm's fields such as {@code %j} and {@code %4t}. */
final class FilePattern {
    private static final Pattern FIELD = Pattern.compile("%(\\d{0,2})([AaJjNnstux%])");
    private static final int WIDEST = 10;
    /** What Slurm gives for the index of a job that is no array. */
    private static final String NO_INDEX = "4294967294";

    private FilePattern() {}

    /** For a batch job. The fields that are not known yet become those of {@code oarsub -O}. */
    static String ofScript(String typed, String user, String name, boolean array) {
        return expand(typed, (letter, width) -> {
            String digits = width == 0 ? "" : Integer.toString(width);
            return switch (letter) {
                case 'j', 'J' -> "%" + digits + "jobid%";
                case 'A' -> "%" + digits + "arrayid%";
                case 'a' -> array ? "%" + digits + "arrayindex%" : NO_INDEX;
                case 'N' -> "%host%";
                case 'n', 't' -> padded(0, width);
                case 's' -> "batch";
                case 'u' -> user;
                default -> name;
            };
        });
    }

    static String ofTask(String typed, JobView job, int step, String host, int node, int rank) {
        return expand(typed, (letter, width) -> switch (letter) {
            case 'j' -> padded(job.id(), width);
            case 'J' -> padded(job.id(), width) + "." + step;
            case 'A' -> padded(job.arrayId(), width);
            case 'a' -> job.isInArray() ? padded(job.arrayIndex(), width) : NO_INDEX;
            case 'N' -> host;
            case 'n' -> padded(node, width);
            case 't' -> padded(rank, width);
            case 's' -> padded(step, width);
            case 'u' -> job.user();
            default -> Absence.orEmpty(job.name());
        });
    }

    private static String expand(String typed, BiFunction<Character, Integer, String> value) {
        if (typed.equalsIgnoreCase("none")) {
            return "/dev/null";
        }
        return FIELD.matcher(typed)
                .replaceAll(field -> Matcher.quoteReplacement(
                        field.group(2).equals("%")
                                ? "%"
                                : value.apply(
                                        field.group(2).charAt(0),
                                        Math.min(WIDEST, Integer.parseInt("0" + field.group(1))))));
    }

    private static String padded(long number, int width) {
        return "0".repeat(Math.max(0, width - Long.toString(number).length())) + number;
    }
}
