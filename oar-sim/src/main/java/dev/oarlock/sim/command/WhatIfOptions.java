package dev.oarlock.sim.command;

import dev.oarlock.core.policy.Policies;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.workload.Queue;
import dev.oarlock.sim.experiment.ClusterResizer;
import dev.oarlock.sim.experiment.ReplayInput;
import dev.oarlock.sim.experiment.SiteTrial;
import dev.oarlock.sim.experiment.WhatIf;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that change the cluster, the load or a queue before a replay. */
final class WhatIfOptions {
    @Option(
            names = "--add-gpus",
            paramLabel = "N[:LIKE]",
            description = "What if there were N more GPUs, in nodes like the commonest, or like a node or GPU model.")
    private List<String> addGpus = new ArrayList<>();

    @Option(names = "--add-nodes", paramLabel = "N[:LIKE]", description = "What if there were N more nodes.")
    private List<String> addNodes = new ArrayList<>();

    @Option(
            names = "--remove-nodes",
            paramLabel = "N[:LIKE]|NAME",
            split = ",",
            description = "What if these nodes were gone.")
    private List<String> removeNodes = new ArrayList<>();

    @Option(names = "--load", paramLabel = "FACTOR", description = "What if the jobs arrived so many times as fast.")
    private double load = 1;

    @Option(
            names = "--queue",
            paramLabel = "QUEUE=POLICY",
            description = "What if one queue had this POLICY[:PLACEMENT][@PRIORITY].")
    private List<String> queues = new ArrayList<>();

    @Option(
            names = "--site",
            paramLabel = "FILE",
            description = "What if this site file were applied. Its admission rules are not tried.")
    private @Nullable Path site;

    WhatIf on(ReplayInput input, Policies policies) throws IOException {
        checkLoad(load);
        ClusterResizer cluster = new ClusterResizer(input.setup().nodes(), input.coresPerNode());
        addGpus.forEach(cluster::addGpus);
        addNodes.forEach(cluster::addNodes);
        removeNodes.forEach(cluster::removeNodes);
        List<String> changes = new ArrayList<>(cluster.changes());
        if (load != 1) {
            changes.add("load x" + BigDecimal.valueOf(load).stripTrailingZeros().toPlainString());
        }
        changes.addAll(queues);
        Optional.ofNullable(site).ifPresent(file -> changes.add(String.valueOf(file.getFileName())));
        Set<String> known = Stream.concat(
                        input.setup().queues().stream().map(Queue::name),
                        input.jobs().stream().map(job -> job.job().queue()))
                .collect(Collectors.toSet());
        return new WhatIf(
                changes,
                cluster.nodes(),
                load,
                queues.stream()
                        .map(typed -> WhatIf.QueueChange.parse(typed, known, policies))
                        .toList(),
                site == null
                        ? Optional.empty()
                        : Optional.of(SiteTrial.read(site, input.setup().withNodes(cluster.nodes()), policies)));
    }

    static void checkLoad(double load) {
        if (!(load >= 0.001 && load <= 1000)) {
            throw Refusal.malformed("--load must be from 0.001 to 1000, as in 0.8 or 1.25");
        }
    }
}
