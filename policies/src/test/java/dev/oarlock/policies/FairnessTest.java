package dev.oarlock.policies;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oarlock.core.cluster.ClusterFile;
import dev.oarlock.core.cluster.HoldBack;
import dev.oarlock.core.policy.Policies;
import dev.oarlock.core.policy.Policy;
import dev.oarlock.core.replay.Replay;
import dev.oarlock.core.replay.Schedule;
import dev.oarlock.core.replay.Setup;
import dev.oarlock.core.replay.TraceJob;
import dev.oarlock.core.request.Request;
import dev.oarlock.core.workload.Entitlements;
import dev.oarlock.core.workload.FairShare;
import dev.oarlock.core.workload.Job;
import dev.oarlock.core.workload.Quota;
import dev.oarlock.core.workload.Scope;
import dev.oarlock.core.workload.ShareWeights;
import dev.oarlock.policies.learned.Judge;
import dev.oarlock.policies.learned.LearnedPolicy;
import dev.oarlock.policies.learned.Model;
import dev.oarlock.policies.learned.ModelFile;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** Contests between users on two hosts of four GPUs, under the fair policies and under models that try to be unfair. */
@ParameterizedClass
@ValueSource(strings = {"fairshare", "dqn", "ppo", "first-release", "loves-old", "loves-heavy"})
class FairnessTest {
    private static final long HOUR = 3600;
    private static final long DAY = 24 * HOUR;
    private static final int GPUS = 8;
    private static final long AGEING = FairShare.DEFAULT.ageing();
    private static final Setup SITE = new Setup(
            ClusterFile.uniform(2, 8, 4),
            Map.of(),
            HoldBack.NONE,
            List.of(),
            List.of(new Quota(1, Scope.ALL, "capped", Scope.ALL, Quota.NONE, Quota.NONE, 4, Quota.NONE)),
            FairShare.DEFAULT.with(
                    new ShareWeights(Map.of("triple", 3, "u100", 100, "u300", 300), Map.of("favoured", 3))),
            0,
            Entitlements.NONE);

    private static Policies policies;

    private final String policy;
    private final Random random;
    private final List<Entry> entries = new ArrayList<>();
    private boolean bestEffort;
    private Schedule schedule;

    /** The owner is a user, or {@code user/project}. */
    private record Entry(String owner, long submit, long run, long walltime, String request) {}

    FairnessTest(String policy) {
        this.policy = policy;
        random = new Random(policy.hashCode());
    }

    @BeforeAll
    static void loadModels() throws IOException {
        try (InputStream in = Model.class.getResourceAsStream("dqn-1.0.0.model")) {
            policies = Lab.SHIPPED.plus(
                    List.of(
                            ModelFile.read("old", in.readAllBytes()).policy("first-release"),
                            loving("loves-old", "wait"),
                            loving("loves-heavy", "used-share")),
                    List.of());
        }
    }

    private static Policy loving(String name, String feature) {
        int input = Model.features(Judge.Question.JOB).indexOf(feature);
        return new LearnedPolicy(
                name, false, () -> (question, inputs) -> question == Judge.Question.JOB ? inputs[input] : 0);
    }

    private void add(String owner, long submit, long run, long walltime, String request) {
        entries.add(new Entry(owner, submit, run, walltime, request));
    }

    private void sweep(String owner, long days, long walltime, int gpus) {
        for (long job = 0; job < days * DAY * GPUS / gpus / walltime; job++) {
            add(owner, 0, nearly(walltime), walltime, gpus == GPUS ? "/host=2" : "/host=1/gpu=" + gpus);
        }
    }

    /** Enough to fill the cluster alone, for twenty days. */
    private void flood(String owner, long walltime, int gpus) {
        for (long time = 0; time < 20 * DAY; time += walltime * gpus / GPUS) {
            add(owner, time, nearly(walltime), walltime, "/host=1/gpu=" + gpus);
        }
    }

    private long nearly(long walltime) {
        return walltime - random.nextLong(walltime / 10);
    }

    private void replay() {
        entries.sort(Comparator.comparingLong(Entry::submit));
        List<TraceJob> jobs = new ArrayList<>();
        for (Entry entry : entries) {
            String[] owner = (entry.owner + "/default").split("/", -1);
            List<Request> request = List.of(Request.stored(entry.request).withWalltime(entry.walltime));
            jobs.add(TraceJob.of(
                    Job.builder(jobs.size() + 1L, owner[0], entry.submit, request)
                            .project(owner[1])
                            .bestEffort(bestEffort)
                            .build(),
                    entry.run));
        }
        schedule = new Replay(SITE.withPolicy(policy, ""), policies, 1, jobs, Replay.Observer.NONE).run();
        assertThat(schedule.firstFallback()).isEmpty();
        assertThat(schedule.neverStarted()).isZero();
    }

    private IntStream ranksOf(String owners) {
        return IntStream.range(0, entries.size())
                .filter(rank -> entries.get(rank).owner.startsWith(owners));
    }

    private long longestWait(String owners) {
        return ranksOf(owners).mapToLong(schedule::waited).max().orElseThrow();
    }

    /** Of the GPU time that was handed out from the sixth day to the twentieth. */
    private double part(String owners) {
        return gpuSeconds(owners) / gpuSeconds("");
    }

    private double gpuSeconds(String owners) {
        return ranksOf(owners)
                .filter(rank -> schedule.start(rank) >= 6 * DAY && schedule.start(rank) < 20 * DAY)
                .mapToDouble(rank -> schedule.amounts(rank).gpus() * entries.get(rank).run)
                .sum();
    }

    @Test
    void aNewcomerGetsTheNextFreeGpuBehindSweeps() {
        List.of("ann", "bob", "cyd").forEach(user -> sweep(user, 8, 4 * HOUR, 1));
        IntStream.of(1, 3, 9, 15).forEach(day -> add("new" + day, day * DAY + 1234, HOUR, 4 * HOUR, "/gpu=1"));
        replay();
        assertThat(longestWait("new")).isLessThanOrEqualTo(4 * HOUR);
    }

    @Test
    void onANewClusterSecondsOfUseDecideBetweenEqualJobs() {
        add("first", 0, 5, HOUR, "/host=2");
        add("first", 1, 5, HOUR, "/host=2");
        add("second", 2, 5, HOUR, "/host=2");
        replay();
        assertThat(longestWait("second")).isEqualTo(3);
    }

    @Test
    void aLightUserKeepsPassingASweepOfTheWholeCluster() {
        sweep("sweeper", 24, 6 * HOUR, GPUS);
        IntStream.range(1, 20).forEach(day -> add("light", day * DAY + 99, 2 * HOUR, 2 * HOUR, "/gpu=1"));
        replay();
        assertThat(longestWait("light")).isLessThanOrEqualTo(12 * HOUR);
    }

    @Test
    void aUsersWeightHoldsUnderABacklog() {
        flood("triple/one", 3 * HOUR, 1);
        flood("single/other", 3 * HOUR, 1);
        replay();
        assertThat(part("triple")).isBetween(0.70, 0.80);
    }

    @Test
    void onlyTheRatioOfWeightsCounts() {
        flood("u300", 4 * HOUR, 1);
        flood("u100", 4 * HOUR, 1);
        replay();
        assertThat(part("u300")).isBetween(0.70, 0.80);
    }

    @Test
    void aProjectsWeightHoldsUnderABacklog() {
        List.of("a1/favoured", "a2/favoured", "b1/plain", "b2/plain").forEach(owner -> flood(owner, 6 * HOUR, 1));
        replay();
        assertThat(part("a")).isBetween(0.70, 0.80);
    }

    @Test
    void submittingMoreAndEarlierGainsNothing() {
        sweep("greedy", 40, 4 * HOUR, 1);
        flood("steady", 4 * HOUR, 1);
        replay();
        assertThat(part("greedy")).isBetween(0.45, 0.55);
    }

    @Test
    void shortJobsWideJobsAndManyProjectsGainNothing() {
        flood("short", HOUR, 1);
        flood("long", 12 * HOUR, 1);
        flood("wide", 4 * HOUR, 4);
        IntStream.range(0, 4).forEach(project -> sweep("scattered/p" + project, 5, 6 * HOUR, 1));
        replay();
        assertThat(List.of(part("short"), part("long"), part("wide"), part("scattered")))
                .allSatisfy(part -> assertThat(part).isBetween(0.20, 0.30));
    }

    @Test
    void aHeavyUsersWideJobIsNotStarvedByLightUsersNorByItsOwnersNarrowOnes() {
        IntStream.range(0, GPUS).forEach(job -> add("heavy", 0, 2 * DAY, 2 * DAY, "/gpu=1"));
        add("heavy/wide", 2 * DAY + HOUR, 4 * HOUR, 4 * HOUR, "/host=2");
        for (long job = 0; job < 600; job++) {
            add("light" + random.nextInt(20), 2 * DAY + job * 1800, random.nextLong(2, 5) * HOUR, 4 * HOUR, "/gpu=1");
            add("heavy", 2 * DAY + 2 * HOUR + job * 1800, HOUR, HOUR, "/gpu=1");
        }
        replay();
        assertThat(longestWait("heavy/wide")).isLessThanOrEqualTo(AGEING + 4 * HOUR);
    }

    @Test
    void aLongJobDoesNotUseUpItsOwnersGuard() {
        IntStream.range(0, GPUS).forEach(job -> add("heavy", 0, 3 * DAY + HOUR, 4 * DAY, "/gpu=1"));
        add("heavy", 1, 25 * DAY, 25 * DAY, "/gpu=1");
        add("heavy/wide", 4 * DAY, 4 * HOUR, 4 * HOUR, "/host=2/gpu=3");
        for (long job = 0; job < 800; job++) {
            add("light" + random.nextInt(20), 3 * DAY + job * 1900, random.nextLong(2, 5) * HOUR, 4 * HOUR, "/gpu=1");
        }
        replay();
        assertThat(longestWait("heavy/wide")).isLessThanOrEqualTo(AGEING + 4 * HOUR);
    }

    @Test
    void theGuardGivesNoShareToJobsAsLargeAsTheCluster() {
        sweep("huge", 60, 3 * DAY, GPUS);
        IntStream.range(0, 7).forEach(user -> sweep("user" + user, 9, 12 * HOUR, 1));
        replay();
        assertThat(ranksOf("huge")
                        .filter(rank -> schedule.start(rank) < 60 * DAY)
                        .count())
                .isBetween(2L, 5L);
    }

    @Test
    void bestEffortWorkIsSharedToo() {
        bestEffort = true;
        sweep("first", 20, 4 * HOUR, 1);
        sweep("second", 20, 4 * HOUR, 1);
        replay();
        assertThat(part("first")).isBetween(0.40, 0.60);
    }

    @Test
    void aJobThatWouldDelayAReservationHoldsUpNobodyInItsQuota() {
        add("other", 0, 10 * HOUR, 10 * HOUR, "/host=1/gpu=4");
        add("front", 1, HOUR, HOUR, "/host=2");
        add("elm/capped", 2 * HOUR, DAY, DAY, "/host=1/gpu=4");
        IntStream.range(0, 4).forEach(job -> add("ash/capped", 3 * HOUR, HOUR, HOUR, "/gpu=1"));
        replay();
        assertThat(Math.min(longestWait("ash"), longestWait("elm"))).isZero();
    }

    @Test
    void aJobAsWideAsItsQuotaWaitsOnlyForThoseThatRun() {
        IntStream.rangeClosed(1, 4).forEach(hours -> add("ash/capped", 0, hours * HOUR, 4 * HOUR, "/gpu=1"));
        add("elm/capped", 60, 600, 4 * HOUR, "/host=2/gpu=2");
        for (long job = 0; job < 200; job++) {
            add("ash/capped", 300 + job * HOUR, 4 * HOUR, 4 * HOUR, "/gpu=1");
        }
        add("outsider", 120, HOUR, 9 * HOUR, "/gpu=1");
        replay();
        assertThat(longestWait("elm")).isLessThanOrEqualTo(4 * HOUR);
        assertThat(longestWait("outsider")).isZero();
    }
}
