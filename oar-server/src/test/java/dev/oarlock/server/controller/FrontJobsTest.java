package dev.oarlock.server.controller;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oarlock.core.agent.Outcome;
import dev.oarlock.core.agent.RunReport;
import dev.oarlock.core.cluster.ClusterFile;
import dev.oarlock.core.job.JobState;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.decision.RunReports;
import dev.oarlock.server.rig.Rig;
import dev.oarlock.server.state.Ending;
import dev.oarlock.server.state.NodeStatus;
import java.io.IOException;
import java.nio.file.Path;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Deploy and cosystem jobs, and what the site's hooks report. */
class FrontJobsTest {
    @TempDir
    Path folder;

    private Rig rig;

    @BeforeEach
    void open() {
        rig = new Rig(
                folder,
                "deploy_host = front\ncosystem_host = front\ngive_up_node_after = 0:05\n",
                ClusterFile.parse("nodes", """
name,cpus,cores,memory_mb,gpus,gpu_model,deploy
front,1,2,4096,0,,NO
node1,1,4,4096,0,,YES
node2,1,4,4096,0,,YES
"""));
    }

    @AfterEach
    void close() throws IOException {
        rig.close();
    }

    @Test
    void aDeployJobRunsOnItsFrontAndOutlivesItsNodesAgents() {
        long job = rig.submit("host=2", "sleep 1000", "deploy");
        assertThat(rig.hostsOf(job)).containsExactly("node1", "node2");
        assertThat(rig.nodes.liveOn("front")).hasSize(1);
        assertThat(rig.nodes.liveOn("node1")).isEmpty();

        rig.nodes.cut("node1");
        rig.declare("node2", NodeStatus.Mode.ABSENT);
        rig.advance(700);
        rig.restart(1);
        rig.nodes.heal("node1");
        rig.declare("node2", NodeStatus.Mode.ALIVE);
        long next = rig.submit("host=3", "true");
        assertThat(rig.state(job)).isEqualTo(JobState.RUNNING);
        assertThat(rig.state(next)).isEqualTo(JobState.WAITING);

        rig.advance(400);
        assertThat(rig.stored(job).succeeded()).isTrue();
        assertThat(rig.stored(next).succeeded()).isTrue();
    }

    @Test
    void whatAFailedStartWouldHaveTakenGoesToTheNextJob() {
        rig.declare("front", NodeStatus.Mode.ABSENT);
        rig.submit("host=2", "sleep 100");
        long doomed = rig.submit("host=2,walltime=0:10", "sleep 100", "deploy");
        long next = rig.submit("host=2,walltime=9", "sleep 100");
        rig.advance(110);
        assertThat(rig.stored(doomed).ending().cause()).isEqualTo(Ending.Cause.LAUNCH_FAILURE);
        assertThat(rig.state(next)).isEqualTo(JobState.RUNNING);
    }

    @Test
    void aCosystemJobEndsWithItsFront() {
        long job = rig.submit("{host='node1'}/core=2", "sleep 1000", "cosystem");
        rig.declare("front", NodeStatus.Mode.DEAD);
        assertThat(rig.stored(job).ending().cause()).isEqualTo(Ending.Cause.NODE_FAILURE);

        long next = rig.submit("core=2", "true", "cosystem");
        assertThat(rig.stored(next).ending().message()).contains("front, which is not a node in service");
    }

    @Test
    void aDeployJobTakesOnlyWholeNodesThatAreOpenToIt() {
        assertThatThrownBy(() -> rig.submit("host=1/core=2", "true", "deploy")).hasMessageContaining("whole nodes");
        assertThatThrownBy(() -> rig.submit("host=3", "true", "deploy")).isInstanceOf(Refusal.class);
    }

    @Test
    void aFailedEpilogueDrainsTheNodeAndLeavesTheJobItsStatus() {
        long job = rig.submit("{host='node1'}/core=1", "sleep 1000");
        report(job, new Outcome(Outcome.Cause.EXITED, 0, "", rig.now() * 1000, 0, "/scratch is busy"));

        assertThat(rig.stored(job).succeeded()).isTrue();
        assertThat(rig.eventTypes(job)).contains("EPILOGUE_ERROR");
        assertThat(rig.node("node1").reason()).isEqualTo("drained: the epilogue of job 1 failed: /scratch is busy");
    }

    private void report(long job, Outcome outcome) {
        UUID run = rig.stored(job).requireRun().uuid();
        rig.change(tx -> RunReports.take(tx, new RunReport(run, "node1", RunReport.Phase.ENDED, 0, false, outcome)));
    }
}
