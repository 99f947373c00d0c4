package dev.oarlock.cli.slurm.submit;

import dev.oarlock.wire.relay.Invocation;
import dev.oarlock.wire.relay.Session;
import dev.oarlock.wire.shell.TaskPlan;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "salloc",
        modelTransformer = SlurmOption.Declare.class,
        description =
                "Get resources, as Slurm does, and run a program here from which srun reaches them. The job ends with it.",
        footer = {"  salloc -N2 --gpus-per-node=4        a shell on this host", "  salloc -n16 mpirun ./solver"})
public final class Salloc extends SubmitCommand {
    @Parameters(paramLabel = "[PROGRAM [ARGUMENT]...]", hideParamSyntax = true, description = "With none, your shell.")
    private @Nullable List<String> words;

    @Override
    protected CompletableFuture<Integer> execute(Session session) {
        Invocation caller = session.invocation();
        SlurmOptions options =
                typed().over(SlurmOptions.inEnvironment(caller, "SALLOC_")).checked();
        List<String> program =
                words == null ? List.of(caller.environment().getOrDefault("SHELL", "/bin/sh")) : program(words);
        return allocate(session, options, program, "interactive", job -> {
            if (!options.has(SlurmOption.QUIET)) {
                session.notice("Granted job allocation " + job.id());
            }
            Map<String, String> variables = new HashMap<>(job.slurmVariables());
            variables.put("OAR_JOB_ID", Long.toString(job.id()));
            List<String> moved =
                    options.has(SlurmOption.CHDIR) ? List.of("/usr/bin/env", "--chdir=" + job.directory()) : List.of();
            return TaskPlan.of(
                            caller,
                            job.id(),
                            Stream.concat(moved.stream(), program.stream()).toList())
                    .mode(TaskPlan.Mode.LOCAL)
                    .variables(variables);
        });
    }
}
