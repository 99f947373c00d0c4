package dev.oarlock.cli.slurm.submit;

import dev.oarlock.core.text.Absence;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.IModelTransformer;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** The options of sbatch, srun and salloc. They are a table, since each can also come from a variable or an #SBATCH line. */
enum SlurmOption {
    NODES(Takers.ALL, "-N --nodes=N[-MOST]", null, "How many nodes."),
    NTASKS(Takers.ALL, "-n --ntasks=N", null, "How many tasks."),
    TASKS_PER_NODE(Takers.ALL, "--ntasks-per-node --tasks-per-node=N", null, "How many on each node."),
    TASKS_PER_GPU(Takers.ALL, "--ntasks-per-gpu=N", null, "How many for each GPU."),
    CPUS_PER_TASK(Takers.ALL, "-c --cpus-per-task=N", null, "The cores of each task."),
    CPUS_PER_GPU(
            Takers.ALL, "--cpus-per-gpu=N", "CPUS_PER_GPU", "The cores for each GPU (default: its share of the node)."),
    GRES(Takers.ALL, "--gres=gpu[:TYPE]:N", "GRES", "GPUs on each node."),
    GPUS_PER_NODE(Takers.ALL, "--gpus-per-node=[TYPE:]N", "GPUS_PER_NODE", "The same."),
    GPUS(Takers.ALL, "-G --gpus=[TYPE:]N", "GPUS", "GPUs in all."),
    GPUS_PER_TASK(
            Takers.ALL, "--gpus-per-task=[TYPE:]N", "GPUS_PER_TASK", "GPUs for each task, which sees only those."),
    GPU_BIND(Takers.ALL, "--gpu-bind=none", "GPU_BIND", "Let each task see the GPUs of the others too."),
    MEM(Takers.ALL, "--mem=SIZE", "MEM_PER_NODE", "Memory on each node, in MB if bare. 0 takes whole nodes."),
    MEM_PER_CPU(Takers.ALL, "--mem-per-cpu=SIZE", "MEM_PER_CPU", "Or for each core."),
    MEM_PER_GPU(Takers.ALL, "--mem-per-gpu=SIZE", "MEM_PER_GPU", "Or for each GPU."),
    EXCLUSIVE(Takers.ALL, "--exclusive[=]", "EXCLUSIVE", "Take whole nodes."),
    NODELIST(Takers.ALL, "-w --nodelist=HOSTS", null, "Use these nodes."),
    EXCLUDE(Takers.ALL, "-x --exclude=HOSTS", null, "Use none of these."),
    CONSTRAINT(
            Takers.ALL, "-C --constraint=FEATURES", "CONSTRAINT", "Only nodes with these features, joined by & or |."),
    LICENSES(Takers.ALL, "-L --licenses=NAME[:N],...", null, "Licence tokens."),
    TIME(
            Takers.ALL,
            "-t --time=LIMIT",
            "TIMELIMIT",
            "Minutes, or [DAYS-]HH:MM:SS (default: the longest that is allowed)."),
    PARTITION(Takers.ALL, "-p --partition=QUEUE", "PARTITION", "The queue."),
    ACCOUNT(Takers.ALL, "-A --account=PROJECT", "ACCOUNT", "The project that the job counts towards."),
    JOB_NAME(Takers.ALL, "-J --job-name=NAME", "JOB_NAME", "A name."),
    COMMENT(Takers.ALL, "--comment=TEXT", null, "A remark, which everyone can read."),
    CHDIR(Takers.ALL, "-D --chdir=DIR", null, "Where it runs (default: here)."),
    OUTPUT(
            Takers.SBATCH_AND_SRUN,
            "-o --output=FILE",
            "OUTPUT",
            "Where its output goes. %j, %x, %A, %a, %u, %N, %n, %t and %s are expanded."),
    ERROR(Takers.SBATCH_AND_SRUN, "-e --error=FILE", "ERROR", "Where its errors go, if elsewhere."),
    OPEN_MODE(
            Takers.SBATCH_AND_SRUN,
            "--open-mode=append|truncate",
            "OPEN_MODE",
            "What becomes of files that exist (default: truncate)."),
    EXPORT(
            Takers.SBATCH_AND_SRUN,
            "--export=VARIABLES",
            "EXPORT",
            "ALL (the default), NONE, or a list of NAME and NAME=VALUE, perhaps after ALL."),
    DEPENDENCY(
            Takers.ALL,
            "-d --dependency=CONDITIONS",
            null,
            "afterok, afterany, afternotok or after, each with :ID..., or singleton."),
    BEGIN(Takers.ALL, "-b --begin=DATE", null, "Start no earlier, as in 18:00 or now+2hours."),
    DEADLINE(Takers.ALL, "--deadline=DATE", null, "Give the job up if it cannot end by then."),
    HOLD(Takers.ALL, "-H --hold", null, "Wait until scontrol release."),
    SIGNAL(
            Takers.ALL,
            "--signal=[B:]SIGNAL[@SECONDS]",
            "SIGNAL",
            "Warn the steps, or with B: the script, before the time limit."),
    MAIL_TYPE(Takers.ALL, "--mail-type=OCCASIONS", null, "BEGIN, END, FAIL, REQUEUE, TIME_LIMIT, ALL or NONE."),
    MAIL_USER(Takers.ALL, "--mail-user=ADDRESS", null, "Where the mail goes."),
    ARRAY(
            Takers.SBATCH,
            "-a --array=INDICES[%N]",
            "ARRAY_INX",
            "A job for each index, such as 0-9,15, of which N run at once."),
    REQUEUE(Takers.SBATCH, "--requeue", "REQUEUE", "Start over after a node failure or a preemption (the default)."),
    NO_REQUEUE(Takers.SBATCH, "--no-requeue", "NO_REQUEUE", "Never start over."),
    WRAP(Takers.SBATCH, "--wrap=LINE", null, "Run this line of sh, and no script."),
    PARSABLE(Takers.SBATCH, "--parsable", null, "Print only the id."),
    WAIT(Takers.SBATCH, "-W --wait", "WAIT", "Return when the job has ended, with its status."),
    TEST_ONLY(Takers.SBATCH, "--test-only", null, "Say where and when the job would run, and submit nothing."),
    JOBID(Takers.SRUN, "--jobid=ID", null, "Run within this job of yours."),
    LABEL(Takers.SRUN, "-l --label", "LABELIO", "Put the rank before each line of output."),
    INPUT(Takers.SRUN, "-i --input=all|none|RANK", null, "Which tasks get the input (default: all)."),
    PTY(Takers.SRUN, "--pty", null, "Run only the first task, at this terminal."),
    KILL_ON_BAD_EXIT(Takers.SRUN, "-K --kill-on-bad-exit[=]", "KILL_BAD_EXIT", "Stop all tasks when one fails."),
    STRAGGLERS(Takers.SRUN, "-W --wait=SECONDS", null, "Kill the other tasks this long after the first has ended."),
    QUIET(Takers.ALL, "-Q --quiet", null, "Leave out the lines that say how the job is getting on."),

    // Taken only with the value that says what happens here anyway.
    CLUSTERS(Takers.ALL, "-M --clusters --cluster=X", "CLUSTERS", null),
    QOS(Takers.ALL, "-q --qos=X", "QOS", null),
    RESERVATION(Takers.ALL, "--reservation=X", "RESERVATION", null),
    DISTRIBUTION(Takers.ALL, "-m --distribution=X", null, null),
    MPI(Takers.SRUN, "--mpi=X", "MPI_TYPE", null),
    KILL_ON_INVALID_DEP(Takers.SBATCH, "--kill-on-invalid-dep=X", null, null),
    THREADS_PER_CORE(Takers.ALL, "--threads-per-core=X", null, null),
    TASKS_PER_CORE(Takers.ALL, "--ntasks-per-core=X", null, null),
    OVERCOMMIT(Takers.ALL, "-O --overcommit", "OVERCOMMIT", null),

    // Harmless: they ask for what makes no difference here.
    WCKEY(Takers.ALL, "--wckey=X", null, null),
    HINT(Takers.ALL, "--hint=X", null, null),
    WAIT_ALL_NODES(Takers.SBATCH_AND_SALLOC, "--wait-all-nodes=X", null, null),
    GET_USER_ENV(Takers.SBATCH_AND_SALLOC, "--get-user-env[=]", null, null),
    CPU_BIND(Takers.SRUN, "--cpu-bind --cpu_bind=X", null, null),
    ACCEL_BIND(Takers.SRUN, "--accel-bind=X", null, null),
    UNBUFFERED(Takers.SRUN, "-u --unbuffered", null, null),
    OVERLAP(Takers.SRUN, "--overlap", null, null),
    EXACT(Takers.SRUN, "--exact", null, null),
    EXTERNAL_LAUNCHER(Takers.SRUN, "--external-launcher", null, null);

    private enum Takers {
        ALL("sbatch srun salloc"),
        SBATCH_AND_SRUN("sbatch srun"),
        SBATCH_AND_SALLOC("sbatch salloc"),
        SBATCH("sbatch"),
        SRUN("srun");

        private final String commands;

        Takers(String commands) {
            this.commands = commands;
        }
    }

    /** What an option whose value may be left out then has. */
    static final String GIVEN = "1";

    private final Takers takers;
    private final String usage;
    private final @Nullable String variable;
    private final @Nullable String description;

    /**
     * @param usage its names, and then "=LABEL" if it takes a value, or "[=]" if it may
     * @param variable what follows SBATCH_ or the like in the name of the one that sets it
     * @param description null to hide it
     */
    SlurmOption(Takers takers, String usage, @Nullable String variable, @Nullable String description) {
        this.takers = takers;
        this.usage = usage;
        this.variable = variable;
        this.description = description;
    }

    /** Gives a command its options. Whatever follows the first other word is its program's. */
    static final class Declare implements IModelTransformer {
        @Override
        public CommandSpec transform(CommandSpec command) {
            command.parser().stopAtPositional(true);
            of(command.name()).forEach(option -> command.addOption(option.spec()));
            return command;
        }
    }

    static Stream<SlurmOption> of(String command) {
        return Stream.of(values()).filter(option -> option.takers.commands.contains(command));
    }

    private OptionSpec spec() {
        OptionSpec.Builder option = OptionSpec.builder(names())
                .userObject(this)
                .hidden(description == null)
                .description(Absence.orEmpty(description));
        if (usage.endsWith("[=]")) {
            // As with getopt, such a value is never the next word.
            return option.type(String.class)
                    .arity("0..1")
                    .paramLabel("...")
                    .preprocessor((words, command, self, info) -> {
                        if (" ".equals(info.get("separator"))) {
                            words.push(GIVEN);
                        }
                        return false;
                    })
                    .build();
        }
        return usage.contains("=")
                ? option.type(String.class).paramLabel(usage.split("=", 2)[1]).build()
                : option.type(boolean.class).build();
    }

    private String[] names() {
        return usage.split("\\[?=", 2)[0].split(" ", -1);
    }

    /** For messages. */
    String longName() {
        return Stream.of(names())
                .filter(name -> name.startsWith("--"))
                .findFirst()
                .orElseThrow();
    }

    Optional<String> variable() {
        return Optional.ofNullable(variable);
    }

    /** For one of Slurm's options that is missing here, what to do instead. */
    static Optional<String> insteadOf(String option) {
        String advice = switch (option) {
            case "--nice", "--priority" -> "the order follows fair share, and -p besteffort lets others go first";
            case "--oversubscribe", "-s" ->
                "jobs do not share cores, so ask for fewer; oarsub -l gpu=0.25 shares a GPU";
            case "--input", "-i" -> "redirect the input within the script";
            case "--time-min" -> "give one limit, with --time";
            case "--immediate", "-I" -> "sbatch --test-only says whether a job would start now";
            case "--mincpus",
                    "--sockets-per-node",
                    "--cores-per-socket",
                    "--ntasks-per-socket",
                    "-B",
                    "--extra-node-info" -> "ask with --ntasks-per-node and --cpus-per-task";
            case "--gpus-per-socket", "--gres-flags", "--tres-per-task" ->
                "ask with --gpus-per-node or --gpus-per-task; cores come from near the GPUs";
            case "--tmp" -> "each job has a folder of its own in $TMPDIR, of no promised size";
            case "--nodefile", "-F", "--relative", "-r" -> "name the nodes with --nodelist";
            case "--switches", "--contiguous", "--network", "--prefer" -> "choose nodes with --constraint";
            case "--export-file" -> "export the variables in your shell";
            case "--no-shell" -> "hold the nodes with sbatch --wrap 'sleep infinity', and enter them with srun --jobid";
            case "--x11" -> "reach the job with ssh -X through oarconnect --ssh";
            case "--multi-prog",
                    "--het-group",
                    "--task-prolog",
                    "--task-epilog",
                    "--prolog",
                    "--epilog",
                    "--propagate",
                    "--bcast" -> "do that in a script, which each task runs and which can read $SLURM_PROCID";
            case "--verbose",
                    "-v",
                    "--no-kill",
                    "-k",
                    "--spread-job",
                    "--use-min-nodes",
                    "--mem-bind",
                    "--cpu-freq",
                    "--gpu-freq",
                    "--profile",
                    "--core-spec",
                    "--reboot",
                    "--uid",
                    "--gid" -> "there is nothing like it here, so leave it out";
            default ->
                option.startsWith("--container") || option.startsWith("--no-container")
                        ? "there is no container plugin, so put \"apptainer exec --nv IMAGE\" or the like before the program"
                        : null;
        };
        return Optional.ofNullable(advice);
    }
}
