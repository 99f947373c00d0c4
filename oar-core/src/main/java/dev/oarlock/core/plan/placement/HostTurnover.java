package dev.oarlock.core.plan.placement;

import dev.oarlock.core.cluster.Amounts;
import dev.oarlock.core.cluster.Host;
import dev.oarlock.core.plan.context.PlanContext;
import dev.oarlock.core.plan.result.Cycle;
import dev.oarlock.core.plan.result.Start;
import dev.oarlock.core.timeline.Hold;
import dev.oarlock.core.workload.Hints;
import dev.oarlock.core.workload.Running;
import java.util.Map;
import java.util.TreeMap;

/** Guesses when a busy host's resources will come free, for the jobs that wait for the data on it. It binds nothing. */
final class HostTurnover {
    private final long now;
    private final TreeMap<Long, Amounts> freed = new TreeMap<>();

    HostTurnover(PlanContext context, Host host) {
        now = context.now();
        Hints hints = context.snapshot().hints();
        long[] idle = new long[host.slots()];
        context.spaces().cluster().timeline().least(host.index(), now, now + 1, idle);
        freed.put(now - 1, host.amountsIn(idle));
        for (Hold hold : context.snapshot().holdings().occupancy().holds(host.index())) {
            Running running = context.snapshot().holdings().job(hold.job());
            if (running != null && !hold.bestEffort()) {
                freed.merge(hints.likelyEnd(running, now), host.amountsIn(hold.amounts()), Amounts::plus);
            }
        }
        for (Start start : context.starts()) {
            long[] taken =
                    context.snapshot().cluster().vectors(start.allocation()).get(host);
            if (taken != null && !start.job().bestEffort()) {
                freed.merge(now + hints.likelySeconds(start.job()), host.amountsIn(taken), Amounts::plus);
            }
        }
    }

    /** Never, if there is room already: then it is not a running job that keeps this one away. */
    long roomAt(Amounts needed) {
        Amounts free = Amounts.NONE;
        for (Map.Entry<Long, Amounts> release : freed.entrySet()) {
            free = free.plus(release.getValue());
            if (free.min(needed).equals(needed)) {
                return release.getKey() < now ? Cycle.NEVER : release.getKey();
            }
        }
        return Cycle.NEVER;
    }

    /** Puts a job next in line. */
    void take(Amounts needed, long seconds) {
        long start = roomAt(needed);
        Map<Long, Amounts> before = freed.headMap(start, true);
        Amounts left = before.values().stream().reduce(needed.times(-1), Amounts::plus);
        before.clear();
        freed.put(start, left);
        freed.merge(start + seconds, needed, Amounts::plus);
    }
}
