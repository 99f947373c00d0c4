package dev.oarlock.cli.slurm.submit;

import dev.oarlock.cli.output.ShellWord;
import dev.oarlock.cli.slurm.SlurmCommand;
import dev.oarlock.cli.slurm.SlurmDependencies;
import dev.oarlock.cli.slurm.SlurmTimes;
import dev.oarlock.cli.submit.CallerFiles;
import dev.oarlock.core.agent.KeptScript;
import dev.oarlock.core.agent.SlurmJob;
import dev.oarlock.core.job.Signal;
import dev.oarlock.core.job.SignalTarget;
import dev.oarlock.core.slurm.SlurmVariables;
import dev.oarlock.core.text.Absence;
import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.request.ArrayIndices;
import dev.oarlock.server.request.JobArray;
import dev.oarlock.server.request.JobProgram;
import dev.oarlock.server.request.JobProgramBuilder;
import dev.oarlock.server.request.JobRequest;
import dev.oarlock.server.request.JobRequestBuilder;
import dev.oarlock.server.service.SchedulerService;
import dev.oarlock.wire.relay.Invocation;
import dev.oarlock.wire.relay.Session;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns the options of sbatch, srun or salloc into a request. The server checks it, as it does one from oarsub. */
record SlurmRequest(Session session, SchedulerService service, SlurmOptions options) {
    private static final JobArray.OptionNames ARRAY_OPTIONS = new JobArray.OptionNames("--array", "", "its %N");
    private static final Pattern SIGNAL = Pattern.compile("(?i)(B:)?(\\w+)(?:@(\\d{1,9}))?");
    private static final long USUAL_WARNING = 60;

    /** A job that runs a line, or a script that the line starts with. */
    JobRequest batch(String line, @Nullable KeptScript script, String usualName) {
        String name = Objects.requireNonNullElse(Absence.unlessEmpty(options.text(SlurmOption.JOB_NAME)), usualName);
        JobArray array =
                Objects.requireNonNullElse(options.read(SlurmOption.ARRAY, SlurmRequest::array), JobArray.NONE);
        ArrayIndices indices = array.indices();
        ExportChoice export = ExportChoice.parse(options.text(SlurmOption.EXPORT));
        SlurmResources resources = new SlurmResources(options, service.cluster());
        SlurmVariables variables = resources.variables().set(export.forSteps(), "EXPORT_ENV");
        if (indices != null) {
            variables
                    .set(indices.count(), "ARRAY_TASK_COUNT")
                    .set(indices.at(0), "ARRAY_TASK_MIN")
                    .set(indices.ranges().get(indices.ranges().size() - 1).last(), "ARRAY_TASK_MAX")
                    .set(indices.ranges().size() == 1 ? indices.ranges().get(0).step() : 1, "ARRAY_TASK_STEP");
        }
        String output = Objects.requireNonNullElse(
                Absence.unlessEmpty(options.text(SlurmOption.OUTPUT)),
                indices == null ? "slurm-%j.out" : "slurm-%A_%a.out");
        UnaryOperator<String> file = typed -> FilePattern.ofScript(typed, session.user(), name, indices != null);
        JobProgramBuilder program = program(line)
                .stdout(file.apply(output))
                .stderr(file.apply(
                        Objects.requireNonNullElse(Absence.unlessEmpty(options.text(SlurmOption.ERROR)), output)))
                .slurm(slurm(resources, variables).withLogin(!export.all()));
        return request(program, resources, name, options.has(SlurmOption.NO_REQUEUE) ? List.of() : List.of("requeue"))
                .array(array)
                .script(script)
                .variables(export.select(session.invocation().environment(), SlurmCommand.notices(session)))
                .build();
    }

    /** A job that lasts for as long as the command that asks for it. */
    JobRequest interactive(List<String> words, String usualName) {
        SlurmResources resources = new SlurmResources(options, service.cluster());
        JobProgramBuilder program =
                program(ShellWord.line(words)).interactive(true).slurm(slurm(resources, resources.variables()));
        return request(
                        program,
                        resources,
                        Objects.requireNonNullElse(Absence.unlessEmpty(options.text(SlurmOption.JOB_NAME)), usualName),
                        List.of())
                .build();
    }

    private SlurmJob slurm(SlurmResources resources, SlurmVariables variables) {
        variables.set(new CallerFiles(session).absolute("."), "SUBMIT_DIR");
        return new SlurmJob(
                resources.layout(), variables.toMap(), options.text(SlurmOption.COMMENT), options.appends(), false);
    }

    private JobProgramBuilder program(String line) {
        JobProgramBuilder program = JobProgram.of(
                        line, new CallerFiles(session).absolute(Absence.orEmpty(options.text(SlurmOption.CHDIR))))
                .umask(session.invocation().umask())
                .notification(MailOptions.notification(options, session.user()));
        return Objects.requireNonNullElse(options.read(SlurmOption.SIGNAL, typed -> warned(program, typed)), program);
    }

    private static JobProgramBuilder warned(JobProgramBuilder program, String typed) {
        Matcher parts = SIGNAL.matcher(typed.strip());
        if (!parts.matches()) {
            throw Refusal.malformed("write it as in USR1@120, or B:USR1@120 for the script; not " + Excerpt.of(typed));
        }
        return program.checkpointTarget(parts.group(1) == null ? SignalTarget.TASKS : SignalTarget.SCRIPT)
                .checkpointSignal(Signal.parse(parts.group(2)).number())
                .checkpointSeconds(
                        parts.group(3) == null ? USUAL_WARNING : Math.max(1, Long.parseLong(parts.group(3))));
    }

    private JobRequestBuilder request(
            JobProgramBuilder program, SlurmResources resources, String name, List<String> types) {
        Invocation invocation = session.invocation();
        SlurmDependencies conditions =
                SlurmDependencies.parse(Absence.orEmpty(options.text(SlurmOption.DEPENDENCY)), service.jobs());
        return JobRequest.of(program.build())
                .name(name)
                .project(options.text(SlurmOption.ACCOUNT))
                .queue(options.text(SlurmOption.PARTITION))
                .alternatives(resources.alternatives(session::notice))
                .filter(resources.filter())
                .untimed(options.timeLimit().isEmpty())
                .types(Stream.of(
                                types.stream(),
                                date(SlurmOption.BEGIN, "postpone"),
                                date(SlurmOption.DEADLINE, "deadline"),
                                licences())
                        .flatMap(Function.identity())
                        .toList())
                .singleton(conditions.singleton())
                .dependencies(conditions.parents())
                .held(options.has(SlurmOption.HOLD))
                .commandLine(invocation.name() + " " + ShellWord.line(invocation.arguments()))
                .key(invocation.key());
    }

    /** A bare number is an index here, where oarsub takes it for a count. */
    private static JobArray array(String typed) {
        return JobArray.parse(
                typed.strip()
                        .replaceAll("^\\[|]$", "")
                        .replaceFirst("%0+$", "")
                        .replaceFirst("^(\\d+)(?=%|$)", "$1-$1"),
                List.of(),
                0,
                null,
                ARRAY_OPTIONS);
    }

    private Stream<String> date(SlurmOption option, String type) {
        return Stream.ofNullable(options.read(
                option,
                typed -> type + "="
                        + Instant.ofEpochSecond(SlurmTimes.futureDate(
                                typed, session.invocation().zone(), service.now()))));
    }

    private Stream<String> licences() {
        return Stream.ofNullable(options.text(SlurmOption.LICENSES))
                .flatMap(list -> Stream.of(list.split(",", -1)))
                .map(typed -> {
                    if (!typed.matches("\\w+(:[1-9]\\d{0,8})?")) {
                        throw Refusal.malformed("--licenses takes NAME or NAME:COUNT, and not " + Excerpt.of(typed));
                    }
                    return "token:" + (typed.contains(":") ? typed.replace(':', '=') : typed + "=1");
                });
    }
}
