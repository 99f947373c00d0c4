package dev.oarlock.cli.slurm.submit;

import dev.oarlock.cli.slurm.SlurmIds;
import dev.oarlock.core.job.JobState;
import dev.oarlock.core.text.Absence;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.view.JobView;
import dev.oarlock.wire.relay.Invocation;
import dev.oarlock.wire.relay.RelayCommand;
import dev.oarlock.wire.relay.Session;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "srun",
        modelTransformer = SlurmOption.Declare.class,
        description =
                "Run a program as tasks, as Slurm does: within the job that you are in, or else in a new one. The status is the highest of all.",
        footer = {
            "  srun python train.py                  in a script: each task of the job",
            "  srun -N1 -n1 -w node2 nvidia-smi      only one",
            "  srun --gres=gpu:1 --pty bash          from outside: a shell on a node"
        })
public final class Srun extends SubmitCommand {
    private static final Pattern ENDED = Pattern.compile("(\\d{1,18}) (\\d{1,9}) (\\d{1,9}) (\\d{1,3})");

    /** A step of a new job takes all of it, and inside a job the variables of these options describe the job. */
    private static final Set<SlurmOption> OF_THE_JOB = EnumSet.range(SlurmOption.NODES, SlurmOption.JOB_NAME);

    private static final Set<SlurmOption> ONLY_OF_A_JOB = EnumSet.of(
            SlurmOption.CONSTRAINT,
            SlurmOption.LICENSES,
            SlurmOption.PARTITION,
            SlurmOption.ACCOUNT,
            SlurmOption.DEPENDENCY,
            SlurmOption.BEGIN,
            SlurmOption.DEADLINE,
            SlurmOption.HOLD,
            SlurmOption.SIGNAL,
            SlurmOption.MAIL_TYPE,
            SlurmOption.MAIL_USER);

    @Parameters(paramLabel = "PROGRAM [ARGUMENT]...", hideParamSyntax = true, description = "No shell reads these.")
    private @Nullable List<String> words;

    /** With it the words are a job, a leg, a step and its status. */
    @Option(names = "--step-ended", hidden = true)
    private boolean ended;

    @Override
    protected CompletableFuture<Integer> execute(Session session) {
        List<String> program = program(words);
        if (ended) {
            return recordEnd(session, program);
        }
        if (program.isEmpty()) {
            throw Refusal.malformed("give a program to run, as in: srun hostname");
        }
        if (program.contains(":")) {
            throw Refusal.impossible(NO_COMPONENTS);
        }
        Invocation caller = session.invocation();
        SlurmOptions typed = typed();
        String within = Stream.of(
                        typed.text(SlurmOption.JOBID),
                        caller.environment().get("SLURM_JOB_ID"),
                        caller.environment().get("OAR_JOB_ID"))
                .filter(id -> id != null && !id.isEmpty())
                .findFirst()
                .orElse(null);
        SlurmOptions inherited = SlurmOptions.inEnvironment(caller, "SLURM_");
        if (within == null) {
            SlurmOptions options = typed.over(inherited).checked();

            return allocate(
                    session,
                    options,
                    program,
                    baseName(program.get(0)),
                    job -> StepPlanner.begin(session, service(), job, options.without(OF_THE_JOB), program));
        }
        SlurmOptions options = typed.over(inherited.without(OF_THE_JOB)).checked();
        ONLY_OF_A_JOB.stream()
                .filter(typed::has)
                .forEach(option -> session.notice(
                        option.longName() + " counts only for a new job, and this is a step of job " + within));
        session.releaseOptions();
        return onceLaunched(session, within, typed.has(SlurmOption.JOBID))
                .thenComposeAsync(
                        job -> session.handOver(StepPlanner.begin(
                                        session, service(), job, options.over(changedByTheScript(caller, job)), program)
                                .build()
                                .handOver()),
                        session.workers());
    }

    /** A script may set the job's variables anew, to give its steps other defaults. */
    private static SlurmOptions changedByTheScript(Invocation caller, JobView job) {
        Map<SlurmOption, String> changed = new HashMap<>();
        if (job.hasStarted()
                && Long.toString(job.id()).equals(caller.environment().get("SLURM_JOB_ID"))) {
            Map<String, String> own = job.slurmVariables();
            Map.of(
                            SlurmOption.NTASKS,
                            "SLURM_NTASKS",
                            SlurmOption.NODES,
                            "SLURM_NNODES",
                            SlurmOption.TASKS_PER_NODE,
                            "SLURM_NTASKS_PER_NODE",
                            SlurmOption.CPUS_PER_TASK,
                            "SRUN_CPUS_PER_TASK")
                    .forEach((option, name) -> Optional.ofNullable(
                                    Absence.unlessEmpty(caller.environment().get(name)))
                            .filter(value -> !value.equals(own.get(name)))
                            .ifPresent(value -> changed.put(option, value)));
        }
        return new SlurmOptions(changed);
    }

    /** A job's own script can be quicker than the news that it has started, so only a caller from outside waits for that. */
    private CompletableFuture<JobView> onceLaunched(Session session, String id, boolean fromOutside) {
        JobView job = id.matches("\\d{1,18}")
                ? service().jobs().require(Long.parseLong(id))
                : SlurmIds.require(service().jobs(), List.of(id)).get(0);
        if (job.state() == JobState.TO_LAUNCH || (job.state() == JobState.LAUNCHING && fromOutside)) {
            CompletableFuture<JobView> running = service()
                    .waiters()
                    .until(job.id(), state -> state != JobState.TO_LAUNCH && state != JobState.LAUNCHING);
            session.onClose(() -> running.cancel(false));
            return running;
        }
        return CompletableFuture.completedFuture(job);
    }

    private CompletableFuture<Integer> recordEnd(Session session, List<String> numbers) {
        Matcher step = ENDED.matcher(String.join(" ", numbers));
        if (!step.matches()) {
            throw Refusal.malformed("--step-ended is for srun's own use");
        }
        service()
                .steps()
                .end(
                        caller(session),
                        service().jobs().require(Long.parseLong(step.group(1))),
                        Integer.parseInt(step.group(2)),
                        Integer.parseInt(step.group(3)),
                        Integer.parseInt(step.group(4)));
        return RelayCommand.exit(0);
    }
}
