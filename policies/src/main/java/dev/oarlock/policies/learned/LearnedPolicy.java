package dev.oarlock.policies.learned;

import dev.oarlock.core.policy.Alike;
import dev.oarlock.core.policy.Backfilling;
import dev.oarlock.core.policy.Pass;
import dev.oarlock.core.policy.Placement;
import dev.oarlock.core.policy.Policy;
import dev.oarlock.core.workload.Job;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/**
 * EASY backfilling in which a judge makes the choices: which job is next and, if it fits, on which node. The first job
 * chosen that does not fit gets the reservation. After that, only jobs that start without delaying it are offered.
 *
 * @param outlook whether a job's features are followed by its {@link Outlook}
 * @param judges gives a judge for each pass
 */
public record LearnedPolicy(String name, boolean outlook, Supplier<Judge> judges) implements Policy {
    /** Every start changes the features, so jobs are scored anew. After this many scores, one ranking has to do. */
    private static final int MOST_SCORES = 512;

    @Override
    public void schedule(Pass pass) {
        new Choosing(pass).run();
    }

    private final class Choosing {
        private final Pass pass;
        private final Judge judge = judges.get();
        private final Situation situation;
        private final JobFeatures features;
        private final Placement placement;
        private final Set<Long> passedOver = new HashSet<>();

        Choosing(Pass pass) {
            this.pass = pass;
            situation = new Situation(pass);
            features = new JobFeatures(situation, outlook);
            placement = pass.queuePlacement().orElseGet(() -> new NodeFeatures(situation, judge));
        }

        void run() {
            int scores = 0;
            while (pass.matters()) {
                List<Alike> waiting = pass.waitingAlike();
                situation.update(waiting);
                List<Alike> legal = new ArrayList<>(waiting);
                legal.removeIf(jobs -> (situation.hasReserved() && !jobs.fitsNow())
                        || (!passedOver.isEmpty()
                                && passedOver.contains(jobs.first().id())));
                // A choice among one is not scored, but each turn of the loop looks at all that wait.
                scores += waiting.size();
                if (legal.isEmpty() || scores > MOST_SCORES) {
                    rankTheRest(waiting);
                    return;
                }
                serve(choose(legal));
            }
        }

        private Alike choose(List<Alike> legal) {
            if (legal.size() == 1) {
                return legal.get(0);
            }
            Alike best = situation.longestWaiting(legal);
            if (isOwedTheReservation(best)) {
                return best;
            }
            double highest = Double.NEGATIVE_INFINITY;
            for (Alike jobs : legal) {
                double score = judge.score(Judge.Question.JOB, features.of(jobs));
                if (score > highest) {
                    highest = score;
                    best = jobs;
                }
            }
            judge.decided(pass.now());
            return best;
        }

        private boolean isOwedTheReservation(Alike jobs) {
            return !situation.hasReserved() && situation.waited(jobs.first()) > situation.patience();
        }

        private void serve(Alike jobs) {
            Job job = jobs.first();
            if (jobs.fitsNow() && pass.start(job, placement)) {
                judge.decided(pass.now());
                situation.started(jobs);
            } else if (!situation.hasReserved() && pass.reserve(job)) {
                situation.reserved();
            } else {
                passedOver.add(job.id());
            }
        }

        /** For a long queue, and for a forecast. Later jobs of an array take the place of its first. */
        private void rankTheRest(List<Alike> waiting) {
            if (waiting.isEmpty() || !pass.matters()) {
                return;
            }
            Map<Long, Double> keys = new HashMap<>();
            for (Alike jobs : waiting) {
                // Those that the guard protects tie, and so go by arrival.
                keys.put(
                        jobs.first().id(),
                        isOwedTheReservation(jobs)
                                ? Double.NEGATIVE_INFINITY
                                : -judge.score(Judge.Question.JOB, features.of(jobs)));
            }
            Map<List<?>, Double> followers = new HashMap<>();
            for (Alike jobs : waiting) {
                if (jobs.count() > 1) {
                    followers.putIfAbsent(
                            kind(jobs.first()), keys.get(jobs.first().id()));
                }
            }
            pass.schedule(
                    job -> {
                        Double own = keys.get(job.id());
                        return own != null ? own : followers.getOrDefault(kind(job), Double.POSITIVE_INFINITY);
                    },
                    situation.hasReserved() ? Backfilling.toDepth(0) : Backfilling.EASY,
                    placement);
            judge.abandoned();
        }

        private static List<?> kind(Job job) {
            return List.of(job.user(), job.alternatives());
        }
    }
}
