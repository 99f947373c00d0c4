package dev.oarlock.cli.submit;

import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Advice for someone who gives oarsub one of {@code sbatch}'s options. */
final class SlurmHabits {
    private static final Pattern FILE_FIELD = Pattern.compile("%\\d*[jAax]");
    private static final Pattern OWN_FIELD = Pattern.compile("%[a-z]+%");
    private static final Pattern DEPENDENCY = Pattern.compile("after(ok|any|notok)?:\\d.*");

    private SlurmHabits() {}

    /** For an option that only {@code sbatch} has, what takes its place. */
    static Optional<String> insteadOf(String option) {
        String ours = switch (option) {
            case "--gpus", "--gres", "-G" -> "-l gpu=N";
            case "--gpus-per-node" -> "-l host=N/gpu=G";
            case "--nodes", "-N", "--exclusive" -> "-l host=N";
            case "--ntasks" -> "-l core=N";
            case "--cpus-per-task", "-c" -> "-l host=1/core=N";
            case "--mem" -> "-l host=1/core=N,mem=32G";
            case "--time" -> "-l walltime=90m";
            case "--partition" -> "-q QUEUE";
            case "--account", "-A" -> "--project NAME";
            case "--job-name" -> "-n NAME";
            case "--constraint", "--nodelist", "-w" -> "-p CONDITION";
            case "--output", "-o" -> "-O FILE";
            case "--error" -> "-E FILE";
            case "--chdir", "-D" -> "-d DIRECTORY";
            case "--dependency" -> "--after-ok ID, or -a ID";
            case "--begin" -> "-t postpone=DATE";
            case "--requeue" -> "-t requeue";
            case "--mail-user", "--mail-type" -> "--notify mail:ADDRESS";
            case "--test-only" -> "--dry-run";
            case "--wrap" -> "the command alone, in quotes";
            default -> null;
        };
        return Optional.ofNullable(ours).map(text -> "for sbatch's option of that name, write " + text);
    }

    /** Values that are legal here, and mean something else. */
    static void warn(JobOptions options, Consumer<String> notices) {
        if (Stream.of(options.stdout, options.stderr)
                .anyMatch(name -> name != null
                        && FILE_FIELD
                                .matcher(OWN_FIELD.matcher(name).replaceAll(""))
                                .find())) {
            notices.accept("%j, %A, %a and %x stay as they are in a file's name;"
                    + " write %jobid%, %arrayid%, %arrayindex% or %jobname%");
        }
        if (options.directory != null && DEPENDENCY.matcher(options.directory).matches()) {
            notices.accept("-d names the job's directory; to wait for another job, write --after-ok ID or -a ID");
        }
    }
}
