package dev.oarlock.sim.generate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.within;

import dev.oarlock.core.cluster.Amounts;
import dev.oarlock.core.cluster.ClusterFile;
import dev.oarlock.core.cluster.Hardware;
import dev.oarlock.core.policy.Policies;
import dev.oarlock.core.replay.Replay;
import dev.oarlock.core.replay.Schedule;
import dev.oarlock.core.replay.Setup;
import dev.oarlock.core.replay.TraceJob;
import dev.oarlock.sim.trace.Pod;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class GenerateTest {
    private static final List<Hardware> MIXED = ClusterFile.parse("""
            name,cpus,cores,memory_mb,gpus,gpu_model
            a1,2,64,524288,8,A100
            a2,2,64,524288,8,A100
            t1,1,16,65536,1,T4
            c1,2,96,262144,0,
            """);

    static Stream<List<Hardware>> clusters() {
        return Stream.of(
                MIXED, ClusterFile.uniform(16, 24, 0), ClusterFile.uniform(3, 2, 4), ClusterFile.uniform(1, 1, 0));
    }

    @ParameterizedTest
    @MethodSource("clusters")
    void everyJobFitsAndTheLoadIsTheOneAskedFor(List<Hardware> nodes) {
        List<TraceJob> jobs = SyntheticWorkload.generate(nodes, 1000, 20, 0.5, 3);
        Schedule schedule = new Replay(
                        Setup.of(nodes).withPolicy("easy", ""), Policies.onClassPath(), 1, jobs, Replay.Observer.NONE)
                .run();
        assertThat(schedule.neverStarted()).isZero();
        Amounts used = IntStream.range(0, jobs.size())
                .mapToObj(rank -> schedule.amounts(rank).times(jobs.get(rank).run()))
                .reduce(Amounts.NONE, Amounts::plus);
        Amounts offered = schedule.cluster()
                .capacity()
                .times(jobs.get(999).submitTime() - jobs.get(0).submitTime());
        assertThat(Math.max((double) used.cores() / offered.cores(), used.gpus() / Math.max(1, offered.gpus())))
                .isCloseTo(0.5, within(0.05));
    }

    @Test
    void theSeedDecides() {
        assertThat(SyntheticWorkload.generate(MIXED, 50, 5, 1, 7))
                .isEqualTo(SyntheticWorkload.generate(MIXED, 50, 5, 1, 7))
                .isNotEqualTo(SyntheticWorkload.generate(MIXED, 50, 5, 1, 8));
    }

    @Test
    void aBatchKeepsTheBurstsAndFillsTheGpus() {
        List<Hardware> nodes = ClusterFile.uniform(1, 8, 2);
        List<Pod> pods =
                List.of(pod(1500, 1000, 90_000), pod(9000, 1100, 50), pod(1000, 1200, 200), pod(1000, 70_000, 200));
        List<Pod> batch = PodBatches.cut(PodBatches.suitable(pods, nodes), nodes, 1);
        assertThat(batch)
                .extracting(Pod::cpuMilli, Pod::created, Pod::run)
                .containsExactly(tuple(2000L, 0L, 3600L), tuple(1000L, 500L, 200L), tuple(1000L, 2000L, 200L));
    }

    private static Pod pod(long cpuMilli, long created, long run) {
        return new Pod("p", cpuMilli, 1, 1, 1000, "", "", "", created, created + 5, created + 5 + run);
    }
}
