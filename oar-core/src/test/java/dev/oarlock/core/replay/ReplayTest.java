package dev.oarlock.core.replay;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.oarlock.core.cluster.ClusterFile;
import dev.oarlock.core.policy.Backfilling;
import dev.oarlock.core.policy.Order;
import dev.oarlock.core.policy.Pass;
import dev.oarlock.core.policy.Policies;
import dev.oarlock.core.policy.Policy;
import dev.oarlock.core.request.Request;
import dev.oarlock.core.workload.Job;
import dev.oarlock.core.workload.Queue;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ReplayTest {
    private static final Policies POLICIES = new Policies(
            List.of(
                    policy("easy", pass -> pass.schedule(Order.ARRIVAL, Backfilling.EASY)),
                    policy("fifo", pass -> pass.schedule(Order.ARRIVAL, Backfilling.NONE)),
                    policy("idle", pass -> {}),
                    policy("broken", pass -> {
                        throw new IllegalStateException("a bug");
                    })),
            List.of());
    private static final Setup FOUR_CORES =
            Setup.of(ClusterFile.uniform(1, 4, 0)).withPolicy("easy", "");

    private static Policy policy(String name, Consumer<Pass> turn) {
        return new Policy() {
            @Override
            public String name() {
                return name;
            }

            @Override
            public void schedule(Pass pass) {
                turn.accept(pass);
            }
        };
    }

    private static Job.Builder job(long id, long submit, String request, long walltime) {
        return Job.builder(
                id, "user" + id % 2, submit, List.of(Request.stored(request).withWalltime(walltime)));
    }

    private static TraceJob cores(long id, long submit, int cores, long walltime, long run) {
        return TraceJob.of(job(id, submit, "/core=" + cores, walltime).build(), run);
    }

    private static Schedule replay(Setup setup, TraceJob... jobs) {
        return new Replay(setup, POLICIES, 1, List.of(jobs), Replay.Observer.NONE).run();
    }

    private static long[] starts(Schedule schedule) {
        return IntStream.range(0, schedule.size()).mapToLong(schedule::start).toArray();
    }

    @Test
    void aJobStartsOnWhatIsReleasedAtTheSameInstant() {
        Schedule schedule = replay(FOUR_CORES, cores(1, 100, 4, 500, 50), cores(2, 150, 4, 500, 10));
        assertThat(starts(schedule)).containsExactly(100, 150);
        assertThat(schedule.makespan()).isEqualTo(60);
    }

    @Test
    void policiesSeeWalltimesAndAJobIsStoppedAtItsOwn() {
        TraceJob[] jobs = {
            cores(1, 0, 3, 100, 999), cores(2, 1, 4, 10, 10), cores(3, 2, 1, 200, 1), cores(4, 3, 1, 50, 50)
        };
        assertThat(starts(replay(FOUR_CORES, jobs))).containsExactly(0, 100, 110, 3);
        assertThat(starts(replay(FOUR_CORES.withPolicy("fifo", ""), jobs))).containsExactly(0, 100, 110, 110);
    }

    @Test
    void dependenciesEarliestStartsAndReservationsHold() {
        Schedule schedule = replay(
                FOUR_CORES,
                cores(1, 0, 1, 100, 30),
                TraceJob.of(job(2, 0, "/core=1", 100).parents(List.of(1L)).build(), 10),
                TraceJob.of(job(3, 0, "/core=1", 100).notBefore(70).build(), 10),
                new TraceJob("4", job(4, 0, "/core=4", 100).notBefore(200).build(), 100, true, TraceJob.UNKNOWN),
                cores(5, 150, 1, 100, 1));
        assertThat(starts(schedule)).containsExactly(0, 30, 70, 200, 300);
        assertThat(schedule.waited(2)).isZero();
    }

    @Test
    void aBestEffortJobGivesWayAtOnce() {
        Setup setup = FOUR_CORES.withQueues(
                List.of(new Queue("default", 1, "easy", "", true), new Queue("besteffort", 0, "easy", "", true)));
        Schedule schedule = replay(
                setup,
                TraceJob.of(
                        job(1, 0, "/core=4", 1000)
                                .queue("besteffort")
                                .bestEffort(true)
                                .build(),
                        1000),
                TraceJob.of(job(2, 40, "/core=4", 100).queue("gone").build(), 10));
        assertThat(starts(schedule)).containsExactly(0, 40);
        assertThat(schedule.end(0)).isEqualTo(40);
        assertThat(schedule.preemptions()).isEqualTo(1);
    }

    @Test
    void aPolicyThatFailsOrStartsNothingIsFoundOut() {
        TraceJob[] jobs = {cores(1, 0, 1, 10, 10), cores(2, 60, 1, 10, 10)};
        Schedule broken = replay(FOUR_CORES.withPolicy("broken", ""), jobs);
        assertThat(starts(broken)).containsExactly(0, 60);
        assertThat(broken.fallbacks()).isEqualTo(2);
        Schedule idle = replay(FOUR_CORES.withPolicy("idle", ""), jobs);
        assertThat(idle.neverStarted()).isEqualTo(2);
        assertThat(idle.waited(0)).isEqualTo(60);
    }

    @Test
    void jobsOutOfOrderAreABug() {
        assertThatThrownBy(() -> replay(FOUR_CORES, cores(1, 5, 1, 10, 10), cores(2, 4, 1, 10, 10)))
                .isInstanceOf(IllegalArgumentException.class);
    }

    @Test
    void waitsAreMeasuredAsDefined() {
        Metrics metrics =
                Metrics.ofReplay(FOUR_CORES, POLICIES, 1, List.of(cores(1, 0, 4, 95, 95), cores(2, 0, 2, 5, 5)));
        assertThat(metrics.totalWait()).isEqualTo(95);
        assertThat(metrics.medianWait()).isZero();
        assertThat(metrics.p99Wait()).isEqualTo(95);
        assertThat(metrics.meanCompletion()).isEqualTo(97.5);
        assertThat(metrics.meanBoundedSlowdown()).isEqualTo((1 + 100.0 / 10) / 2);
        assertThat(metrics.cpuAllocation()).isEqualTo(390.0 / 400);
        assertThat(metrics.meanQueueLength()).isEqualTo(0.95);
        assertThat(metrics.maxQueueLength()).isEqualTo(1);
        assertThat(metrics.fairness()).isEqualTo(11.0 * 11 / (2 * 101));
        assertThat(metrics.meanUserWait()).isEqualTo(47.5);
        assertThat(metrics.worstUserWait()).isEqualTo(95);
    }

    @Test
    void nodesAreMeasuredAsDefined() {
        Setup setup = Setup.of(ClusterFile.uniform(2, 8, 2)).withPolicy("easy", "");
        List<TraceJob> jobs = List.of(TraceJob.of(
                job(1, 0, "/host=1/gpu=0.5,cores_per_host=6,mem=8G", 3600).build(), 3600));
        Meter meter = new Meter(setup.cluster(), new PowerModel(1, 11, 100, 300, 0.5));
        Metrics metrics = Metrics.of(new Replay(setup, POLICIES, 1, jobs, meter).run(), meter);
        assertThat(metrics.gpuAllocation()).isEqualTo(0.125);
        assertThat(metrics.memoryAllocation()).isEqualTo(0.125);
        assertThat(metrics.utilisation()).isEqualTo(0.25);
        // Of the 1.5 free GPUs on the first node, its 2 free cores can serve 0.5.
        assertThat(metrics.strandedGpus()).isEqualTo(1);
        assertThat(metrics.fragmentedGpus()).isEqualTo(0.5);
        assertThat(metrics.loadVariance()).isEqualTo(0.0625);
        assertThat(metrics.energyKwh()).isCloseTo((208 + 60 + 100 + 104) / 1000.0, within(1e-9));
    }

    @Test
    void theScoreWeighsRatiosToTheBaseline() {
        List<TraceJob> jobs = List.of(cores(1, 0, 3, 100, 100), cores(2, 0, 4, 100, 100), cores(3, 0, 1, 100, 100));
        Metrics easy = Metrics.ofReplay(FOUR_CORES, POLICIES, 1, jobs);
        Metrics fifo = Metrics.ofReplay(FOUR_CORES.withPolicy("fifo", ""), POLICIES, 1, jobs);
        assertThat(Score.EVEN.of(easy, easy)).isEqualTo(1);
        assertThat(new Score(0, 0, 7, 0, 0).of(fifo, easy)).isCloseTo(1 / 3.0, within(1e-9));
        double energy = (2400.0 + 5600) / (3600 + 5600);
        assertThat(Score.EVEN.of(fifo, easy))
                .isCloseTo(Math.pow(4 / 6.0 * (2 / 3.0) / 3 * energy * 0.5, 0.2), within(1e-9));
        Metrics nobodyWaits = Metrics.ofReplay(FOUR_CORES, POLICIES, 1, jobs.subList(0, 1));
        assertThat(Score.EVEN.of(nobodyWaits, nobodyWaits)).isEqualTo(1);
    }
}
