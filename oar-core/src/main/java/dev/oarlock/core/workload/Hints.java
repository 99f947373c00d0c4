package dev.oarlock.core.workload;

import dev.oarlock.core.cluster.Allocation;
import dev.oarlock.core.cluster.Pool;
import dev.oarlock.core.data.Caches;
import dev.oarlock.core.persistent.HashTree;
import dev.oarlock.core.persistent.LongTree;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.List;
import java.util.OptionalInt;

/**
 * What planning knows of the recent past: run times, long waits, cached inputs and GPU loads. No quota or promise
 * rests on it, so a restart may lose it. Only the runs are read back.
 *
 * @param runs for each user, their last jobs to end, the latest first
 * @param lastPool the first pool of the job that started last
 * @param caches where the inputs of jobs are
 * @param gpuSurplus by pool, the thousandths by which a GPU was busier than its shares said, when it was last measured
 */
@RecordBuilder
public record Hints(
        HashTree<String, List<PastRun>> runs,
        RecentJobs recentJobs,
        LongWaits longWaits,
        long lastStart,
        OptionalInt lastPool,
        Caches caches,
        LongTree<Long> gpuSurplus)
        implements HintsBuilder.With {
    static final Hints NONE = new Hints(
            HashTree.empty(),
            RecentJobs.NONE,
            LongWaits.NONE,
            Long.MIN_VALUE,
            OptionalInt.empty(),
            Caches.EMPTY,
            LongTree.empty());

    private static final int RUNS_KEPT = 32;

    /** A single guess follows a change of habit sooner if it rests on few runs. */
    private static final int RUNS_FOR_A_GUESS = 8;

    Hints ran(Job job, long start, long end) {
        String user = job.user();
        PastRun run = new PastRun(job.alternatives().get(0), end - start);
        List<PastRun> before = runs.getOrDefault(user, List.of());
        PastRun[] kept = new PastRun[Math.min(RUNS_KEPT, before.size() + 1)];
        for (int at = 0; at < kept.length; at++) {
            kept[at] = at == 0 ? run : before.get(at - 1);
        }
        return with(after -> after.runs(runs.with(user, List.of(kept))).recentJobs(recentJobs.with(job, start, end)));
    }

    Hints started(Running running, long ageing) {
        LongWaits served = longWaits.started(running, ageing);
        List<Allocation.Part> parts = running.allocation().parts();
        return running.start() < lastStart || parts.isEmpty()
                ? withLongWaits(served)
                : with(after -> after.longWaits(served)
                        .lastStart(running.start())
                        .lastPool(OptionalInt.of(parts.get(0).pool())));
    }

    /** A GPU was so busy, from 0 to 1, while jobs held so many thousandths of it. */
    public Hints measured(int pool, double busy, long held) {
        return withGpuSurplus(gpuSurplus.with(pool, Math.round(busy * Pool.WHOLE_GPU) - held));
    }

    /** The median of how long its owner's last jobs with the same request ran, or else its walltime. */
    public long likelySeconds(Job job) {
        long[] past = pastSeconds(job);
        return past.length == 0 ? job.walltime() : Math.max(1, past[(past.length - 1) / 2]);
    }

    /** Never before the present. */
    public long likelyEnd(Running running, long now) {
        long end = Math.min(running.end(), running.start() + likelySeconds(running.job()));
        return running.finishing() ? now : Math.max(now, end);
    }

    /** A job like none that has run before may end at any moment, since walltimes are guesses. */
    public long soonestEnd(Running running) {
        long[] past = pastSeconds(running.job());
        return running.start() + (past.length == 0 || running.finishing() ? 0 : past[0]);
    }

    private long[] pastSeconds(Job job) {
        return runs.getOrDefault(job.user(), List.of()).stream()
                .limit(RUNS_FOR_A_GUESS)
                .filter(run -> run.request().equals(job.alternatives().get(0)))
                .mapToLong(PastRun::seconds)
                .sorted()
                .toArray();
    }
}
