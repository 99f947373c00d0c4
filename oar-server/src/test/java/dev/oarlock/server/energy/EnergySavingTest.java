package dev.oarlock.server.energy;

import static dev.oarlock.server.rig.Rig.job;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.oarlock.core.cluster.ClusterFile;
import dev.oarlock.core.job.JobState;
import dev.oarlock.server.admin.NodeSettings;
import dev.oarlock.server.config.EnergySettings;
import dev.oarlock.server.rig.Rig;
import dev.oarlock.server.state.NodeRow;
import dev.oarlock.server.state.SiteEvent;
import java.io.IOException;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EnergySavingTest {
    private static final String SETTINGS = "sleep_command=true\nwake_command=true\nsleep_after=2m\nwake_seconds=60\n";

    @TempDir
    Path folder;

    private Rig rig(String more) {
        return new Rig(folder, SETTINGS + more, ClusterFile.uniform(3, 4, 0));
    }

    private static List<String> asleep(Rig rig) {
        return rig.state().nodes().all().stream()
                .filter(node -> node.status().asleep())
                .map(NodeRow::name)
                .toList();
    }

    @Test
    void idleNodesSleepAndOnlyThoseThatAreNeededWake() throws IOException {
        try (Rig rig = rig("")) {
            rig.submit("core=1,walltime=2", "sleep 5000");
            rig.live(100);
            assertThat(asleep(rig)).isEmpty();
            rig.live(30);
            assertThat(asleep(rig)).containsExactly("node2", "node3");

            long small = rig.submit("core=2", "sleep 1");
            long whole = rig.submit("host=1", "sleep 100");
            assertThat(rig.hostsOf(small)).containsExactly("node1");
            assertThat(rig.service().jobs().explain(whole).orElseThrow().text(ZoneOffset.UTC, rig.now()))
                    .contains("wake");
            rig.restart(1);
            rig.live(15);
            assertThat(rig.state(whole)).isEqualTo(JobState.RUNNING);
            assertThat(asleep(rig)).hasSize(1);
        }
    }

    @Test
    void nodesWakeInTimeForAReservationAndStayUpForIt() throws IOException {
        try (Rig rig = rig("")) {
            long start = rig.now() + 600;
            long reserved = rig.submit(job("host=3,walltime=1", "sleep 10").reservedFor(start));
            rig.live(450);
            assertThat(asleep(rig)).hasSize(3);
            rig.live(150);
            assertThat(rig.power.wokenAt().values())
                    .hasSize(3)
                    .allMatch(time -> time >= start - 90 && time <= start - 60);
            assertThat(rig.stored(reserved).startTime()).isEqualTo(start);
        }
    }

    @Test
    void spareNodesAndExemptOnesStayOn() throws IOException {
        try (Rig rig = rig("keep_awake=1")) {
            rig.live(150);
            assertThat(asleep(rig)).containsExactly("node2", "node3");
            rig.submit("host=1", "sleep 1000");
            rig.live(15);
            assertThat(asleep(rig)).containsExactly("node3");
            rig.get(rig.administration()
                    .nodes()
                    .set(
                            List.of("node3"),
                            new NodeSettings.NodeEdit(
                                    Optional.empty(), Optional.empty(), Set.of(), Map.of("power_saving", "no"))));
            rig.live(200);
            assertThat(asleep(rig)).containsExactly("node2");
        }
    }

    @Test
    void thePlanGoesRoundNodesThatDoNotFollow() throws IOException {
        try (Rig rig = rig("")) {
            rig.power.jam("node3");
            rig.live(220);
            assertThat(asleep(rig)).containsExactly("node1", "node2");
            rig.submit("host=1,walltime=5", "sleep 9000");

            rig.power.jam("node1");
            long id = rig.submit("host=1", "sleep 1000");
            rig.live(210);
            assertThat(rig.hostsOf(id)).containsExactly("node2");
            assertThat(rig.node("node1").state()).isEqualTo("Suspected");
            assertThat(rig.history().siteEvents(0))
                    .extracting(SiteEvent::type)
                    .contains("HALT_FAILED", "WAKEUP_FAILED");
        }
    }

    @Test
    void theSitesCommandGetsTheNamesBothWaysAndItsFailureIsTold() {
        Path seen = folder.resolve("seen");
        List<String> failures = new CopyOnWriteArrayList<>();
        EnergySettings settings = new EnergySettings("{ cat; echo \"$#:$2\"; } >" + seen + "; exit 3", "true", 1, 0);
        new SiteCommands(settings, failures::add).sleep(List.of("node1", "node 2"));
        await().until(() -> !failures.isEmpty());
        assertThat(seen).hasContent("node1\nnode 2\n2:node 2\n");
        assertThat(failures.get(0)).contains("sleep_command", "exited with 3");
    }
}
