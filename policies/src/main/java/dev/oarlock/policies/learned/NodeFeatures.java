package dev.oarlock.policies.learned;

import dev.oarlock.core.cluster.Amounts;
import dev.oarlock.core.policy.Choice;
import dev.oarlock.core.policy.Placement;
import java.util.List;

/**
 * The learned placement: it has a {@link Judge} score the features of each node on which a job fits. A node's load is
 * the mean of the taken parts of its cores and GPUs.
 */
final class NodeFeatures implements Placement {
    /** A start on a large idle cluster costs no more than this many scores. */
    private static final int NODES_COMPARED = 64;

    /** New ones go last, since a model reads as many as it was trained on. */
    private static final List<Feature<NodeFacts>> ALL = List.of(
            new Feature<>("load-before", node -> node.loadBefore),
            new Feature<>("load-after", node -> node.loadAfter),
            new Feature<>("empty", node -> Feature.flag(node.loadBefore == 0)),
            new Feature<>("imbalance", NodeFacts::imbalance),
            new Feature<>("imbalance-times-walltime", node -> node.imbalance() * node.length),
            new Feature<>("size", node -> node.size),
            new Feature<>("size-times-walltime", node -> node.size * node.length),
            new Feature<>("room", node -> node.before.coreEquivalents() / node.largest),
            new Feature<>("cores-taken", node -> 2 * (node.cores(node.before) - node.cores(node.after))),
            new Feature<>("skew-after", NodeFacts::skew),
            new Feature<>("idle-gpus-taken", node -> node.idleGpusTaken),
            new Feature<>("gpus-fragmented", node -> node.after.gpus() - node.before.gpus() + node.idleGpusTaken),
            new Feature<>("gpus-stranded", node -> node.stranded(node.after) - node.stranded(node.before)),
            new Feature<>("outlasts", node -> node.outlasts),
            new Feature<>("outlasts-times-size", node -> node.outlasts * node.size),
            new Feature<>("outlasts-while-wanted", node -> node.wanted ? node.outlasts * node.size : 0),
            new Feature<>("walltime-doubt", node -> node.walltimeDoubt));

    static final List<String> NAMES = ALL.stream().map(Feature::name).toList();

    private final PassSummary situation;
    private final Judge judge;
    private final float[] row = new float[ALL.size()];

    private static final class NodeFacts {
        final Amounts capacity;
        final Amounts before;
        final Amounts after;
        final double loadBefore;
        final double loadAfter;
        final double clusterLoad;
        final double largest;
        final double size;
        final double length;
        final double walltimeDoubt;
        final int idleGpusTaken;

        /** By how much the job keeps the node from being empty for longer. */
        final double outlasts;

        /** A job waits that needs most of a large node. */
        final boolean wanted;

        NodeFacts(Choice choice, PassSummary situation) {
            PassSummary.WorkTotals totals = situation.totals();
            Amounts taken = choice.taken();
            long walltime = choice.job().walltime();
            capacity = choice.capacity();
            before = choice.free();
            after = before.plus(taken.times(-1));
            loadBefore = 1 - PassSummary.share(before, capacity);
            loadAfter = 1 - PassSummary.share(after, capacity);
            clusterLoad = 1 - totals.free();
            largest = situation.largestNode();
            size = capacity.coreEquivalents() / largest;
            length = walltime / totals.longest();
            walltimeDoubt = situation.walltimeDoubt();
            idleGpusTaken = choice.idleGpusBefore() - choice.idleGpusAfter();
            outlasts = Math.max(0, situation.pass().now() + walltime - choice.busyUntil()) / totals.longest();
            wanted = totals.widestBlocked() > largest / 2;
        }

        /** What the job adds to the variance of the loads. */
        double imbalance() {
            return 4 * (loadAfter - loadBefore) * (loadAfter + loadBefore - 2 * clusterLoad);
        }

        double cores(Amounts free) {
            return (double) free.cores() / Math.max(1, capacity.cores());
        }

        double skew() {
            return capacity.gpuThousandths() == 0 ? 0 : 2 * Math.abs(after.gpus() / capacity.gpus() - cores(after));
        }

        /** Free GPUs that lack their share of the node's cores or memory. */
        double stranded(Amounts free) {
            double memory = capacity.memoryMb() == 0 ? 1 : (double) free.memoryMb() / capacity.memoryMb();
            return Math.max(0, free.gpus() - Math.min(cores(free), memory) * capacity.gpus());
        }
    }

    NodeFeatures(PassSummary situation, Judge judge) {
        this.situation = situation;
        this.judge = judge;
    }

    @Override
    public String name() {
        return "learned";
    }

    @Override
    public int sample() {
        return situation.hasSeveralNodes() ? NODES_COMPARED : 1;
    }

    @Override
    public double score(Choice choice) {
        Feature.read(ALL, new NodeFacts(choice, situation), row);
        return -judge.score(Judge.Question.NODE, row);
    }
}
