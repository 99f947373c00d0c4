package dev.oarlock.policies;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oarlock.core.cluster.ClusterFile;
import dev.oarlock.core.plan.explain.Explanation;
import dev.oarlock.core.plan.promise.Acceptance;
import dev.oarlock.core.workload.Queue;
import dev.oarlock.core.workload.Quota;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What keeps jobs waiting, and what they are told about it. */
class WaitingTest {
    private static final long NONE = Quota.NONE;

    private final Lab lab = new Lab("conservative");

    @Test
    void everyJobHasAReasonAndIfPossibleAStart() {
        lab.queues(new Queue("default", 1, "conservative", "", true), new Queue("off", 1, "easy", "", false));
        long parent = lab.run("host=3");
        long held = lab.submit(lab.job("core=1").held(true));
        Map<Long, String> expected = new LinkedHashMap<>(Map.of(held, "HELD"));
        expected.put(lab.submit("host=4"), "RESOURCES 1.00");
        expected.put(lab.submit("core=1,walltime=2"), "PRIORITY 2.00");
        expected.put(lab.submit("core=1,walltime=0:30"), "STARTING 0.00");
        expected.put(lab.submit(lab.job("core=1").queue("off")), "QUEUE_DISABLED");
        expected.put(lab.submit(lab.job("core=1").parents(List.of(parent))), "DEPENDENCY 2.00");
        expected.put(lab.submit(lab.job("core=1").parents(List.of(held))), "DEPENDENCY");
        expected.put(lab.submit(lab.job("core=1").notBefore(lab.now + 5 * Lab.HOUR)), "POSTPONED 5.00");
        expected.put(lab.submit(lab.job("host=4").deadline(lab.now + 2 * Lab.HOUR)), "DEADLINE");
        expected.put(lab.submit("host=5"), "IMPOSSIBLE");
        expected.forEach(
                (job, outlook) -> assertThat(lab.outlook(job)).as("job %d", job).isEqualTo(outlook));
        assertThat(lab.cycle().nextInstant()).isEqualTo(Lab.T0 + 5 * Lab.HOUR);
    }

    @Test
    void aStrictQueueIsPredictedInItsOrder() {
        Lab strict = new Lab("fifo");
        strict.run("host=2");
        strict.submit("host=3");
        assertThat(strict.outlook(strict.submit("core=1"))).isEqualTo("PRIORITY 1.00");
    }

    @Test
    void anArrayKeepsToItsCapAndItsChildWaitsForAllOfIt() {
        IntStream.range(0, 5).forEach(job -> lab.submit(lab.job("core=1").array(1, 2)));
        long child = lab.submit(lab.job("core=1").parentArrays(List.of(1L)));
        assertThat(lab.started()).containsExactly(1L, 2L);
        assertThat(List.of(lab.outlook(3), lab.outlook(5), lab.outlook(child)))
                .containsExactly("ARRAY_CAP 1.00", "ARRAY_CAP 2.00", "DEPENDENCY 3.00");
        lab.end(1);
        assertThat(lab.started()).containsExactly(3L);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            # Jobs 1 to 3 are ada's and 4 to 6 are bo's. Each has two cores and a quarter of a GPU, for 2 h.
            # scenario              | quotas: user, jobs, cores, GPUs, GPU-hours | started
            jobs of each user       | / 1 -1 -1 -1                               | 1 4
            jobs of all together    | * 2 -1 -1 -1                               | 1 2
            cores                   | / -1 5 -1 -1                               | 1 2 4 5
            GPUs                    | * -1 -1 1 -1                               | 1 2 3 4
            GPU-hours               | / -1 -1 -1 1                               | 1 2 4 5
            one user                | bo 1 -1 -1 -1                              | 1 2 3 4
            a name overrides each   | / 1 -1 -1 -1;bo 3 -1 -1 -1                 | 1 4 5 6
            only for its own limits | / 1 4 -1 -1;bo 3 -1 -1 -1                  | 1 4 5
            """)
    void quotasHold(String scenario, String quotas, String started) {
        Lab roomy = new Lab("easy", ClusterFile.uniform(2, 16, 2), Lab.SHIPPED);
        List<Quota> parsed = new ArrayList<>();
        for (String quota : quotas.split(";", -1)) {
            long[] limits = Stream.of(quota.split(" ", -1))
                    .skip(1)
                    .mapToLong(Long::parseLong)
                    .toArray();
            parsed.add(new Quota(
                    parsed.size(), quota.split(" ", -1)[0], "*", "*", limits[0], limits[1], limits[2], limits[3]));
        }
        roomy.workload.setQuotas(parsed);
        Stream.of("ada", "ada", "ada", "bo", "bo", "bo")
                .forEach(user -> roomy.submit(roomy.job(user, "gpu=0.25/core=2,walltime=2")));
        assertThat(roomy.started().stream().map(String::valueOf).collect(Collectors.joining(" ")))
                .isEqualTo(started);
    }

    @ParameterizedTest
    @ValueSource(strings = {"fifo", "easy", "conservative", "fairshare", "dqn"})
    void aJobKeepsItsPlaceInAQuotaAndHoldsUpNobodyElse(String policy) {
        Lab capped = new Lab(policy);
        capped.workload.setQuotas(List.of(new Quota(1, "ada", "*", "*", NONE, 8, NONE, NONE)));
        long first = capped.run("core=4,walltime=2");
        long wide = capped.submit("core=8");
        long tooLong = capped.submit("core=1,walltime=3");
        long inTime = capped.submit("core=1,walltime=2");
        long outsider = capped.submit(capped.job("bo", "host=3,walltime=9"));
        assertThat(capped.started()).containsExactlyInAnyOrder(inTime, outsider);
        assertThat(List.of(capped.outlook(wide), capped.outlook(tooLong))).containsExactly("QUOTA 2.00", "QUOTA 3.00");
        assertThat(capped.why(tooLong)).startsWith("Job 2 is next in the quota of 8 cores for user ada.");
        capped.end(first);
        capped.end(inTime);
        assertThat(capped.started()).containsExactly(wide);
    }

    @ParameterizedTest
    @CsvSource({"fairshare, true", "dqn, true", "easy, false"})
    void saysWhenAShareIsTheReasonAndHowItRecovers(String policy, boolean fair) {
        Lab shared = new Lab(policy);
        shared.run(shared.job("host=4").project("vision"));
        long heavy = shared.submit(shared.job("host=4").project("vision"));
        long light = shared.submit(shared.job("bo", "host=4"));
        assertThat(shared.why(heavy).contains("""
                        Fair share puts job 3 before it. Of the cluster's recent use, ada had 100%, and project vision had 100%.
                          That falls as others run, and use counts for half after 7 days. "oar shares" shows everyone's.
                          Its wait alone puts it first from 2030-03-20 17:46:40 (in 3 days).
                        """)).as(shared.why(heavy)).isEqualTo(fair);
        assertThat(shared.why(light)).doesNotContain("share");
    }

    @Test
    void aQuotaIsKeptForAReservation() {
        lab.workload.setQuotas(List.of(new Quota(1, "/", "*", "*", 1, NONE, NONE, NONE)));
        lab.reserve(lab.job("core=1"), Lab.HOUR);
        assertThat(((Acceptance.Refused) lab.ask(lab.job("core=1"), Lab.HOUR)).cause())
                .contains("quota of 1 running job for user ada");
        long job = lab.submit("core=1,walltime=2");
        assertThat(lab.started()).isEmpty();
        assertThat(lab.outlook(job)).isEqualTo("QUOTA 2.00");
    }

    @Test
    void aJobTakesASmallerHostIfALargeOneIsOverItsQuota() {
        Lab mixed = new Lab("easy", ClusterFile.parse("name,cores,memory_mb\nlarge,64,100\nsmall,8,100"), Lab.SHIPPED);
        mixed.workload.setQuotas(List.of(new Quota(1, "/", "*", "*", NONE, 10, NONE, NONE)));
        assertThat(mixed.hosts(mixed.run("host=1"))).isEqualTo("small");
    }

    @Test
    void saysWhatIsShortWhoHoldsItAndWhatWouldHelp() {
        lab.run(lab.job("bo", "gpu=1,walltime=1:30"));
        assertThat(lab.why(lab.submit("gpu=2"))).isEqualTo("""
                Waiting for GPUs.
                It needs 2 GPUs. On the hosts that suit it, 1 GPU can be had.
                  Job 1 (bo) holds 1 GPU until 2030-03-17 19:16:40 (in 1 h 30 min).
                It is expected to start at 2030-03-17 19:16:40 (in 1 h 30 min) on node4, if every job uses its whole walltime.
                With 1 GPU it would start now: -l "/gpu=1,walltime=1:0:0\"""");
    }

    @Test
    void suggestsTheLongestWalltimeThatBackfills() {
        lab.run("host=3,walltime=0:45");
        lab.submit("host=4");
        assertThat(lab.why(lab.submit("core=1,walltime=2")))
                .contains("set aside for job 2.", "With a walltime of 0:45:0 it would start now");
    }

    @ParameterizedTest(name = "{2}")
    @CsvSource(delimiter = '|', textBlock = """
            host=4                  | core=1           | waiting for cores
            core=1                  | host=4           | waiting for cores
            host=4/core=1,mem=7G    | core=1,mem=2G    | waiting for memory
            gpu=2                   | gpu=1            | waiting for GPUs
            host=4/core=8           | gpu=1            | waiting for cores
            core=1+licence=3        | core=1+licence=1 | waiting for licence tokens
            """)
    void namesTheResourceThatIsShort(String running, String request, String reason) {
        lab.run(running);
        assertThat(lab.predict(lab.submit(request)).reason().text()).isEqualTo(reason);
    }

    @Test
    void aDryRunChangesNothing() {
        Explanation answer =
                lab.planner.dryRun(lab.snapshot(), lab.now, lab.job("gpu=1").build());
        assertThat(answer.text(ZoneOffset.UTC, lab.now)).isEqualTo("It can start now, on node4.");
        assertThat(lab.snapshot().backlog().isEmpty()).isTrue();
    }
}
