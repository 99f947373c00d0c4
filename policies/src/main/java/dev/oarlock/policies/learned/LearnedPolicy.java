package dev.oarlock.policies.learned;

import dev.oarlock.core.policy.Alike;
import dev.oarlock.core.policy.Backfilling;
import dev.oarlock.core.policy.Order;
import dev.oarlock.core.policy.Pass;
import dev.oarlock.core.policy.Placement;
import dev.oarlock.core.policy.Policy;
import dev.oarlock.core.workload.Job;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;

/**
 * EASY backfilling in which a judge makes the choices: which job is next and, if it fits, on which node. The first job
 * chosen that does not fit gets the reservation. After that, only jobs that start without delaying it are offered.
 * Overdue jobs go first, and the judge sees only jobs that the users' shares allow.
 *
 * @param outlook whether a job's features are followed by its {@link TimelineImage}
 * @param judges gives a judge for each pass
 */
public record LearnedPolicy(String name, boolean outlook, Supplier<Judge> judges) implements Policy {
    /** Every start changes the features, so jobs are scored anew. After this many scores, one ranking has to do. */
    private static final int MOST_SCORES = 512;

    /** The judge sees the first so many kinds of job. The others follow by arrival, as far as the shares allow. */
    private static final int MOST_KINDS = 1024;

    @Override
    public void schedule(Pass pass) {
        new JudgedPass(pass).run();
    }

    private final class JudgedPass {
        private final Pass pass;
        private final Judge judge = judges.get();
        private final PassSummary situation;
        private final JobFeatures features;
        private final Placement placement;
        private final Set<Long> passedOver = new HashSet<>();

        JudgedPass(Pass pass) {
            this.pass = pass;
            situation = new PassSummary(pass, judge);
            features = new JobFeatures(situation, outlook);
            placement = pass.queuePlacement().orElseGet(() -> new NodeFeatures(situation, judge));
        }

        void run() {
            serveOverdue();
            int scores = 0;
            while (pass.matters()) {
                List<Alike> waiting = look();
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
                serve(legal.size() == 1 ? legal.get(0) : choose(situation.withinPatience(pass.withinShares(legal))));
            }
        }

        private List<Alike> look() {
            List<Alike> waiting = pass.waitingAlike();
            waiting = waiting.subList(0, Math.min(MOST_KINDS, waiting.size()));
            situation.update(waiting);
            return waiting;
        }

        private void serveOverdue() {
            List<Job> overdue = pass.overdue();
            if (!overdue.isEmpty()) {
                look();
            }
            for (Job job : overdue) {
                if (pass.start(job, placement)) {
                    judge.decided(pass.now());
                    situation.started(job, pass.size(job));
                } else if (pass.reserve(job)) {
                    situation.reserved();
                }
            }
        }

        private Alike choose(List<Alike> allowed) {
            Alike best = allowed.get(0);
            if (allowed.size() > 1) {
                double highest = Double.NEGATIVE_INFINITY;
                for (Alike jobs : allowed) {
                    double score = judge.score(Judge.Question.JOB, features.of(jobs));
                    if (score > highest) {
                        highest = score;
                        best = jobs;
                    }
                }
                judge.decided(pass.now());
            }
            return best;
        }

        private void serve(Alike jobs) {
            Job job = jobs.first();
            if (jobs.fitsNow() && pass.start(job, placement)) {
                judge.decided(pass.now());
                situation.started(job, jobs.size());
            } else if (!situation.hasReserved() && pass.reserve(job)) {
                situation.reserved();
            } else {
                passedOver.add(job.id());
            }
        }

        /** For a long queue, and for a forecast. Later jobs of an array take the place of its first. */
        private void rankTheRest(List<Alike> waiting) {
            if (!pass.matters()) {
                return;
            }
            Map<Long, Double> keys = new HashMap<>();
            Map<List<?>, Double> followers = new HashMap<>();
            for (Alike jobs : waiting.size() < 2 ? List.<Alike>of() : situation.withinPatience(waiting)) {
                double key = -judge.score(Judge.Question.JOB, features.of(jobs));
                keys.put(jobs.first().id(), key);
                if (jobs.count() > 1) {
                    followers.putIfAbsent(kind(jobs.first()), key);
                }
            }
            Order ranked = job -> {
                Double own = keys.get(job.id());
                return own != null || followers.isEmpty()
                        ? Objects.requireNonNullElse(own, Double.POSITIVE_INFINITY)
                        : followers.getOrDefault(kind(job), Double.POSITIVE_INFINITY);
            };
            pass.schedule(
                    ranked.withinShares(),
                    situation.hasReserved() ? Backfilling.toDepth(0) : Backfilling.EASY,
                    placement);
            judge.abandoned();
        }

        private static List<?> kind(Job job) {
            return List.of(job.user(), job.alternatives());
        }
    }
}
