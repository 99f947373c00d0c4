package dev.oarlock.policies.learned;

import dev.oarlock.core.policy.Pass;
import dev.oarlock.core.request.Request;
import dev.oarlock.core.workload.Job;
import dev.oarlock.core.workload.PastRun;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * One user's past and running jobs, from which a waiting job's run time is guessed. A log without users gives no
 * guess.
 */
final class UserHabits {
    /** As in bounded slowdown, it matters little how far below this a run is. */
    private static final double SHORTEST = 10;

    /** How much a past run counts: less with each later one, and less if its job asked for something else. */
    private static final double FADING = 0.7;

    private static final int LAST_RUNS = 8;
    private static final double SAME_WALLTIME = 0.3;
    private static final double UNRELATED = 0.1;
    private static final double WALLTIME_ITSELF = 0.05;

    private final boolean known;
    private final long now;
    private final List<PastRun> past;
    private final Map<Request, RunningAlike> running = new HashMap<>();
    private int waiting;
    private double share;

    /**
     * Guesses at a job's run time, as logarithms of its ratio to the walltime.
     *
     * @param typical the geometric mean of the user's last runs
     * @param hopeful their harmonic mean, which one crash pulls far down
     * @param last the last run
     * @param lastAlike the last run with the same request
     * @param outlasted by how much the oldest running job with the same request has outlasted the typical run
     */
    record Guess(
            double typical,
            double hopeful,
            double last,
            double lastAlike,
            double outlasted,
            boolean ranAlike,
            boolean runsAlike) {
        static final Guess NONE = new Guess(0, 0, 0, 0, 0, false, false);
    }

    /** The user's running jobs of one request. Ages are in seconds. */
    record RunningAlike(int count, long summedAge, long oldestAge) {
        static final RunningAlike NONE = new RunningAlike(0, 0, -1);

        RunningAlike plus(RunningAlike other) {
            return new RunningAlike(
                    count + other.count, summedAge + other.summedAge, Math.max(oldestAge, other.oldestAge));
        }
    }

    UserHabits(Pass pass, String user) {
        known = !user.isEmpty();
        now = pass.now();
        past = pass.recentRuns(user);
    }

    void clearPresent() {
        running.clear();
        waiting = 0;
        share = 0;
    }

    void waits(int jobs) {
        waiting += jobs;
    }

    void holds(PassSummary.Occupant holder) {
        long age = now - holder.start();
        running.merge(holder.job().alternatives().get(0), new RunningAlike(1, age, age), RunningAlike::plus);
        share += holder.share();
    }

    boolean isKnown() {
        return known;
    }

    /** The latest first. */
    List<PastRun> past() {
        return past;
    }

    RunningAlike runningAlike(Job job) {
        return running.getOrDefault(job.alternatives().get(0), RunningAlike.NONE);
    }

    int waiting() {
        return known ? waiting : 1;
    }

    double share() {
        return known ? share : 0;
    }

    Guess guess(Job job) {
        if (!known) {
            return Guess.NONE;
        }
        Request request = job.alternatives().get(0);
        double walltime = job.walltime() + SHORTEST;
        double weights = WALLTIME_ITSELF;
        double inverses = WALLTIME_ITSELF;
        double logs = 0;
        double last = 0;
        double lastAlike = 0;
        boolean ranAlike = false;
        double fading = 1;
        for (int at = 0; at < Math.min(LAST_RUNS, past.size()); at++, fading *= FADING) {
            PastRun run = past.get(at);
            double part = Math.min(1, (run.seconds() + SHORTEST) / walltime);
            double log = part == 1 ? 0 : Math.log(part);
            boolean alike = isAlike(run.request(), job);
            double weight =
                    fading * (alike ? 1 : run.request().walltime() == request.walltime() ? SAME_WALLTIME : UNRELATED);
            weights += weight;
            logs += weight * log;
            inverses += weight / part;
            last = at == 0 ? log : last;
            lastAlike = alike && !ranAlike ? log : lastAlike;
            ranAlike |= alike;
        }
        long age = runningAlike(job).oldestAge();
        double typical = logs / weights;
        double outlasted = age < 0 ? 0 : Math.max(0, Math.log((age + SHORTEST) / walltime) - typical);
        return new Guess(typical, Math.log(weights / inverses), last, lastAlike, outlasted, ranAlike, age >= 0);
    }

    static boolean isAlike(Request one, Job job) {
        Request other = job.alternatives().get(0);
        return one.walltime() == other.walltime() && one.equals(other);
    }
}
