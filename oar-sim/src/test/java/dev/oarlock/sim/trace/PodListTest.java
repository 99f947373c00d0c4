package dev.oarlock.sim.trace;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oarlock.core.cluster.Amounts;
import dev.oarlock.core.policy.Policies;
import dev.oarlock.core.replay.Setup;
import dev.oarlock.core.replay.TraceJob;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PodListTest {
    private static final String PODS = """
            name,cpu_milli,memory_mib,num_gpu,gpu_milli,gpu_spec,qos,pod_phase,creation_time,deletion_time,scheduled_time
            a,3152,0,1,460,V100|T4|T4,LS,Running,5,70,10
            b,16000,2048,2,1000,,BE,Failed,6,16,6
            c,2000,512,0,0,,BE,Succeeded,7,8,7
            d,2000,512,0,0,,BE,Pending,8,9,
            """;

    @Test
    void podsBecomeRequestsForOneHost() {
        Trace trace = Texts.trace(PODS);
        assertThat(Texts.jobs(trace))
                .containsExactly(
                        "a at 5 for 60: {gpu_model IN ('T4', 'V100')}/host=1/gpu=0.46,cores_per_host=4,mem=1M,walltime=0:1:0",
                        "b at 6 for 10: /host=1/gpu=2,cores_per_host=16,mem=2G,walltime=0:0:10",
                        "c at 7 for 1: /host=1/core=2,mem=512M,walltime=0:0:1");
        assertThat(trace.dropped()).isEqualTo(Map.of("never started", 1L));
        assertThat(trace.adjusted()).isEqualTo(Map.of("CPUs rounded up to whole cores", 1L));
    }

    @Test
    void aPodNeedsANodeWithItsModel() {
        Setup setup = NodeList.of(
                        Texts.lines("sn,cpu_milli,memory_mib,gpu,model\nn1,32000,4096,2,P100\nn2,8000,4096,0,\n"))
                .setup();
        assertThat(setup.cluster().capacity()).isEqualTo(new Amounts(40, 2000, 8192));
        assertThat(Texts.trace(PODS)
                        .fitting(setup, Policies.onClassPath(), "it")
                        .jobs())
                .extracting(TraceJob::name)
                .containsExactly("b", "c");
    }

    @Test
    void readsASpreadsheetsCopyAndItsOwn() throws IOException {
        List<String> clean = Texts.jobs(Texts.trace(PODS));
        String saved = "\ufeffPods of March\r\n\r\n"
                + PODS.replace(',', ';').replace("num_gpu", "Num GPU").replace("\n", "\r\n");
        assertThat(Texts.jobs(Texts.trace(saved))).isEqualTo(clean);
        StringBuilder written = new StringBuilder();
        PodList.write(PodList.read(Texts.lines(PODS)), written);
        assertThat(Texts.jobs(Texts.trace(written.toString()))).isEqualTo(clean);
    }

    @Test
    void namesTheLineAndTheColumn() {
        assertThatThrownBy(() -> Texts.trace(PODS.replace("2,1000", "2,1500")))
                .hasMessageStartingWith("f, line 3: gpu_milli is '1500'");
        assertThatThrownBy(() -> Texts.trace(PODS.replace("deletion_time", "end")))
                .hasMessageContaining("no column deletion_time");
    }
}
