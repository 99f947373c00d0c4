package dev.oarlock.wire.shell;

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
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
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

    @Parameters(
            arity = "1..*",
            paramLabel = "PROGRAM [ARGUMENT]...",
            hideParamSyntax = true,
            description = "No shell reads these.")
    private List<String> words = List.of();

    public Oarrun(JobShells shells) {
        this.shells = shells;
    }

    @Override
    public CompletableFuture<Integer> run(Session session) {
        if (perGpu && perCore) {
            throw Refusal.malformed("give only one of --per-gpu and --per-core");
        }
        long id = Oarsh.ownJob(session);
        // As typed: the parser completes what looks like an option of ours.
        List<String> arguments = session.invocation().arguments();
        List<String> typed = arguments.subList(arguments.size() - words.size(), arguments.size());
        boolean perHost = !perGpu && !perCore;
        ToIntFunction<JobLocation.Share> count =
                perHost ? share -> 1 : perGpu ? JobLocation.Share::gpus : JobLocation.Share::cores;
        boolean input = !noInput;
        TaskGroup group = new TaskGroup(session, shells, label);
        return CompletableFuture.supplyAsync(
                () -> {
                    JobLocation job = shells.find(session.user(), id);
                    return group.run(
                            job,
                            typed,
                            ranks(
                                    job,
                                    count,
                                    perHost,
                                    input,
                                    session.invocation().environment()));
                },
                Background::run);
    }

    private static List<TaskGroup.Rank> ranks(
            JobLocation job,
            ToIntFunction<JobLocation.Share> count,
            boolean perHost,
            boolean input,
            Map<String, String> environment) {
        List<Integer> places = IntStream.range(0, job.hosts().size())
                .filter(place -> count.applyAsInt(job.shareOf(place)) > 0)
                .boxed()
                .toList();
        int total = places.stream().map(job::shareOf).mapToInt(count).sum();
        if (total == 0) {
            throw Refusal.wrongState(
                    "job " + job.job() + " has nothing of that kind; leave the option out, or ask for GPUs with -l");
        }
        List<TaskGroup.Rank> ranks = new ArrayList<>();
        for (int place : places) {
            int here = count.applyAsInt(job.shareOf(place));
            for (int local = 0; local < here; local++) {
                Map<String, Object> variables = new HashMap<>(Map.of(
                        "RANK", ranks.size(), "LOCAL_RANK", local, "WORLD_SIZE", total, "LOCAL_WORLD_SIZE", here));
                if (perHost) {
                    variables.putAll(forTorchrun(job, place, environment));
                }
                ranks.add(new TaskGroup.Rank(job.hosts().get(place), variables, input && ranks.isEmpty()));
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
        defaults.keySet().removeAll(environment.keySet());
        return defaults;
    }
}
