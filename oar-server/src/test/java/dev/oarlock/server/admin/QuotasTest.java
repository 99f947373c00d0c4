package dev.oarlock.server.admin;

import static dev.oarlock.server.rig.Rig.job;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oarlock.core.cluster.ClusterFile;
import dev.oarlock.core.job.JobState;
import dev.oarlock.core.workload.Quota;
import dev.oarlock.core.workload.Scope;
import dev.oarlock.server.rig.Rig;
import dev.oarlock.server.state.NodeStatus;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class QuotasTest {
    @TempDir
    Path folder;

    @Test
    void aJobThatIsOverAQuotaByItselfIsToldAndHoldsNobodyUp() throws IOException {
        try (Rig rig = Rig.of(folder, 1, 8, 4)) {
            rig.get(rig.administration()
                    .quotas()
                    .set(new Scope(Scope.EACH, Scope.ALL, Scope.ALL), null, Map.of(Quota.Measure.GPUS, 2L)));
            long large = rig.submit("gpu=3", "sleep 10");
            assertThat(rig.state(rig.submit("gpu=2", "sleep 10"))).isEqualTo(JobState.RUNNING);
            assertThat(rig.notices).singleElement().asString().contains("alone is over", "2 gpus");
            rig.get(rig.administration()
                    .quotas()
                    .set(new Scope("ann", Scope.ALL, Scope.ALL), null, Map.of(Quota.Measure.GPUS, 3L)));
            rig.advance(30);
            assertThat(rig.state(large)).isEqualTo(JobState.TERMINATED);
        }
    }

    @ParameterizedTest
    @CsvSource({"gpu=BEST, 3", "gpu=BESTHALF, 3", "host=1/gpu=BEST, 3", "host=2/gpu=BEST, 2", "host=BEST/gpu=1, 3"})
    void asManyAsCanBeHadIsWhatTheQuotaLeaves(String request, int gpus) throws IOException {
        try (Rig rig = Rig.of(folder, 4, 8, 4)) {
            rig.get(rig.administration()
                    .quotas()
                    .set(new Scope("ann", Scope.ALL, Scope.ALL), null, Map.of(Quota.Measure.GPUS, 3L)));
            long first = rig.submit(request + ",walltime=0:1", "sleep 50");
            long second = rig.submit(request + ",walltime=0:1", "sleep 50");
            long reserved =
                    rig.submit(job(request + ",walltime=0:1", "sleep 50").reservedFor(rig.now() + 200));
            assertThat(rig.state(second)).isEqualTo(JobState.WAITING);
            rig.advance(300);
            assertThat(List.of(first, second, reserved))
                    .extracting(id -> rig.controller()
                            .committed()
                            .state()
                            .nodes()
                            .amountsOf(rig.stored(id).requireRun())
                            .gpuThousandths())
                    .containsOnly(gpus * 1000L);
        }
    }

    @Test
    void aReservationDoesNotMoveToNodesThatPutItOverItsQuota() throws IOException {
        try (Rig rig = new Rig(
                folder,
                "",
                ClusterFile.parse(
                        "name,cpus,cores,memory_mb,gpus,gpu_model\nnode1,1,4,4096,0,\nnode2,1,4,4096,2,A100"))) {
            rig.get(rig.administration()
                    .quotas()
                    .set(new Scope("ann", Scope.ALL, Scope.ALL), null, Map.of(Quota.Measure.GPUS, 1L)));
            long reserved = rig.submit(job("host=1", "sleep 100").reservedFor(rig.now() + 60));
            rig.declare("node1", NodeStatus.Mode.ABSENT);
            rig.advance(70);
            assertThat(rig.state(reserved)).isEqualTo(JobState.WAITING);
            rig.declare("node1", NodeStatus.Mode.ALIVE);
            assertThat(rig.hostsOf(reserved)).containsExactly("node1");
        }
    }

    @Test
    void aWeightMakesAUsersUseCountForLess() throws IOException {
        try (Rig rig = Rig.of(folder, 1, 4, 0)) {
            rig.get(rig.administration()
                    .queues()
                    .change(
                            "default",
                            new Queues.QueueEdit(
                                    Optional.empty(), Optional.of("fairshare"), Optional.empty(), Optional.empty())));
            rig.submit(Rig.ANN, job("host=1", "sleep 2000"));
            rig.submit(Rig.BOB, job("host=1", "sleep 1000"));
            rig.advance(3100);
            rig.get(rig.administration().quotas().weigh("user", "ann", 4, null));
            assertThat(rig.service().jobs().recentUse().users().get("ann")).isBetween(0.66, 0.67);
            rig.submit(Rig.ADMIN, job("host=1", "sleep 10"));
            long lighter = rig.submit(Rig.BOB, job("host=1", "sleep 100"));
            long entitled = rig.submit(Rig.ANN, job("host=1", "sleep 100"));
            rig.advance(20);
            assertThat(List.of(rig.state(entitled), rig.state(lighter)))
                    .containsExactly(JobState.RUNNING, JobState.WAITING);
        }
    }
}
