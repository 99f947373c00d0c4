package dev.oarlock.cli.submit;

import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that describe a job. These, and no others, may also stand on a script's {@code #OAR} lines. */
final class JobOptions {
    @Option(
            names = {"-l", "--resource"},
            paramLabel = "REQUEST",
            description =
                    "Resources and walltime, such as host=1/gpu=2,mem=64G,walltime=4h. Repeat it for alternatives.")
    @Nullable
    List<String> resources;

    @Option(
            names = {"-p", "--property"},
            paramLabel = "CONDITION",
            description = "Only resources that satisfy this, such as \"gpu_model='A100'\".")
    @Nullable
    String filter;

    @Option(
            names = {"-q", "--queue"},
            paramLabel = "QUEUE",
            description = "The queue (default: default).")
    @Nullable
    String queue;

    @Option(
            names = {"-t", "--type"},
            paramLabel = "TYPE",
            description = "A job type, such as besteffort, continue, idempotent, requeue or container. Repeatable.")
    @Nullable
    List<String> types;

    @Option(
            names = {"-n", "--name"},
            paramLabel = "NAME",
            description = "A name, also used for the output files.")
    @Nullable
    String name;

    @Option(names = "--project", paramLabel = "PROJECT", description = "The project that the job counts towards.")
    @Nullable
    String project;

    @Option(
            names = {"-d", "--directory"},
            paramLabel = "DIR",
            description = "Where the job runs (default: here).")
    @Nullable
    String directory;

    @Option(
            names = {"-O", "--stdout"},
            paramLabel = "FILE",
            description =
                    "Where its output is appended. %jobid%, %jobname%, %arrayid%, %arrayindex% and %host% are expanded, and %6jobid% is padded.")
    @Nullable
    String stdout;

    @Option(
            names = {"-E", "--stderr"},
            paramLabel = "FILE",
            description = "The same for its errors.")
    @Nullable
    String stderr;

    @Option(
            names = "--export",
            split = ",",
            paramLabel = "VAR",
            description =
                    "Pass on these variables, given as NAME or NAME=VALUE, or ALL of them. NONE leaves out the active Python environment too.")
    @Nullable
    List<String> exported;

    @Option(
            names = "--input",
            paramLabel = "NAME=PATH",
            description =
                    "Copy a file or folder to the job's nodes, and put the copy's path in OAR_INPUT_NAME. Repeatable.")
    @Nullable
    List<String> inputs;

    @Option(
            names = "--shards",
            paramLabel = "DIR",
            description =
                    "Submit one job for each shard-* in the folder, largest first, with its copy in OAR_INPUT_SHARD.")
    @Nullable
    String shards;

    @Option(
            names = "--array",
            paramLabel = "N",
            description =
                    "Submit N jobs, with OAR_ARRAY_INDEX from 1 to N, or a job for each of some indices, such as 0-9,20,30-40:5.")
    @Nullable
    String array;

    @Option(
            names = "--array-param-file",
            paramLabel = "FILE",
            description = "Submit one job for each line, whose words are added to the command.")
    @Nullable
    String parameterFile;

    @Option(names = "--array-cap", paramLabel = "N", description = "Run at most N jobs of the array at once.")
    @Nullable
    Long arrayCap;

    @Option(
            names = {"-a", "--anterior", "--after"},
            paramLabel = "ID",
            description = "Start after this job or array has ended, in any way. Repeatable.")
    @Nullable
    List<String> after;

    @Option(
            names = "--after-ok",
            paramLabel = "ID",
            description = "Start after this job or array has ended with status 0, or else never. Repeatable.")
    @Nullable
    List<String> afterOk;

    @Option(
            names = "--after-failure",
            paramLabel = "ID",
            description = "Start after this job or array has ended and has failed, or else never. Repeatable.")
    @Nullable
    List<String> afterFailure;

    @Option(
            names = "--after-start",
            paramLabel = "ID",
            description = "Start after this job or array has started. Repeatable.")
    @Nullable
    List<String> afterStart;

    @Option(names = "--singleton", description = "Start after your earlier jobs of the same name have ended.")
    boolean singleton;

    @Option(names = "--hold", description = "Wait in Hold until oarresume.")
    boolean hold;

    @Option(
            names = "--checkpoint",
            paramLabel = "SECONDS",
            description = "Signal the job this long before its walltime.")
    @Nullable
    Long checkpoint;

    @Option(names = "--signal", paramLabel = "SIGNAL", description = "The checkpoint signal (default: USR2).")
    @Nullable
    String signal;

    @Option(
            names = "--notify",
            paramLabel = "HOW",
            description = "mail:ADDRESS or exec:PROGRAM, optionally after a list such as [END,ERROR].")
    @Nullable
    String notify;

    // OAR's per-job ssh keys. Scripts carry these options, and oarsh needs no key.
    @Option(
            names = {"-k", "--use-job-key"},
            hidden = true)
    boolean useJobKey;

    @Option(
            names = {"-i", "--import-job-key-from-file", "--import-job-key-inline-priv"},
            hidden = true)
    @Nullable
    String importedJobKey;

    @Option(
            names = {"-e", "--export-job-key-to-file"},
            hidden = true)
    @Nullable
    String exportedJobKey;
}
