package dev.oarlock.wire.shell;

import dev.oarlock.core.agent.JobVariables;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.wire.link.Background;
import dev.oarlock.wire.link.JobLocation;
import dev.oarlock.wire.relay.RelayCommand;
import dev.oarlock.wire.relay.Session;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The {@code oarrun} command, which starts a program on each host, GPU or core of a job. */
@Command(
        name = "oarrun",
        modelTransformer = Oarsh.HostEndsOptions.class,
        description =
                "Inside a job: start a program on each of its hosts, with RANK, LOCAL_RANK and WORLD_SIZE. The first to fail stops the rest, and gives the status.",
        footer = {
            "  oarrun torchrun train.py             torchrun needs no flags",
            "  oarrun --per-gpu python train.py     a process for each GPU",
            "  oarrun -l nvidia-smi -L              each line after its rank"
        })
public final class Oarrun implements RelayCommand {
    private final JobShells shells;

    @Option(
            names = "--per-gpu",
            description =
                    "One process for each GPU. It sees all the job's GPUs of its host, and LOCAL_RANK says which is its own.")
    private boolean perGpu;

    @Option(names = "--own-gpu", description = "With --per-gpu: each process sees only its own GPU.")
    private boolean ownGpu;

    @Option(names = "--plan", hidden = true)
    private @Nullable String handed;

    @Option(names = "--per-core", description = "One process for each core.")
    private boolean perCore;

    @Option(
            names = {"-l", "--label"},
            description = "Put the rank before each line of output.")
    private boolean label;

    @Option(
            names = {"-n", "--no-input"},
            description = "Leave standard input unread. Otherwise rank 0 gets it.")
    private boolean noInput;

    @Parameters(paramLabel = "PROGRAM [ARGUMENT]...", hideParamSyntax = true, description = "No shell reads these.")
    private List<String> words = List.of();

    public Oarrun(JobShells shells) {
        this.shells = shells;
    }

    @Override
    public CompletableFuture<Integer> run(Session session) {
        if (handed != null) {
            TaskPlan plan = TaskPlan.read(handed);
            session.speakAs(plan.command());
            return run(session, plan.job(), job -> plan);
        }
        if (words.isEmpty() || (perGpu && perCore) || (ownGpu && !perGpu)) {
            throw Refusal.malformed(
                    words.isEmpty()
                            ? "give a program to run, as in: oarrun hostname"
                            : "give --per-core, or --per-gpu and perhaps --own-gpu");
        }
        long id = Oarsh.ownJob(session);
        Spread spread = new Spread(perGpu, perCore, ownGpu, !noInput);
        TaskPlanBuilder plan = TaskPlan.of(session.invocation(), id, words).labelled(label);
        return run(
                session,
                id,
                job -> plan.ranks(ranks(job, spread, session.invocation().environment()))
                        .build());
    }

    private CompletableFuture<Integer> run(Session session, long id, Function<JobLocation, TaskPlan> plan) {
        PlanRunner runner = new PlanRunner(session, shells);
        return CompletableFuture.supplyAsync(
                () -> {
                    JobLocation job = shells.find(session.user(), id);
                    return runner.run(job, plan.apply(job));
                },
                Background::run);
    }

    private record Spread(boolean perGpu, boolean perCore, boolean ownGpu, boolean input) {
        int countOn(JobLocation.Share share) {
            return perGpu ? share.gpus() : perCore ? share.cores() : 1;
        }
    }

    private static List<TaskPlan.Rank> ranks(JobLocation job, Spread spread, Map<String, String> environment) {
        List<Integer> places = IntStream.range(0, job.hosts().size())
                .filter(place -> spread.countOn(job.shareOf(place)) > 0)
                .boxed()
                .toList();
        int total = places.stream().map(job::shareOf).mapToInt(spread::countOn).sum();
        if (total == 0) {
            throw Refusal.wrongState(
                    "job " + job.job() + " has nothing of that kind; leave the option out, or ask for GPUs with -l");
        }
        List<TaskPlan.Rank> ranks = new ArrayList<>();
        for (int place : places) {
            int here = spread.countOn(job.shareOf(place));
            for (int local = 0; local < here; local++) {
                Map<String, Object> variables = new HashMap<>(Map.of(
                        "RANK", ranks.size(), "LOCAL_RANK", local, "WORLD_SIZE", total, "LOCAL_WORLD_SIZE", here));
                if (!spread.perGpu() && !spread.perCore()) {
                    variables.putAll(forTorchrun(job, place, environment));
                }
                ranks.add(new TaskPlan.Rank(
                        job.hosts().get(place),
                        variables.entrySet().stream()
                                .collect(Collectors.toMap(
                                        Map.Entry::getKey,
                                        entry -> entry.getValue().toString())),
                        spread.input() && ranks.isEmpty(),
                        spread.ownGpu() ? List.of(local) : null,
                        null,
                        null));
            }
        }
        return ranks;
    }

    /** torchrun takes the default of each of its flags from a variable. */
    private static Map<String, Object> forTorchrun(JobLocation job, int place, Map<String, String> environment) {
        Map<String, Object> defaults = new HashMap<>(Map.of(
                "PET_NNODES",
                job.hosts().size(),
                "PET_NODE_RANK",
                place,
                "PET_NPROC_PER_NODE",
                Math.max(1, job.shareOf(place).gpus())));
        for (String name : List.of("MASTER_ADDR", "MASTER_PORT")) {
            if (environment.containsKey(name)) {
                defaults.put("PET_" + name, environment.get(name));
            }
        }
        // Every job has its own port there already, which must not hide a MASTER_PORT that the caller chose.
        defaults.keySet()
                .removeIf(name -> environment.containsKey(name)
                        && !(name.equals("PET_MASTER_PORT")
                                && JobVariables.portOf(job.job()).equals(environment.get(name))));
        return defaults;
    }
}
