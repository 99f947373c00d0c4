package dev.oarlock.server.service;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oarlock.core.cluster.Pool;
import dev.oarlock.server.rig.Rig;
import dev.oarlock.server.state.NodeStatus;
import dev.oarlock.server.view.GanttView;
import dev.oarlock.server.view.NodeView;
import dev.oarlock.server.view.Resource;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the service's views say of a small cluster, on which one job runs and another waits for its GPU. */
class ViewsTest {
    private Rig rig;
    private long running;
    private long waiting;

    @BeforeEach
    void start(@TempDir Path folder) {
        rig = Rig.of(folder, 1, 4, 1);
        running = rig.submit("gpu=0.75,walltime=1", "sleep 100");
        waiting = rig.submit("gpu=1,walltime=1", "sleep 100");
    }

    @AfterEach
    void stop() throws IOException {
        rig.close();
    }

    @Test
    void aNodeSaysWhoHoldsWhat() {
        NodeView node = rig.service().cluster().requireNode("NODE1");
        assertThat(node.jobs()).containsExactly(running);
        assertThat(node.gpus().get(0).jobs()).containsExactly(running);
        assertThat(node.free(Pool.Kind.GPU)).isEqualTo(250);
        assertThat(node.resources()
                        .filter(core -> core.jobs().contains(running))
                        .map(Resource::id))
                .isNotEmpty()
                .containsExactlyElementsOf(rig.service().jobs().require(running).resourceIds());
    }

    @Test
    void theWaitsOfPlainJobsAreCounted() {
        rig.advance(300);
        assertThat(rig.service().counters().started()).isEqualTo(2);
        assertThat(rig.service().counters().waitedSeconds())
                .isEqualTo(rig.stored(waiting).requireRun().timing().allocatedAt()
                        - rig.stored(waiting).submitTime())
                .isPositive();
        assertThat(rig.service().counters().ended()).containsEntry("EXITED", 2L);
    }

    @Test
    void aChartHasTheGpuOfAJobThatHasEnded() {
        long from = rig.now();
        rig.advance(150);
        List<GanttView.Bar> bars = rig.service().gantt(from, rig.now()).jobs();
        assertThat(bars).extracting(GanttView.Bar::phase).containsExactly("done", "running");
        assertThat(bars.get(0).parts()).contains(new GanttView.LaneShare("node1", 0, 750));
    }

    @Test
    void maintenanceIsPlannedWhilePlainJobsAreUnfinished() {
        long start = rig.now() + 60;
        assertThat(rig.get(rig.administration().maintenance().add(List.of(), start, start + 60, "fans", false))
                        .running())
                .containsExactly(running);
    }

    @Test
    void eventsOfTheSiteAreKeptApartFromThoseOfNodes() {
        rig.change(tx -> tx.siteEvent("PLUGIN_SKIPPED", "it is broken"));
        rig.declare("node1", NodeStatus.Mode.ABSENT);
        SiteLog log = rig.service().log();
        assertThat(log.ofSite(0).map(SiteLog.Incident::type)).containsExactly("PLUGIN_SKIPPED");
        assertThat(log.ofNodes(0)).containsOnlyKeys("node1");
        assertThat(log.outages(rig.now(), rig.now() + 10).get("node1"))
                .containsExactly(new SiteLog.Outage(rig.now(), rig.now() + 10, "Absent"));
    }
}
