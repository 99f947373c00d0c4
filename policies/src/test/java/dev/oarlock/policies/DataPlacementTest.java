package dev.oarlock.policies;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oarlock.core.cluster.ClusterFile;
import dev.oarlock.core.data.Bytes;
import dev.oarlock.core.data.Caches;
import dev.oarlock.core.plan.result.Cycle;
import dev.oarlock.core.request.Walltime;
import dev.oarlock.core.workload.Job;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Placement by data is the planner's, so it must hold under every policy. Nodes copy a megabyte a second. */
class DataPlacementTest {
    private static Lab lab(String policy) {
        return new Lab(policy, ClusterFile.uniform(2, 4, 0), Lab.SHIPPED);
    }

    private static void hold(Lab lab, int node, String path, long megabytes) {
        lab.workload.setCaches(lab.workload.caches().reported(node, Map.of(path, megabytes * Bytes.MB), Bytes.MB));
    }

    private static Job.Builder reading(Lab lab, String path) {
        return lab.job("host=1").inputs(List.of(path));
    }

    /** The second node has /a, and is busy for so long. The first has /b. */
    private static Lab withBusyHolder(String policy, long seconds) {
        Lab lab = lab(policy);
        lab.run("{host='node2'}/host=1,walltime=" + Walltime.text(seconds));
        hold(lab, 1, "/b", 30);
        hold(lab, 2, "/a", 30);
        return lab;
    }

    @ParameterizedTest
    @ValueSource(strings = {"fifo", "sjf", "easy", "conservative", "fairshare", "random", "round-robin", "dqn", "ppo"})
    void aJobGoesWhereItsInputsAreAndWaitsNoLongerThanTheCopyWouldTake(String policy) {
        Lab idle = lab(policy);
        hold(idle, 2, "/a", 30);
        assertThat(idle.hosts(idle.run(reading(idle, "/a")))).isEqualTo("node2");

        Lab lab = withBusyHolder(policy, 20);
        long job = lab.submit(reading(lab, "/a"));
        assertThat(lab.why(job)).startsWith("Waiting for node2, which has its inputs.");
        Cycle cycle = lab.cycle();
        assertThat(cycle.starts()).isEmpty();
        assertThat(cycle.nextInstant()).isEqualTo(Lab.T0 + 30);
        lab.now += 29;
        assertThat(lab.started()).isEmpty();
        lab.now += 1;
        assertThat(lab.started()).containsExactly(job);
        assertThat(lab.hosts(job)).isEqualTo("node1");
    }

    @Test
    void aLongerWaitIsOnlyForAJobThatNeedsNoCopy() {
        Lab alone = withBusyHolder("fifo", 100);
        assertThat(alone.hosts(alone.run(reading(alone, "/a")))).isEqualTo("node1");

        Lab lab = withBusyHolder("fifo", 100);
        long first = lab.submit(reading(lab, "/a"));
        long second = lab.submit(reading(lab, "/b"));
        assertThat(lab.started()).containsExactly(second);
        lab.end(1);
        assertThat(lab.started()).containsExactly(first);
        assertThat(lab.hosts(first)).isEqualTo("node2");
    }

    @Test
    void onlyAsManyWaitAsTheHolderCanServeInTime() {
        Lab lab = withBusyHolder("easy", 20);
        lab.submit(reading(lab, "/a"));
        long second = lab.submit(reading(lab, "/a"));
        assertThat(lab.started()).containsExactly(second);
    }

    @Test
    void noJobWaitsIfTheSiteOrItsDeadlineSaysSo() {
        Lab hurried = withBusyHolder("easy", 20);
        assertThat(hurried.hosts(hurried.run(reading(hurried, "/a").deadline(Lab.T0 + 2 * Lab.HOUR))))
                .isEqualTo("node1");

        Lab blind = lab("easy");
        blind.workload.setCaches(Caches.of(false, 600));
        hold(blind, 2, "/a", 30);
        assertThat(blind.hosts(blind.run(reading(blind, "/a")))).isEqualTo("node1");
    }

    @Test
    void eachRunningJobIsPairedWithTheOneThatThenTakesItsPlace() {
        Lab lab = lab("fairshare");
        lab.workload.ran(
                Job.builder(1, "ada", 0, List.of(lab.request("host=1"))).build(), 0, 600);
        long early = lab.run(reading(lab, "/1"));
        lab.now += 100;
        lab.run(reading(lab, "/2"));
        long third = lab.submit(reading(lab, "/3"));
        lab.submit(reading(lab, "/4"));
        lab.submit(reading(lab, "/5"));
        assertThat(lab.planner.successors(lab.snapshot(), lab.now))
                .map(next -> next.job().inputs() + " " + next.nodes().get(0).name() + " " + (next.soonest() - Lab.T0))
                .containsExactly("[/3] node1 600", "[/4] node2 700");
        lab.end(early);
        assertThat(lab.started()).containsExactly(third);
    }
}
