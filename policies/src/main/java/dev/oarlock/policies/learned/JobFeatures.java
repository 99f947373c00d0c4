package dev.oarlock.policies.learned;

import dev.oarlock.core.cluster.Amounts;
import dev.oarlock.core.policy.Alike;
import dev.oarlock.core.policy.Pass;
import dev.oarlock.core.workload.Job;
import java.util.List;

/**
 * What a network sees of a waiting job. Times and sizes are relative to the other jobs and to the cluster, so that a
 * model carries over to another site. All of it comes through the {@link Pass}, which knows nothing of the future.
 */
final class JobFeatures {
    private static final double MINUTE = 60;
    private static final double DAY = 86_400;
    private static final double SHORTEST = 10;

    /** Keeps a job from counting as late merely because the queue is nearly empty. */
    private static final double LEAST_BACKLOG = 6 * 3600;

    /** New ones go last, since a model reads as many as it was trained on. */
    private static final List<Feature<JobTraits>> ALL = List.of(
            new Feature<>("walltime", job -> job.logWalltime),
            new Feature<>("walltime-linear", job -> job.walltime / job.totals.longest()),
            new Feature<>("size", job -> job.logSize),
            new Feature<>("size-linear", job -> 2 * job.share),
            new Feature<>("size-in-nodes", job -> job.nodes),
            new Feature<>("gpus-over-cores", job -> 10 * job.skew),
            new Feature<>("typical-run", job -> job.guess.typical() / 4),
            new Feature<>("hopeful-run", job -> job.guess.hopeful() / 4),
            new Feature<>("last-run", job -> job.guess.last() / 4),
            new Feature<>("last-run-alike", job -> job.guess.lastAlike() / 4),
            new Feature<>("outlasted", job -> job.guess.outlasted() / 4),
            new Feature<>("ran-alike", job -> Feature.flag(job.guess.ranAlike())),
            new Feature<>("runs-alike", job -> Feature.flag(job.guess.runsAlike())),
            new Feature<>("user-holds", job -> 2 * job.habits.share()),
            new Feature<>("user-waiting", job -> Math.log(job.habits.waiting()) / 2),
            new Feature<>("alike-waiting", job -> Math.log(job.jobs.count()) / 2),
            new Feature<>("wait", job -> Math.log(1 + job.waited / MINUTE) / 4),
            new Feature<>("wait-in-days", job -> job.waited / DAY / 2),
            new Feature<>("wait-over-longest-walltime", job -> job.waited / job.totals.longest() / 2),
            new Feature<>("wait-over-backlog", job -> job.waited / job.totals.backlog()),
            new Feature<>("wait-over-oldest", JobTraits::seniority),
            new Feature<>("slowdown", job -> Math.log(1 + job.waited / (job.walltime + SHORTEST)) / 2),
            new Feature<>("hopeful-slowdown", job -> Math.log(1 + job.waited / job.hopefulRun()) / 4),
            new Feature<>("oldest", job -> job.isOldest() ? Math.log(1 + job.waited / job.totals.longest()) : 0),
            new Feature<>("fits", job -> Feature.flag(job.jobs.fitsNow())),
            new Feature<>("fills", job -> job.jobs.fitsNow() ? Math.min(1, job.share / job.free()) : 0),
            new Feature<>("blocked-for", job -> Math.log(1 + job.blockedFor / MINUTE) / 4),
            new Feature<>("blocked-idles", job -> job.jobs.fitsNow() ? 0 : 2 * job.free()),
            new Feature<>("blocked-wait", job -> job.jobs.fitsNow() ? 0 : job.seniority()),
            new Feature<>("backfill-walltime", job -> job.backfill ? job.logWalltime : 0),
            new Feature<>("backfill-size", job -> job.backfill ? job.logSize : 0),
            new Feature<>("queue-length", job -> Math.log(job.kindsWaiting) / 4),
            new Feature<>("several-nodes", job -> Feature.flag(job.nodes > 0)),
            new Feature<>("used-share", job -> 5 * job.usedShare),
            new Feature<>("used-share-log", job -> Math.log(job.usedShare + 0.002) / 2 + 2),
            new Feature<>("predicted-run", job -> job.runTime / 4),
            new Feature<>("predicted-area", job -> Math.log(1 + job.predictedRun() * job.share / 600) / 2),
            new Feature<>("predicted-slowdown", job -> Math.log(1 + job.waited / job.predictedRun()) / 2),
            new Feature<>("wait-over-predicted-backlog", job -> Math.log(1 + job.lateness)),
            new Feature<>("far-over-predicted-backlog", JobTraits::farLate),
            new Feature<>("far-over-times-slack", job -> job.farLate() * job.walltimeSlack),
            new Feature<>("blocked-times-slack", job -> job.jobs.fitsNow() ? 0 : job.walltimeSlack),
            new Feature<>("walltime-doubt", job -> job.walltimeDoubt));

    static final List<String> NAMES = ALL.stream().map(Feature::name).toList();

    private final PassSummary situation;
    private final boolean withOutlook;
    private final float[] row;

    private static final class JobTraits {
        final Alike jobs;
        final PassSummary.WorkTotals totals;
        final UserHabits habits;
        final UserHabits.Guess guess;
        final double walltime;
        final double logWalltime;
        final double share;
        final double logSize;
        final double nodes;
        final double skew;
        final double waited;
        final double blockedFor;
        final boolean backfill;
        final int kindsWaiting;
        final double usedShare;
        final double runTime;
        final double walltimeDoubt;

        /** Near 0 if the queue's walltimes overstate its work a few times, and about 1 if they say nothing. */
        final double walltimeSlack;

        /** Its wait, against about what it would wait if jobs were served by arrival. */
        final double lateness;

        JobTraits(Alike jobs, PassSummary situation) {
            Job job = jobs.first();
            Amounts size = jobs.size();
            Amounts capacity = situation.capacity();
            this.jobs = jobs;
            totals = situation.totals();
            habits = situation.habits(job);
            guess = habits.guess(job);
            walltime = (double) job.walltime();
            logWalltime = Math.log((walltime + SHORTEST) / (totals.longest() + SHORTEST)) / 4;
            share = situation.share(size);
            logSize = share > 0 ? Math.log(share / totals.widest()) / 2 : 0;
            nodes = situation.hasSeveralNodes() ? Math.min(1, size.coreEquivalents() / situation.largestNode()) : 0;
            skew = capacity.gpuThousandths() == 0
                    ? 0
                    : size.gpus() / capacity.gpus() - (double) size.cores() / capacity.cores();
            waited = (double) situation.waited(job);
            blockedFor = jobs.fitsNow() ? 0 : (double) situation.untilFree(share);
            backfill = situation.hasReserved();
            kindsWaiting = situation.kindsWaiting();
            usedShare = habits.isKnown() ? situation.pass().usedShare(job) : 0;
            runTime = situation.runTime(jobs);
            walltimeDoubt = situation.walltimeDoubt();
            walltimeSlack = Math.pow(Math.log(situation.walltimeUsed()), 2) / 10;
            lateness = waited / (situation.predictedBacklog() + LEAST_BACKLOG);
        }

        double seniority() {
            return waited / (totals.oldestWait() + MINUTE);
        }

        boolean isOldest() {
            return waited >= (double) totals.oldestWait();
        }

        double free() {
            return Math.max(1e-3, totals.free());
        }

        double farLate() {
            return Math.log(1 + lateness * lateness / 4);
        }

        double predictedRun() {
            return (walltime + SHORTEST) * Math.exp(runTime);
        }

        double hopefulRun() {
            return (walltime + SHORTEST) * Math.exp(guess.hopeful());
        }
    }

    JobFeatures(PassSummary situation, boolean withOutlook) {
        this.situation = situation;
        this.withOutlook = withOutlook;
        row = new float[ALL.size() + (withOutlook ? TimelineImage.SIZE : 0)];
    }

    /** Valid until the next call. */
    float[] of(Alike jobs) {
        JobTraits seen = new JobTraits(jobs, situation);
        Feature.read(ALL, seen, row);
        if (withOutlook) {
            situation.outlook().draw(jobs.first().walltime(), seen.share, row, ALL.size());
        }
        return row;
    }
}
