package dev.oarlock.server.controller;

import static dev.oarlock.core.job.JobState.ERROR;
import static dev.oarlock.core.job.JobState.RUNNING;
import static dev.oarlock.core.job.JobState.TERMINATED;
import static dev.oarlock.core.job.JobState.WAITING;
import static dev.oarlock.server.rig.Rig.job;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.oarlock.core.agent.Outcome;
import dev.oarlock.core.agent.RunSpec;
import dev.oarlock.core.agent.ToAgent;
import dev.oarlock.core.cluster.ClusterFile;
import dev.oarlock.core.cluster.Hardware;
import dev.oarlock.core.cluster.Pool;
import dev.oarlock.core.filter.Filter;
import dev.oarlock.core.job.JobState;
import dev.oarlock.server.rig.FakeClock;
import dev.oarlock.server.rig.Rig;
import dev.oarlock.server.state.Drain;
import dev.oarlock.server.state.Ending;
import dev.oarlock.server.state.NodeStatus;
import dev.oarlock.server.state.PoolRow;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Two nodes of four cores and two GPUs, which fail in every way. */
class NodeFailureTest {
    private Rig rig;

    @BeforeEach
    void start(@TempDir Path folder) {
        rig = new Rig(folder, "give_up_node_after = 1h", ClusterFile.uniform(2, 4, 2));
    }

    @AfterEach
    void stop() throws IOException {
        rig.close();
    }

    @Test
    void aSilentNodeKeepsItsJobsAndTheirTrueEnds() {
        long id = rig.submit("host=2", "sleep 10; exit 4");
        rig.nodes.cut("node1");
        rig.advance(100);
        assertThat(rig.node("node1").state()).isEqualTo("Suspected");
        assertThat(rig.state(id)).isEqualTo(RUNNING);

        rig.nodes.heal("node1");
        rig.settle();

        assertThat(rig.stored(id).ending().exitStatus()).isEqualTo(4);
        assertThat(rig.stored(id).stopTime()).isEqualTo(FakeClock.START + 10);
    }

    @Test
    void aLaunchThatWasLostWithTheServerIsSentAgainOnce() {
        long id = rig.service()
                .submissions()
                .submit(Rig.ANN, job("host=2", "sleep 5").build(), notice -> {})
                .join()
                .firstJob();

        rig.restart(3);
        rig.restart(1);
        rig.advance(4);

        assertThat(rig.state(id)).isEqualTo(TERMINATED);
        assertThat(rig.nodes.started()).hasSize(1);
    }

    @Test
    void aJobIsQueuedAgainAfterANodeFailureOnlyIfItAsked() {
        Filter node1 = Filter.parse("host='node1'");
        long plain = rig.submit(job("core=1", "sleep 50").filter(node1));
        long asked = rig.submit(job("core=1", "sleep 50").filter(node1).types(List.of("requeue")));

        rig.nodes.wipe("node1");
        rig.advance(60);

        assertThat(rig.stored(plain).ending().cause()).isEqualTo(Ending.Cause.NODE_FAILURE);
        assertThat(rig.state(asked)).isEqualTo(TERMINATED);
        assertThat(rig.nodes.started())
                .extracting(start -> start.spec().job().id())
                .containsExactly(plain, asked, asked);
    }

    @Test
    void aRunThatWasGivenUpIsStoppedBeforeItsNodeTakesAnother() {
        rig.nodes.cleanUpIn(5);
        long id = rig.submit("host=2,walltime=9", "sleep 30000");
        rig.nodes.cut("node1");
        rig.advance(3605);
        assertThat(rig.node("node1").state()).isEqualTo("Dead");
        assertThat(rig.state(id)).isEqualTo(ERROR);

        rig.declare("node1", NodeStatus.Mode.ALIVE);
        long next = rig.submit("host=2", "true");
        rig.nodes.heal("node1");
        rig.settle();
        rig.advance(4);
        assertThat(rig.state(next)).isEqualTo(WAITING);
        rig.advance(1);
        assertThat(rig.stored(next).startTime()).isEqualTo(rig.now());
    }

    @Test
    void aRunThatTheDatabaseNeverStartedIsLeftAlone() {
        long known = rig.submit("core=1", "sleep 5");
        RunSpec real = rig.nodes.started().get(0).spec();
        String node = real.hosts().get(0).name();
        RunSpec.Command longer = new RunSpec.Command("sleep 50", false, "/", "", "", Map.of());
        rig.nodes.send(
                node,
                new ToAgent.Launch(
                        node, new RunSpec(new UUID(7, known), 0, real.job(), longer, real.timing(), real.hosts(), "")));
        rig.settle();

        rig.advance(49);
        assertThat(rig.state(known)).isEqualTo(TERMINATED);
        assertThat(rig.node(node).state()).isEqualTo("Suspected");
        assertThat(rig.nodes.liveOn(node)).hasSize(1);
        rig.advance(1);
        assertThat(rig.node(node).state()).isEqualTo("Alive");
    }

    @Test
    void aNodeThatKeepsFailingLaunchesIsDrainedAndEatsNoJob() {
        rig.nodes.failLaunches("node1", 1000);

        long array = rig.submit(job("host=1", "sleep 20").array(Rig.array(6)));
        rig.advance(200);

        assertThat(rig.service().waiters().ended(array).join()).isEmpty();
        assertThat(rig.node("node1").drained()).isTrue();
        assertThat(rig.node("node1").reason()).contains("the spool is read-only");
    }

    @Test
    void aNodeWhoseDiskWasFullTakesJobsAgainByItself() {
        rig.nodes.failLaunches("node1", 3, Outcome.Cause.SPOOL_FAILURE);

        long array = rig.submit(job("host=1", "sleep 20").array(Rig.array(6)));
        rig.advance(200);
        long whole = rig.submit(job("host=2", "true"));
        rig.advance(10);

        assertThat(rig.service().waiters().ended(array).join()).isEmpty();
        assertThat(rig.stored(whole).state()).isEqualTo(JobState.TERMINATED);
    }

    @Test
    void aReservationMovesOffADeadNodeAndEndsIfNoneIsLeft() {
        long moved = rig.submit(job("host=1,walltime=0:1", "true").reservedFor(rig.now() + 100));
        long missed = rig.submit(job("host=2,walltime=0:1", "true").reservedFor(rig.now() + 200));

        rig.declare("node1", NodeStatus.Mode.DEAD);
        rig.advance(300);

        assertThat(rig.stored(moved).startTime()).isEqualTo(FakeClock.START + 100);
        assertThat(rig.stored(missed).ending().cause()).isEqualTo(Ending.Cause.RESERVATION_MISSED);
    }

    @Test
    void aGpuKeepsItsPoolWhenItsIndexChanges() {
        Hardware was = rig.state().nodes().node(1).hardware();
        Hardware.Gpu second = was.gpus().get(1);
        PoolRow pool = gpus().get(1);
        rig.change(tx -> tx.put(pool.withDrain(new Drain("flaky", ""))));

        Hardware.Gpu alone = new Hardware.Gpu(0, second.uuid(), second.model(), second.memoryMb(), 0, List.of());
        rig.nodes.install(new Hardware("node1", was.coresPerSocket(), was.memoryMb(), List.of(alone), Map.of()));
        rig.settle();

        assertThat(gpus())
                .extracting(PoolRow::id, PoolRow::index, gpu -> gpu.drain().reason())
                .containsExactly(tuple(pool.id(), 0, "flaky"));
    }

    private List<PoolRow> gpus() {
        return rig.state().nodes().poolsOf(1).stream()
                .filter(pool -> pool.kind() == Pool.Kind.GPU)
                .toList();
    }
}
