package dev.oarlock.server.service;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oarlock.core.cluster.ClusterFile;
import dev.oarlock.core.filter.Filter;
import dev.oarlock.core.job.JobState;
import dev.oarlock.server.rig.Rig;
import dev.oarlock.server.state.QueueRow;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GpuModelsTest {
    private static final String NODES = """
            name,cpus,cores,memory_mb,gpus,gpu_model
            a,1,4,4096,2,A6000
            b,1,4,4096,2,3090
            c,1,4,4096,2,A100
            d,1,4,4096,2,A100
            """;

    @TempDir
    Path folder;

    @ParameterizedTest(name = "{0} where {1}")
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            host=2/gpu=1              | TRUE                           | c d
            gpu=3                     | TRUE                           | c d
            host=2/gpu=1              | gpu_model LIKE 'A%'            | c d
            host=2/gpu=1              | gpu_model IN ('A6000', '3090') | a b
            host=2/gpu=1              | gpu_model IN ('A6000', 'A100') | a c
            host=3/gpu=1              | TRUE                           | a b c
            host=2/gpu=2+host=1/gpu=1 | TRUE                           | a c d
            host=2/core=1             | TRUE                           | a b
            """)
    void aGroupsGpusAreOfOneModelUnlessItNamesSeveralOrNoneWouldDo(String request, String filter, String hosts)
            throws IOException {
        try (Rig rig = new Rig(folder, "", ClusterFile.parse("nodes.csv", NODES))) {
            rig.change(tx -> tx.put(
                    tx.state().rules().withQueues(List.of(new QueueRow("default", 2, "easy", "first", true, null)))));

            long id = rig.submit(Rig.job(request, "sleep 9").filter(Filter.parse(filter)));

            assertThat(rig.hostsOf(id)).containsExactlyInAnyOrder(hosts.split(" ", -1));
        }
    }

    @Test
    void severalGpusOfOneHostAreMigInstancesOnlyOnRequest() throws IOException {
        try (Rig rig = new Rig(
                folder,
                "",
                ClusterFile.parse(
                        "nodes.csv",
                        "name,cpus,cores,memory_mb,gpus,gpu_model\na,1,8,4096,7,A100 MIG 1g.10gb\nb,1,4,4096,2,A100\n"))) {
            assertThat(rig.hostsOf(rig.submit("gpu=2", "sleep 9"))).containsExactly("b");
            assertThat(rig.state(rig.submit("gpu=2", "sleep 9"))).isEqualTo(JobState.WAITING);
            assertThatThrownBy(() -> rig.submit("gpu=4", "true")).hasMessageContaining("only MIG instances");
            assertThat(rig.hostsOf(rig.submit(
                            Rig.job("gpu=4/core=1", "sleep 9").filter(Filter.parse("gpu_model LIKE '%MIG%'")))))
                    .containsExactly("a");
        }
    }

    @Test
    void aJobWaitsForOneModelRatherThanMix() throws IOException {
        try (Rig rig = new Rig(folder, "", ClusterFile.parse("nodes.csv", NODES))) {
            rig.submit("{host='c'}/host=1", "sleep 9");

            assertThat(rig.state(rig.submit("host=2/gpu=2", "true"))).isEqualTo(JobState.WAITING);
        }
    }
}
