package dev.oarlock.server.decision;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oarlock.core.agent.Fault;
import dev.oarlock.core.agent.HealthReport;
import dev.oarlock.core.agent.Hello;
import dev.oarlock.core.agent.RunSpec;
import dev.oarlock.core.cluster.Hardware;
import dev.oarlock.core.job.JobState;
import dev.oarlock.server.rig.Rig;
import dev.oarlock.server.state.Drain;
import dev.oarlock.server.state.NodeRow;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HealthDrainsTest {
    private static final Fault BAD_GPU = new Fault("virtual-node1-0", "memory errors");

    private Rig rig;

    @BeforeEach
    void start(@TempDir Path folder) {
        rig = Rig.of(folder, 1, 4, 2);
    }

    @AfterEach
    void stop() throws IOException {
        rig.close();
    }

    private void find(Fault... faults) {
        rig.scheduler().listener().checked(new HealthReport("node1", List.of(faults)));
        rig.settle();
    }

    @Test
    void aBadGpuTakesNoJobWhileTheRestOfItsNodeDoes() {
        find(BAD_GPU);
        long first = rig.submit("gpu=1", "sleep 100");
        long second = rig.submit("gpu=1", "sleep 100");
        assertThat(rig.nodes.liveOn("node1").get(0).host("node1").gpus())
                .extracting(RunSpec.BoundGpu::index)
                .containsExactly(1);
        assertThat(List.of(rig.state(first), rig.state(second))).containsExactly(JobState.RUNNING, JobState.WAITING);
        find();
        assertThat(rig.state(second)).isEqualTo(JobState.RUNNING);
    }

    @Test
    void aJobOnAGpuThatFailsRunsOnAndIsToldOnce() {
        long job = rig.submit("gpu=2", "sleep 100");
        find(BAD_GPU);
        find(BAD_GPU);
        assertThat(rig.state(job)).isEqualTo(JobState.RUNNING);
        assertThat(rig.eventTypes(job)).containsExactly("GPU_FAULT");
    }

    @Test
    void recoveryLeavesTheAdministratorsDrain() {
        find(Fault.ofNode("disk full"), Fault.ofNode("no scratch"));
        long job = rig.submit("core=1", "sleep 100");
        assertThat(rig.node("node1").reason()).isEqualTo("drained: disk full; no scratch");
        rig.change(tx -> {
            NodeRow node = tx.nodes().node(1);
            tx.put(node.withStatus(node.status()
                    .withDrain(new Drain("new fans", node.status().drain().byHealth()))));
        });
        find();
        assertThat(rig.node("node1").reason()).isEqualTo("drained: new fans");
        assertThat(rig.state(job)).isEqualTo(JobState.WAITING);
    }

    @Test
    void aFaultInTheHelloComesBeforeAnyLaunch() {
        rig.nodes.cut("node1");
        long job = rig.submit("gpu=2", "sleep 100");
        Hardware hardware = rig.state().nodes().node(1).hardware();
        rig.scheduler()
                .listener()
                .connected(new Hello(
                        List.of(new Hello.OfferedNode(hardware, true, List.of(), List.of(BAD_GPU))), List.of()));
        rig.settle();
        assertThat(rig.node("node1").connected()).isTrue();
        assertThat(rig.state(job)).isEqualTo(JobState.WAITING);
    }
}
