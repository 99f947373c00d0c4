package dev.oarlock.policies.learned;

import dev.oarlock.core.policy.Alike;
import dev.oarlock.core.workload.Job;
import dev.oarlock.core.workload.PastRun;
import java.util.List;

/** What the predictor of run times sees of a waiting job. Times are logarithms of their ratios to the walltime. */
final class RunFeatures {
    /** Logarithms of times are divided by this, on their way into a network and out of it. */
    static final double SCALE = 4;

    private static final double SHORTEST = 10;
    private static final long CRASH_SECONDS = 120;
    private static final double NEAR_WALLTIME = 0.9;

    /** How much a past run counts beside the next later one. */
    private static final double FADING = 0.9;

    private static final double FADING_ALIKE = 0.85;

    private static final List<Feature<RunFacts>> ALL = List.of(
            new Feature<>("typical-run", job -> job.guess.typical() / SCALE),
            new Feature<>("hopeful-run", job -> job.guess.hopeful() / SCALE),
            new Feature<>("last-run", job -> job.guess.last() / SCALE),
            new Feature<>("last-run-alike", job -> job.guess.lastAlike() / SCALE),
            new Feature<>("outlasted", job -> job.guess.outlasted() / SCALE),
            new Feature<>("walltime", job -> Math.log(job.walltime / 7200) / 3),
            new Feature<>("size", job -> Math.log(job.share + 1e-4) / 3 + 1),
            new Feature<>("ran-alike", job -> Feature.flag(job.guess.ranAlike())),
            new Feature<>("runs-alike", job -> Math.log(1 + job.runningAlike) / 2),
            new Feature<>("age-of-alike", job -> job.logOfMean(job.agesOfAlike, job.runningAlike) / SCALE),
            new Feature<>("past-alike", job -> job.alike.weights / 4),
            new Feature<>("past-alike-log", job -> job.alike.mean(job.alike.logs) / SCALE),
            new Feature<>("past-alike-spread", job -> job.alike.spread() / 2),
            new Feature<>("past-alike-mean", job -> job.logOfMean(job.alike.seconds, job.alike.weights) / SCALE),
            new Feature<>("past", job -> job.all.weights / 8),
            new Feature<>("past-log", job -> job.all.mean(job.all.logs) / SCALE),
            new Feature<>("past-crashes", job -> job.all.mean(job.all.crashes)),
            new Feature<>("past-to-the-end", job -> job.all.mean(job.all.toTheEnd)),
            new Feature<>("alike-waiting", job -> Math.log(job.alikeWaiting) / 2),
            new Feature<>("user-waiting", job -> Math.log(job.userWaiting) / 2));

    static final List<String> NAMES = ALL.stream().map(Feature::name).toList();

    private RunFeatures() {}

    /** Weighted sums over past runs, each against its own walltime. */
    private static final class Sums {
        double fading = 1;
        double weights;
        double logs;
        double squares;
        double seconds;
        double crashes;
        double toTheEnd;

        void add(PastRun run, double part, double log, double fade) {
            weights += fading;
            logs += fading * log;
            squares += fading * log * log;
            seconds += fading * (run.seconds() + SHORTEST);
            crashes += run.seconds() < CRASH_SECONDS ? fading : 0;
            toTheEnd += part > NEAR_WALLTIME ? fading : 0;
            fading *= fade;
        }

        double mean(double sum) {
            return weights == 0 ? 0 : sum / weights;
        }

        double spread() {
            return Math.sqrt(Math.max(0, mean(squares) - mean(logs) * mean(logs)));
        }
    }

    private static final class RunFacts {
        final UserHabits.Guess guess;
        final Sums all = new Sums();
        final Sums alike = new Sums();
        final double walltime;
        final double share;
        final int alikeWaiting;
        final int userWaiting;
        final int runningAlike;
        final double agesOfAlike;

        RunFacts(Alike jobs, UserHabits habits, PassSummary situation) {
            Job job = jobs.first();
            guess = habits.guess(job);
            walltime = job.walltime() + SHORTEST;
            share = situation.share(jobs.size());
            alikeWaiting = jobs.count();
            userWaiting = habits.waiting();
            for (PastRun run : habits.past()) {
                double part = (run.seconds() + SHORTEST) / (run.request().walltime() + SHORTEST);
                double log = Math.log(part);
                all.add(run, part, log, FADING);
                if (UserHabits.isAlike(run.request(), job)) {
                    alike.add(run, part, log, FADING_ALIKE);
                }
            }
            UserHabits.RunningAlike running = habits.runningAlike(job);
            runningAlike = running.count();
            agesOfAlike = (double) running.summedAge() + SHORTEST * running.count();
        }

        double logOfMean(double seconds, double count) {
            return count == 0 ? 0 : Math.log(seconds / count / walltime);
        }
    }

    static float[] of(Alike jobs, UserHabits habits, PassSummary situation) {
        float[] row = new float[ALL.size()];
        Feature.read(ALL, new RunFacts(jobs, habits, situation), row);
        return row;
    }

    static double typical(float[] features) {
        return SCALE * features[0];
    }
}
