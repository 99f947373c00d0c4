package dev.oarlock.cli.slurm.submit;

import dev.oarlock.cli.slurm.SlurmFeatures;
import dev.oarlock.core.agent.RunSpec;
import dev.oarlock.core.agent.SlurmJob;
import dev.oarlock.core.agent.TaskLayout;
import dev.oarlock.core.request.Memory;
import dev.oarlock.core.text.Absence;
import dev.oarlock.core.text.Excerpt;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.results.JobStep;
import dev.oarlock.server.service.JobSteps;
import dev.oarlock.wire.shell.JobShells;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Where the tasks of a step run, within its job. */
record StepShape(List<OnNode> nodes) implements JobSteps.Placement {
    private static final int MOST_TASKS = 10_000;

    /**
     * The step's part of one node.
     *
     * @param chosenGpus places among the job's GPUs there, or null for all of them
     * @param tasksPerGpu with {@code gpusPerTask}, how they are divided; both are 0 if every task sees them all
     */
    record OnNode(
            RunSpec.HostShare host, int tasks, @Nullable List<Integer> chosenGpus, int gpusPerTask, int tasksPerGpu) {
        List<Integer> gpuPlaces() {
            return chosenGpus != null
                    ? chosenGpus
                    : IntStream.range(0, host.gpus().size()).boxed().toList();
        }

        List<RunSpec.BoundGpu> gpus() {
            return gpuPlaces().stream().map(host.gpus()::get).toList();
        }

        @Nullable
        List<Integer> gpusOf(int task) {
            return gpusPerTask > 0
                    ? gpuPlaces().subList(task * gpusPerTask, (task + 1) * gpusPerTask)
                    : tasksPerGpu > 0 ? List.of(gpuPlaces().get(task / tasksPerGpu)) : chosenGpus;
        }
    }

    /** Steps may overlap, but one that needs only some nodes or GPUs gets those that running steps use least. */
    static StepShape of(SlurmOptions options, SlurmJob job, List<RunSpec.HostShare> all, List<JobStep> running) {
        AskedSize typed = AskedSize.of(options);
        AskedSize size =
                typed.namesGpus() ? typed : typed.withGpusPerTask(job.layout().gpusPerTask());
        List<RunSpec.HostShare> hosts = chooseHosts(options, size, all, running);
        TaskLayout layout = size.layout(false);
        List<Integer> ofJob = job.layout().spreadOver(all);
        List<Integer> counts = layout.countsTasks()
                ? layout.spreadOver(hosts)
                : hosts.stream()
                        .map(host -> Math.max(1, ofJob.get(all.indexOf(host))))
                        .toList();
        if (counts.stream().mapToLong(Integer::longValue).sum() > MOST_TASKS) {
            throw Refusal.pastLimit("the step has more tasks than the limit of " + MOST_TASKS
                    + "; start one on each node, and the rest from that");
        }
        Map<String, Long> used = running.stream()
                .flatMap(step -> step.gpus().stream())
                .collect(Collectors.groupingBy(gpu -> gpu, Collectors.counting()));
        boolean bound = !options.has(SlurmOption.GPU_BIND) && !job.variables().containsKey("SLURM_GPU_BIND");
        int perGpu = size.tasksPerGpu() != null
                ? size.tasksPerGpu()
                : Integer.parseInt(job.variables().getOrDefault("SLURM_NTASKS_PER_GPU", "0"));
        List<Integer> gpusOf = TaskLayout.deal(
                Absence.orZero(size.gpus()),
                hosts.stream().mapToInt(host -> host.gpus().size()).toArray());
        List<OnNode> nodes = new ArrayList<>();
        for (int at = 0; at < hosts.size(); at++) {
            RunSpec.HostShare host = hosts.get(at);
            int tasks = counts.get(at);
            AskedSize here = size.withTasks(tasks).withGpus(gpusOf.get(at));
            requireRoom(here, host);
            List<Integer> chosen = size.namesGpus() ? leastUsed(host, here.gpusOnOneOf(1), used) : null;
            int gpus = chosen == null ? host.gpus().size() : chosen.size();
            nodes.add(new OnNode(
                    host,
                    tasks,
                    chosen,
                    bound ? Absence.orZero(size.gpusPerTask()) : 0,
                    bound && tasks == (long) gpus * perGpu ? perGpu : 0));
        }
        return new StepShape(nodes.stream().filter(node -> node.tasks() > 0).toList());
    }

    private static List<RunSpec.HostShare> chooseHosts(
            SlurmOptions options, AskedSize size, List<RunSpec.HostShare> all, List<JobStep> running) {
        List<String> names = all.stream().map(RunSpec.HostShare::name).toList();
        Set<String> named = options.hosts(SlurmOption.NODELIST).stream()
                .map(typed -> JobShells.node(names, typed, "this job"))
                .collect(Collectors.toSet());
        Set<String> excluded = Set.copyOf(options.hosts(SlurmOption.EXCLUDE));
        List<RunSpec.HostShare> open =
                all.stream().filter(host -> !excluded.contains(host.name())).toList();
        if (Objects.requireNonNullElse(size.fewestNodes(), 1) > open.size()) {
            throw Refusal.impossible("the step asks for more nodes than the " + open.size()
                    + " that it can have of its job; lower --nodes");
        }
        int count = size.mostNodes() != null ? size.mostNodes() : named.isEmpty() ? open.size() : named.size();
        if (size.tasks() != null) {
            count = Math.min(
                    count,
                    size.mostNodes() == null && named.isEmpty()
                            ? AskedSize.roundedUp(size.tasks(), Objects.requireNonNullElse(size.tasksPerNode(), 1))
                            : size.tasks());
        }
        if (size.mostNodes() == null
                && named.isEmpty()
                && !size.layout(false).countsTasks()
                && Absence.orZero(size.gpus()) > 0) {
            count = Math.min(count, Absence.orZero(size.gpus()));
        }
        Map<String, Double> load = new HashMap<>();
        running.forEach(step -> step.hosts()
                .forEach(host ->
                        load.merge(host, (double) step.tasks() / step.hosts().size(), Double::sum)));
        int nodes = Math.min(count, open.size());
        Set<String> chosen = open.stream()
                .sorted(Comparator.comparing((RunSpec.HostShare host) -> !named.contains(host.name()))
                        .thenComparing(host -> host.cores().size() < size.coresOnOneOf(nodes)
                                || host.gpus().size() < size.gpusOnOneOf(nodes))
                        .thenComparing(host -> load.getOrDefault(host.name(), 0.0)
                                / Math.max(1, host.cores().size())))
                .limit(nodes)
                .map(RunSpec.HostShare::name)
                .collect(Collectors.toSet());
        return open.stream().filter(host -> chosen.contains(host.name())).toList();
    }

    private static void requireRoom(AskedSize asked, RunSpec.HostShare host) {
        String model = host.properties().getOrDefault("gpu_model", "none");
        if (asked.gpuType() != null && !SlurmFeatures.isOfType(model, asked.gpuType())) {
            throw Refusal.impossible("the step asks for GPUs of the type " + Excerpt.of(asked.gpuType())
                    + ", and the job's are " + SlurmFeatures.typeOf(model) + "; leave the type out");
        }
        int cores = asked.coresOnOneOf(1);
        int gpus = asked.gpusOnOneOf(1);
        String lack = cores > host.cores().size()
                ? cores + " CPUs, and the job has " + host.cores().size()
                : gpus > host.gpus().size()
                        ? gpus + " GPUs, and the job has " + host.gpus().size()
                        : host.memoryMb() > 0 && asked.memoryMbFor(cores, gpus) > host.memoryMb()
                                ? Memory.text(asked.memoryMbFor(cores, gpus)) + " of memory, and the job has "
                                        + Memory.text(host.memoryMb())
                                : asked.tasksPerNode() != null && asked.tasksOnOneOf(1) > asked.tasksPerNode()
                                        ? "more tasks than --ntasks-per-node"
                                        : null;
        if (lack != null) {
            throw Refusal.impossible(
                    "on " + host.name() + " the step needs " + lack + "; ask for less here, or for more with the job");
        }
    }

    private static List<Integer> leastUsed(RunSpec.HostShare host, int count, Map<String, Long> used) {
        return IntStream.range(0, host.gpus().size())
                .boxed()
                .sorted(Comparator.comparing(
                        place -> used.getOrDefault(nameOf(host, host.gpus().get(place)), 0L)))
                .limit(count)
                .sorted()
                .toList();
    }

    private static String nameOf(RunSpec.HostShare host, RunSpec.BoundGpu gpu) {
        return host.name() + ":" + gpu.index();
    }

    @Override
    public List<String> hosts() {
        return nodes.stream().map(node -> node.host().name()).toList();
    }

    @Override
    public int tasks() {
        return nodes.stream().mapToInt(OnNode::tasks).sum();
    }

    @Override
    public List<String> gpus() {
        return nodes.stream()
                .filter(node -> node.chosenGpus() != null)
                .flatMap(node -> node.gpus().stream().map(gpu -> nameOf(node.host(), gpu)))
                .toList();
    }
}
