package dev.oarlock.policies;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oarlock.core.cluster.ClusterFile;
import dev.oarlock.core.cluster.Node;
import dev.oarlock.core.workload.Account;
import dev.oarlock.core.workload.FairShare;
import dev.oarlock.core.workload.Queue;
import dev.oarlock.core.workload.Quota;
import dev.oarlock.core.workload.Scope;
import dev.oarlock.core.workload.Usage;
import java.util.List;
import java.util.Set;
import java.util.function.LongFunction;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PoliciesTest {
    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            # Job 1 holds 2 of 4 hosts for an hour. Each job is hosts x hours.
            # scenario                                   | policy       | jobs 2..          | started
            a wide job is not overtaken                  | fifo         | 1x1 4x1 1x1       | 2
            the shortest goes first                      | sjf          | 2x3 2x2           | 3
            and is not overtaken either                  | sjf          | 1x3 4x2           | ''
            a job that ends in time backfills            | easy         | 4x1 1x2 1x1       | 4
            so does one that the head can spare          | easy         | 3x1 1x5 1x5       | 3
            only the head is protected                   | easy         | 3x1 4x1 1x5       | 4
            every job ahead is protected                 | conservative | 3x1 4x1 1x5 1x2   | 5
            the smallest area goes first                 | saf          | 2x2 1x3 1x2       | 4 3
            one user is served by arrival                | fairshare    | 3x1 4x1 1x5 1x2   | 4
            """)
    void startsTheRightJobs(String scenario, String policy, String jobs, String started) {
        Lab lab = new Lab(policy);
        lab.run("host=2");
        Stream.of(jobs.split(" ", -1)).forEach(job -> lab.submit("host=" + job.replace("x", ",walltime=")));
        assertThat(lab.started().stream().map(String::valueOf).collect(Collectors.joining(" ")))
                .isEqualTo(started);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            # node2 has 6 of its cores in use, and then node3 has 1.
            first         | node1
            best          | node2
            spread        | node1
            round-robin   | node4
            fragmentation | node2
            """)
    void placesAJob(String placement, String host) {
        Lab lab = new Lab("easy");
        lab.run("{host='node2'}/core=6");
        lab.run("{host='node3'}/core=1");
        lab.queues(new Queue("default", 1, "easy", placement, true));
        assertThat(lab.hosts(lab.run("core=2"))).isEqualTo(host);
    }

    @Test
    void fragmentationKeepsCoresNextToIdleGpus() {
        Lab lab = new Lab(
                "easy", ClusterFile.parse("name,cores,memory_mb,gpus\ngpu,8,800,2\nplain,64,6400,0"), Lab.SHIPPED);
        lab.queues(new Queue("default", 1, "fairshare", "", true));
        assertThat(lab.hosts(lab.run("core=4"))).isEqualTo("plain");
    }

    @Test
    void chanceRepeatsForASeedAndReachesEveryNode() {
        LongFunction<String> hostFor = seed -> {
            Lab lab = new Lab("random");
            lab.queues(new Queue("default", 1, "random", "", true));
            lab.workload.setSeed(seed);
            return lab.hosts(lab.run("core=1"));
        };
        List<String> hosts = LongStream.range(0, 30).mapToObj(hostFor).toList();
        assertThat(hosts).isEqualTo(LongStream.range(0, 30).mapToObj(hostFor).toList());
        assertThat(Set.copyOf(hosts)).hasSize(4);
    }

    @Test
    void aQueueOfHigherPriorityKeepsItsPlace() {
        Lab lab = new Lab("easy");
        lab.queues(new Queue("default", 2, "easy", "", true), new Queue("urgent", 5, "easy", "", true));
        lab.run("host=3");
        long low = lab.submit("host=1,walltime=2");
        long high = lab.submit(lab.job("host=4").queue("urgent"));
        assertThat(lab.started()).isEmpty();
        assertThat(List.of(lab.outlook(high), lab.outlook(low))).containsExactly("RESOURCES 1.00", "PRIORITY 2.00");
    }

    @Test
    void theLighterUserGoesFirstUntilTheOtherHasWaitedLongEnough() {
        for (long waited : List.of(0L, FairShare.DEFAULT.ageing())) {
            Lab lab = new Lab("fairshare");
            lab.workload.setUsage(new Account("ada", "default"), new Usage(1e7, 0, 0, lab.now));
            long heavy = lab.submit(lab.job("ada", "host=4"));
            lab.now += waited;
            long light = lab.submit(lab.job("bo", "host=4"));
            assertThat(lab.started()).containsExactly(waited == 0 ? light : heavy);
        }
    }

    @Test
    void gpuHoursAndRunningJobsCountTowardsAShare() {
        Lab lab = new Lab("fairshare");
        lab.run(lab.job("ada", "gpu=2/core=1"));
        lab.run(lab.job("bo", "core=6"));
        lab.submit(lab.job("ada", "host=2"));
        long lighter = lab.submit(lab.job("bo", "host=2"));
        assertThat(lab.started()).containsExactly(lighter);
    }

    @Test
    void usersTakeTurnsWithinOneCycle() {
        Lab lab = new Lab("fairshare");
        for (String user : List.of("ada", "ada", "ada", "ada", "bo", "bo", "bo", "bo")) {
            lab.submit(lab.job(user, "host=1"));
        }
        assertThat(lab.started()).containsExactly(1L, 5L, 2L, 6L);
    }

    @ParameterizedTest
    @ValueSource(strings = {"fifo", "sjf", "easy", "conservative", "saf", "fairshare", "round-robin", "random"})
    void aJobThatCannotRunHoldsUpNoOther(String policy) {
        Lab lab = new Lab(policy);
        lab.run("host=1,walltime=9");
        lab.set(4, Node.Availability.DOWN);
        lab.workload.setQuotas(
                List.of(new Quota(1, "bo", Scope.ALL, Scope.ALL, 0, Quota.NONE, Quota.NONE, Quota.NONE)));
        lab.submit("host=4,walltime=0:1");
        lab.submit("host=9,walltime=0:1");
        lab.submit(lab.job("host=3,walltime=0:1").deadline(lab.now + Lab.HOUR));
        lab.submit(lab.job("bo", "core=1,walltime=0:1"));
        long plain = lab.submit("host=2,walltime=20");
        assertThat(lab.started()).containsExactly(plain);
    }

    @ParameterizedTest
    @ValueSource(strings = {"fifo", "sjf", "easy", "conservative", "saf", "fairshare"})
    void aJobMovedToTheFrontGoesFirst(String policy) {
        Lab lab = new Lab(policy);
        lab.submit("host=4");
        long moved = lab.submit(lab.job("host=4,walltime=9").promotion(1));
        assertThat(lab.started()).containsExactly(moved);
    }
}
