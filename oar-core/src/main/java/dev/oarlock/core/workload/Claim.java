package dev.oarlock.core.workload;

import dev.oarlock.core.cluster.Amounts;
import dev.oarlock.core.cluster.Cluster;
import dev.oarlock.core.cluster.Hardware;
import dev.oarlock.core.cluster.Host;
import dev.oarlock.core.cluster.Node;
import dev.oarlock.core.shape.Fit;
import dev.oarlock.core.text.Absence;
import dev.oarlock.core.text.Spelling;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What a job holds or would hold, as quotas and budgets count it.
 *
 * @param fit null while its hosts are not known
 * @param onOwnNodes it lies wholly on nodes of the job's project, where neither counts it
 */
public record Claim(Amounts amounts, @Nullable Fit fit, boolean onOwnNodes) {
    public static Claim anywhere(Amounts amounts) {
        return new Claim(amounts, null, false);
    }

    public static Claim onOwnNodes(Amounts amounts) {
        return new Claim(amounts, null, true);
    }

    public static Claim of(Job job, Fit fit) {
        boolean own = !job.bestEffort() && !fit.pieces().isEmpty();
        for (int at = 0; own && at < fit.pieces().size(); at++) {
            Host host = fit.pieces().get(at).host();
            own = !host.isNode() || host.node().isOwnedBy(job.project());
        }
        return new Claim(fit.amounts(), fit, own);
    }

    public static Claim of(Running running, Cluster cluster) {
        return of(running.job(), Fit.of(cluster, running.allocation()));
    }

    /** Thousandths of a GPU, by model. */
    public Map<String, Long> gpusByModel() {
        Map<String, Long> gpus = new TreeMap<>(Comparator.comparing(Spelling::key));
        for (Fit.Piece piece : fit == null ? List.<Fit.Piece>of() : fit.pieces()) {
            Host host = piece.host();
            for (int gpu = 0; gpu < host.gpus(); gpu++) {
                long held = piece.amounts()[host.gpuSlot(gpu)];
                Hardware.Gpu device = host.device(gpu);
                if (held > 0) {
                    gpus.merge(
                            device == null ? "" : Absence.orEmpty(host.node().property(Node.GPU_MODEL, device)),
                            held,
                            Long::sum);
                }
            }
        }
        return gpus;
    }

    /** What it adds to a quota for this model of GPU or, with none, to any quota. */
    public Tally tally(@Nullable String gpuModel, long walltime) {
        long gpus = gpuModel == null ? amounts.gpuThousandths() : gpusByModel().getOrDefault(gpuModel, 0L);
        return onOwnNodes || (gpuModel != null && gpus == 0)
                ? Tally.NONE
                : Tally.of(new Amounts(amounts.cores(), gpus, amounts.memoryMb()), 0, walltime);
    }
}
