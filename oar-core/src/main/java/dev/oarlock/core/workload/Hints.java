package dev.oarlock.core.workload;

import dev.oarlock.core.cluster.Allocation;
import dev.oarlock.core.persistent.HashTree;
import java.util.List;

/**
 * What the recent past suggests to policies. No rule rests on it, so it may be lost at a restart.
 *
 * @param runs for each user, their last jobs to end, the latest first
 * @param lastPool the first pool of the job that started last, or 0
 */
public record Hints(HashTree<String, List<PastRun>> runs, long lastStart, int lastPool) {
    static final Hints NONE = new Hints(HashTree.empty(), Long.MIN_VALUE, 0);

    private static final int RUNS_KEPT = 8;

    Hints ran(String user, PastRun run) {
        List<PastRun> before = runs.getOrDefault(user, List.of());
        PastRun[] kept = new PastRun[Math.min(RUNS_KEPT, before.size() + 1)];
        for (int at = 0; at < kept.length; at++) {
            kept[at] = at == 0 ? run : before.get(at - 1);
        }
        return new Hints(runs.with(user, List.of(kept)), lastStart, lastPool);
    }

    Hints started(Running running) {
        List<Allocation.Part> parts = running.allocation().parts();
        return running.start() < lastStart || parts.isEmpty()
                ? this
                : new Hints(runs, running.start(), parts.get(0).pool());
    }
}
