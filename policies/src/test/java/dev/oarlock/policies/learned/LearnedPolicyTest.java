package dev.oarlock.policies.learned;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oarlock.core.cluster.ClusterFile;
import dev.oarlock.core.plan.Planner;
import dev.oarlock.core.plan.cycle.PolicyRunner;
import dev.oarlock.core.policy.Pass;
import dev.oarlock.core.policy.Policies;
import dev.oarlock.core.policy.Policy;
import dev.oarlock.core.replay.Replay;
import dev.oarlock.core.replay.Schedule;
import dev.oarlock.core.replay.Setup;
import dev.oarlock.core.replay.TraceJob;
import dev.oarlock.core.request.Request;
import dev.oarlock.core.workload.Job;
import dev.oarlock.core.workload.Workload;
import dev.oarlock.policies.heuristics.ClassicPolicy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LearnedPolicyTest {
    private static final Setup GPUS = Setup.of(ClusterFile.uniform(3, 8, 2));
    private static final Setup POOL = Setup.of(ClusterFile.uniform(1, 4, 0));
    private static final List<String> REQUESTS =
            List.of("/core=1", "/core=5", "/host=1/gpu=1", "/host=1/gpu=0.5", "/host=1/gpu=2", "/host=2");
    private static final int FITS = Model.features(Judge.Question.JOB).indexOf("fits");

    private final List<TraceJob> jobs = new ArrayList<>();
    private int users = 3;

    private void add(String user, long submit, String request, long walltime, long run) {
        List<Request> asked = List.of(Request.stored(request).withWalltime(walltime));
        jobs.add(TraceJob.of(Job.builder(jobs.size() + 1L, user, submit, asked).build(), run));
    }

    private void addMixed(int count, long from, Random random) {
        for (int job = 0; job < count; job++) {
            long walltime = 600L << random.nextInt(3);
            String request = REQUESTS.get(random.nextInt(REQUESTS.size()));
            add(
                    "user" + random.nextInt(users),
                    from + 60L * job,
                    request,
                    walltime,
                    1 + random.nextInt((int) walltime));
        }
    }

    private static Schedule replay(Setup setup, String placement, Policy policy, List<TraceJob> jobs) {
        Policies policies = Policies.onClassPath().plus(List.of(policy), List.of());
        Schedule schedule =
                new Replay(setup.withPolicy(policy.name(), placement), policies, 1, jobs, Replay.Observer.NONE).run();
        assertThat(schedule.firstFallback()).isEmpty();
        assertThat(schedule.neverStarted()).isZero();
        return schedule;
    }

    private static Policy judgedBy(Judge judge) {
        return new LearnedPolicy("test", true, () -> judge);
    }

    /** Two pasts that are the same up to a moment, and then differ in every run time and every arrival. */
    @ParameterizedTest
    @ValueSource(longs = {2000, 5000, 11_000})
    void noFeatureKnowsTheFuture(long moment) {
        addMixed(200, 0, new Random(moment));
        List<TraceJob> first = List.copyOf(jobs);
        Schedule happened = replay(GPUS, "", new ShippedPolicy.Ppo(), first);
        jobs.clear();
        for (int rank = 0; rank < first.size() && first.get(rank).submitTime() <= moment; rank++) {
            TraceJob job = first.get(rank);
            long ranSoFar = Math.max(0, moment - happened.start(rank));
            long run =
                    happened.end(rank) <= moment ? job.run() : job.run() == ranSoFar + 1 ? job.run() + 9 : ranSoFar + 1;
            jobs.add(new TraceJob(job.name(), job.job(), run, false, 12_345));
        }
        addMixed(50, moment + 1, new Random(0));

        List<String> seen = featuresUpTo(moment, first);
        assertThat(seen).hasSizeGreaterThan(100).isEqualTo(featuresUpTo(moment, jobs));
        assertThat(featuresUpTo(moment + 600, first)).isNotEqualTo(featuresUpTo(moment + 600, jobs));
    }

    private static List<String> featuresUpTo(long moment, List<TraceJob> jobs) {
        List<String> rows = new ArrayList<>();
        Judge model = new ShippedPolicy.Ppo().model().judge();
        Policy watched = new Policy() {
            @Override
            public String name() {
                return "test";
            }

            @Override
            public void schedule(Pass pass) {
                judgedBy(new Judge() {
                            @Override
                            public double score(Question question, float[] features) {
                                note(features);
                                return model.score(question, features);
                            }

                            @Override
                            public double runTime(Job job, float[] features) {
                                note(features);
                                return model.runTime(job, features);
                            }

                            private void note(float[] features) {
                                if (pass.now() <= moment) {
                                    rows.add(pass.now() + " " + Arrays.toString(features));
                                }
                            }
                        })
                        .schedule(pass);
            }
        };
        replay(GPUS, "", watched, jobs);
        return rows;
    }

    @ParameterizedTest(name = "with {0} other kinds of job waiting")
    @ValueSource(ints = {0, 600})
    void theGuardServesAJobThatTheJudgeWouldStarve(int others) {
        add("small", 0, "/core=1", 100, 100);
        add("small", 1, "/core=4", 100, 100);
        for (int job = 0; job < others; job++) {
            add("small", 2, "/core=1", 100 - job % 2, 30 + job % 69);
        }
        for (int job = 1; job < 100; job++) {
            add("small", 50L * job, "/core=1", 100, 100);
        }
        Policy neverReserves = judgedBy((question, features) -> features[FITS]);
        assertThat(replay(POOL, "", neverReserves, jobs).waited(1)).isBetween(8 * 100L, 10 * 100L);
    }

    @Test
    void forOneUserAJudgeThatPrefersTheOldestIsEasyBackfilling() {
        users = 1;
        addMixed(200, 0, new Random(1));
        int wait = Model.features(Judge.Question.JOB).indexOf("wait");
        Schedule learned = replay(GPUS, "best", judgedBy((question, features) -> features[wait]), jobs);
        Schedule easy = replay(GPUS, "best", new ClassicPolicy.Easy(), jobs);
        for (int rank = 0; rank < jobs.size(); rank++) {
            assertThat(learned.start(rank)).isEqualTo(easy.start(rank));
            assertThat(learned.hosts(rank)).isEqualTo(easy.hosts(rank));
        }
    }

    @ParameterizedTest
    @ValueSource(doubles = {1, Double.NaN, Double.NEGATIVE_INFINITY})
    void noScoreLeadsToAnIllegalStartOrLosesAJob(double scale) {
        Random random = new Random(2);
        addMixed(150, 0, random);
        Schedule schedule = replay(GPUS, "", judgedBy((question, features) -> scale * random.nextGaussian()), jobs);
        assertThat(schedule.size()).isEqualTo(150);
    }

    @Test
    void anArrayIsScoredAsOneJobAndAForecastCoversAllOfIt() {
        Workload workload = POOL.withPolicy("test", "").workload(1);
        for (int job = 0; job < 2000; job++) {
            add("ann", 0, "/core=1", 100 + job % 2, 100);
        }
        jobs.forEach(job -> workload.put(job.job()));
        List<Judge.Question> asked = new ArrayList<>();
        Policy counted = judgedBy((question, features) -> asked.add(question) ? 0 : 1);
        Planner planner = new Planner(new Policies(List.of(counted), List.of()), PolicyRunner.DIRECT);

        assertThat(planner.cycle(workload.snapshot(), 1).starts()).hasSize(4);
        assertThat(asked).hasSize(4 * 2);
        assertThat(planner.forecast(workload.snapshot(), 1).predictions().values())
                .hasSize(2000)
                .allMatch(prediction -> prediction.start().isPresent());
    }
}
