package dev.oarlock.core.workload;

import dev.oarlock.core.cluster.Allocation;
import dev.oarlock.core.persistent.HashTree;
import java.util.List;

/**
 * What the recent past suggests to policies. No rule rests on it, so it may be lost at a restart.
 *
 * @param runTimes for each user, the seconds that their last jobs ran, the latest first
 * @param lastPool the first pool of the job that started last, or 0
 */
public record Hints(HashTree<String, List<Long>> runTimes, long lastStart, int lastPool) {
    static final Hints NONE = new Hints(HashTree.empty(), Long.MIN_VALUE, 0);

    private static final int RUNS_KEPT = 4;

    Hints ran(String user, long seconds) {
        List<Long> before = runTimes.getOrDefault(user, List.of());
        Long[] runs = new Long[Math.min(RUNS_KEPT, before.size() + 1)];
        for (int at = 0; at < runs.length; at++) {
            runs[at] = at == 0 ? Long.valueOf(seconds) : before.get(at - 1);
        }
        return new Hints(runTimes.with(user, List.of(runs)), lastStart, lastPool);
    }

    Hints started(Running running) {
        List<Allocation.Part> parts = running.allocation().parts();
        return running.start() < lastStart || parts.isEmpty()
                ? this
                : new Hints(runTimes, running.start(), parts.get(0).pool());
    }
}
