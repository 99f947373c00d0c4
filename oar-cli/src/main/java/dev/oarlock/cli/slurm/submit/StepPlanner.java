package dev.oarlock.cli.slurm.submit;

import dev.oarlock.cli.submit.CallerFiles;
import dev.oarlock.cli.submit.Exports;
import dev.oarlock.core.agent.SlurmJob;
import dev.oarlock.core.slurm.HostList;
import dev.oarlock.core.slurm.SlurmVariables;
import dev.oarlock.core.text.Absence;
import dev.oarlock.server.results.JobStep;
import dev.oarlock.server.service.JobSteps;
import dev.oarlock.server.service.SchedulerService;
import dev.oarlock.server.view.JobView;
import dev.oarlock.wire.relay.Invocation;
import dev.oarlock.wire.relay.Session;
import dev.oarlock.wire.shell.TaskPlan;
import dev.oarlock.wire.shell.TaskPlanBuilder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Records a new step of a job, and puts it into a plan for {@code oarrun}. */
record StepPlanner(Session session, JobView job, SlurmOptions options, JobStep step, StepShape shape) {
    static TaskPlanBuilder begin(
            Session session, SchedulerService service, JobView job, SlurmOptions options, List<String> program) {
        Invocation caller = session.invocation();
        ExportChoice export = ExportChoice.parse(
                options.has(SlurmOption.EXPORT)
                        ? options.text(SlurmOption.EXPORT)
                        : caller.environment().get("SLURM_EXPORT_ENV"));
        // Whatever can be refused is read before the step is recorded.
        Map<String, String> named =
                new ExportChoice(false, export.named()).select(caller.environment(), session::notice);
        TaskPlanBuilder plan = TaskPlan.of(caller, job.id(), program)
                .directory(new CallerFiles(session).absolute(Absence.orEmpty(options.text(SlurmOption.CHDIR))))
                .mode(options.has(SlurmOption.PTY) ? TaskPlan.Mode.TERMINAL : TaskPlan.Mode.PIPES)
                .labelled(options.has(SlurmOption.LABEL))
                .supervision(supervision(options));
        SlurmJob asked = Objects.requireNonNullElse(job.slurm(), SlurmJob.PLAIN);
        JobSteps.Begun<StepShape> begun = service.steps()
                .begin(
                        service.caller(session.user(), caller.zone()),
                        job,
                        Objects.requireNonNullElse(
                                options.text(SlurmOption.JOB_NAME), SubmitCommand.baseName(program.get(0))),
                        running -> StepShape.of(options, asked, job.hosts(), running));
        JobStep step = begun.step();
        StepPlanner planner = new StepPlanner(session, job, options, step, begun.placement());
        Map<String, String> variables = planner.variables();
        variables.putAll(named);
        return plan.variables(variables)
                .unset(planner.unset(export, named.keySet()))
                .ranks(planner.ranks())
                .appends(options.has(SlurmOption.OPEN_MODE) ? options.appends() : asked.appends())
                .report(Stream.of("srun", "--step-ended", job.id(), step.leg(), step.step())
                        .map(Object::toString)
                        .toList());
    }

    private static TaskPlan.Supervision supervision(SlurmOptions options) {
        Integer patience =
                Absence.unlessZero(options.read(SlurmOption.STRAGGLERS, typed -> SlurmOptions.number(typed, 0)));
        OptionalLong limit = options.timeLimit();
        return new TaskPlan.Supervision(
                SlurmOption.GIVEN.equals(options.text(SlurmOption.KILL_ON_BAD_EXIT)),
                true,
                patience == null ? null : patience.longValue(),
                limit.isPresent() ? limit.getAsLong() : null);
    }

    /** A caller inside the job has the job's own already, and may have changed some on purpose. */
    private Map<String, String> variables() {
        boolean inside = Long.toString(job.id())
                .equals(session.invocation().environment().get("SLURM_JOB_ID"));
        Map<String, String> variables = new HashMap<>(inside ? Map.of() : job.slurmVariables());
        variables.putAll(new SlurmVariables()
                .set(step.step(), "STEP_ID", "STEPID")
                .set(HostList.fold(shape.hosts()), "STEP_NODELIST")
                .set(shape.nodes().size(), "STEP_NUM_NODES", "NNODES")
                .set(shape.tasks(), "STEP_NUM_TASKS", "NTASKS", "NPROCS")
                .set(
                        SlurmVariables.counts(shape.nodes().stream()
                                .map(StepShape.OnNode::tasks)
                                .toList()),
                        "STEP_TASKS_PER_NODE",
                        "TASKS_PER_NODE")
                .set(options.count(SlurmOption.TASKS_PER_NODE), "NTASKS_PER_NODE")
                .set(options.count(SlurmOption.CPUS_PER_TASK), "CPUS_PER_TASK")
                .set(options.text(SlurmOption.JOB_NAME), "JOB_NAME")
                .toMap());
        return variables;
    }

    /** PATH stays, so that the program is found.  */
    private List<String> unset(ExportChoice export, Set<String> named) {
        Stream<String> withheld = export.all()
                ? Stream.empty()
                : Exports.inheritable(session.invocation().environment()).keySet().stream()
                        .filter(name -> !name.equals("PATH") && !named.contains(name));
        return Stream.concat(Stream.of("SLURM_GPUS_ON_NODE", "SLURM_STEP_GPUS"), withheld)
                .toList();
    }

    private List<TaskPlan.Rank> ranks() {
        String input = Objects.requireNonNullElse(options.text(SlurmOption.INPUT), "all");
        List<TaskPlan.Rank> ranks = new ArrayList<>();
        for (int place = 0; place < shape.nodes().size(); place++) {
            StepShape.OnNode node = shape.nodes().get(place);
            String neighbours = IntStream.range(ranks.size(), ranks.size() + node.tasks())
                    .mapToObj(Integer::toString)
                    .collect(Collectors.joining(","));
            for (int local = 0; local < node.tasks(); local++) {
                int rank = ranks.size();
                String stdout = file(SlurmOption.OUTPUT, place, rank);
                ranks.add(new TaskPlan.Rank(
                        node.host().name(),
                        SlurmVariables.ofNode(node.host(), place, node.gpus(), "STEP_GPUS")
                                .set(rank, "PROCID")
                                .set(local, "LOCALID")
                                .set(neighbours, "GTIDS")
                                .toMap(),
                        input.equalsIgnoreCase("all") || input.equals(Integer.toString(rank)),
                        node.gpusOf(local),
                        stdout,
                        options.has(SlurmOption.ERROR) ? file(SlurmOption.ERROR, place, rank) : stdout));
            }
        }
        return ranks;
    }

    private @Nullable String file(SlurmOption option, int place, int rank) {
        String pattern = Absence.unlessEmpty(options.text(option));
        if (pattern == null || pattern.equals("all")) {
            return null;
        }
        String name = FilePattern.ofTask(
                pattern, job, step.step(), shape.nodes().get(place).host().name(), place, rank);
        String directory = options.text(SlurmOption.CHDIR);
        return name.startsWith("/") || directory == null ? name : directory + "/" + name;
    }
}
