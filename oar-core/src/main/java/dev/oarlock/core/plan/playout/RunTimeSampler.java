package dev.oarlock.core.plan.playout;

import dev.oarlock.core.request.Request;
import dev.oarlock.core.workload.Hints;
import dev.oarlock.core.workload.Job;
import dev.oarlock.core.workload.PastRun;
import dev.oarlock.core.workload.RecentJobs;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;

/** Draws how long jobs will run, from their owners' last runs and the site's. For one thread. */
final class RunTimeSampler {
    /** How much a run of the owner's counts: less with each later one, and less if it asked for something else. */
    private static final double FADING = 0.9;

    private static final double SAME_WALLTIME = 0.3;
    private static final double UNRELATED = 0.05;

    /** The weight of the site's runs together, which decide for a newcomer or a job that outlasts its owner's past. */
    private static final double SITE = 0.5;

    private static final int SITE_RUNS = 48;

    /** The weight of knowing nothing, which decides on a new site. */
    private static final double UNKNOWN = 0.05;

    /** How often a job shares the luck of its owner's like jobs, since a batch tends to run long or to crash as one. */
    private static final double TOGETHER = 0.7;

    private final Hints hints;
    private final List<PastRun> site = new ArrayList<>();
    private final Map<Work, List<Weighted>> known = new HashMap<>();

    private record Work(String user, Request request) {}

    private record Weighted(long seconds, double weight) {}

    RunTimeSampler(Hints hints) {
        this.hints = hints;
        List<RecentJobs.Ended> ended = hints.recentJobs().all();
        int taken = Math.min(SITE_RUNS, ended.size());
        for (int at = 0; at < taken; at++) {
            RecentJobs.Ended run = ended.get(at * ended.size() / taken);
            site.add(new PastRun(run.job().alternatives().get(0), run.seconds()));
        }
    }

    /** The part of their walltimes that jobs use here, or a half if none has run. */
    double usedPart() {
        double used = 0;
        double asked = 0;
        for (RecentJobs.Ended run : hints.recentJobs().all()) {
            used += Math.min(run.seconds(), run.job().walltime());
            asked += run.job().walltime();
        }
        return asked == 0 ? 0.5 : used / asked;
    }

    /** The whole run time, in one of the plays, of a job that has already run so long. Always the same for the same. */
    long draw(Job job, long walltime, long elapsed, int play) {
        Request request = job.alternatives().get(0);
        List<Weighted> runs = known.computeIfAbsent(new Work(job.user(), request), this::weigh);
        double total = UNKNOWN;
        for (Weighted run : runs) {
            total += run.seconds > elapsed ? run.weight : 0;
        }
        boolean together = new SplittableRandom(job.id() * LikelyStarts.PLAYS + play).nextDouble() < TOGETHER;
        double left = total * quantile(together ? job.user().hashCode() * 31L + request.walltime() : job.id(), play);
        for (Weighted run : runs) {
            left -= run.seconds > elapsed ? run.weight : 0;
            if (left < 0) {
                return Math.min(walltime, run.seconds);
            }
        }
        return elapsed + (long) Math.ceil((walltime - elapsed) * left / UNKNOWN);
    }

    /** Over the plays, a seed gets one quantile from each equal slice of 0 to 1, so that a few plays cover them all. */
    private static double quantile(long seed, int play) {
        SplittableRandom random = new SplittableRandom(seed);
        int plays = LikelyStarts.PLAYS;
        int slice = (random.nextInt(plays) + play * random.nextInt(1, plays)) % plays;
        return (slice + random.nextDouble()) / plays;
    }

    /** The shortest first. */
    private List<Weighted> weigh(Work work) {
        List<Weighted> runs = new ArrayList<>();
        long walltime = work.request.walltime();
        double fading = 1;
        for (PastRun run : hints.runs().getOrDefault(work.user, List.of())) {
            double likeness = run.request().equals(work.request)
                    ? 1
                    : run.request().walltime() == walltime ? SAME_WALLTIME : UNRELATED;
            runs.add(new Weighted(scaled(run, walltime), fading * likeness));
            fading *= FADING;
        }
        site.forEach(run -> runs.add(new Weighted(scaled(run, walltime), SITE / SITE_RUNS)));
        runs.sort(Comparator.comparingLong(Weighted::seconds));
        return runs;
    }

    /** The same part of another walltime. */
    private static long scaled(PastRun run, long walltime) {
        return Math.max(
                1,
                Math.round((double) run.seconds()
                        * walltime
                        / Math.max(1, run.request().walltime())));
    }
}
