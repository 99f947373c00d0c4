package dev.oarlock.sim.trace;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oarlock.core.policy.Policies;
import dev.oarlock.core.replay.Setup;
import java.time.ZoneOffset;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Every resource is modelled or reported, and every column that is missed is named. */
class OmissionsTest {
    private static final String SINFO = """
            NODELIST|CPUS|MEMORY|GRES|PARTITION|TMP_DISK|WEIGHT
            a|8|8192|gpu:a40:2(S:0),shard:a40:8(S:0),nic:mlx:1,nic:intel:1|big|500|1
            a|8|8192|gpu:a40:2(S:0),shard:a40:8(S:0),nic:mlx:1,nic:intel:1|all|500|1
            b|8|8192|gpu:t4:1,shard:3|small|0|1
            c|8|8192|gpu:v100:2,mps:200,fpga:0|all|0|1
            d|8|8192|shard:4|all|0|1
            """;

    private static Trace sacct(String columns, String cells, Setup setup) {
        String text = "JobID|Submit|ElapsedRaw|" + columns + "\n1|1700000000|60|" + cells + "\n";
        return Trace.read(Texts.lines(text), setup.nodes(), ZoneOffset.UTC);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            big   | gres/shard=1                  | gpu=0.25
            small | gres/shard=1                  | gpu=0.333
            ''    | gres/shard=2,gres/shard:a40=2 | gpu=0.5
            ''    | gres/shard=2                  | gpu=0.666
            big   | gres/shard=4                  | gpu=1
            big   | gres/shard=5                  | gpu=2
            all   | gres/mps=30                   | gpu=0.3
            """)
    void shardsAndMpsAreSharesOfAGpu(String partition, String tres, String gpus) {
        Setup setup = NodeList.of(Texts.lines(SINFO)).setup();
        Trace trace = sacct("Partition|AllocTRES", partition + "|cpu=1," + tres, setup);
        assertThat(Texts.jobs(trace.fitting(setup, Policies.onClassPath(), "it")))
                .singleElement()
                .asString()
                .contains("_per_gpu IN", "/" + gpus + ",");
        assertThat(trace.origin().omissions().resources()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '~', textBlock = """
            AllocTRES      ~ cpu=1,billing=9,energy=7,gres/shard=2,gres/shard:a40=2 ~ gres/shard
            AllocTRES      ~ cpu=1,gres/gpu=1,license/ansys=2,bb/cray=1T,gres/nic=0 ~ bb/cray license/ansys
            NCPUS|ReqGRES  ~ 1|gpu:1,mic:knl:2                                      ~ gres/mic
            ReqTRES|Licenses ~ cpu=1|matlab                                         ~ license/matlab
            """)
    void theOtherResourcesOfAJobAreCounted(String columns, String cells, String leftOut) {
        Setup setup =
                NodeList.of(Texts.lines("name,cores,memory_mb,gpus\nn,1,1,1\n")).setup();
        assertThat(sacct(columns, cells, setup).origin().omissions().resources().keySet())
                .containsExactly(leftOut.split(" "));
    }

    @Test
    void theOtherResourcesOfNodesAndPodsAreCounted() {
        assertThat(NodeList.of(Texts.lines(SINFO)).omissions().resources())
                .isEqualTo(Map.of("gres/nic", 1L, "gres/shard", 1L, "tmp_disk", 1L));
        Omissions nodes = NodeList.of(Texts.lines("sn,cpu_milli,memory_mib,gpu,disk,rack\nn,1000,1,0,2Ti,r1\n"))
                .omissions();
        assertThat(nodes.resources()).isEqualTo(Map.of("disk", 1L));
        assertThat(nodes.columns()).extracting(Omissions.Column::name).containsExactly("model");
        Trace pods = Texts.trace("""
                name,cpu_milli,memory_mib,num_gpu,gpu_milli,creation_time,deletion_time,scheduled_time,rdma,app_id
                a,1000,1,0,0,0,5,0,25,7
                b,1000,1,0,0,0,5,0,0,7
                """);
        assertThat(pods.origin().omissions().resources()).isEqualTo(Map.of("rdma", 1L));
        assertThat(Texts.trace("1 0 0 1 1 -1 -1 1 1 512 1 1 1 -1 1 -1 -1 -1")
                        .origin()
                        .omissions()
                        .resources())
                .isEqualTo(Map.of("memory", 1L));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '~', textBlock = """
            User|Submit|Elapsed|ReqTRES    ~ sacct's output, but has no column JobID or JobIDRaw; export with: sacct
            JobID|User|Elapsed             ~ no column Submit or Eligible, and no column AllocTRES
            name,cpu_milli,memory_mib,creation_time ~ pod list, but has no column num_gpu, and no column gpu_milli
            sn,cpu_milli,memory_mib,gpu    ~ give it to --cluster
            1 0 0 60 4                     ~ field 6 (CPU time) is missing
            """)
    void aTraceIsToldWhatItLacks(String header, String cause) {
        assertThatThrownBy(() -> Texts.trace(header + "\n")).hasMessageContaining(cause);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '~', textBlock = """
            HOSTNAMES|CPUS|MEMORY|GRES     ~ sinfo's output, but has no column NODELIST; export with: sinfo
            PARTITION AVAIL NODES NODELIST ~ only blanks between its columns
            sn,gpu,model                   ~ node list, but has no column cpu_milli, and no column memory_mib
            name,cpus,cores,gpus           ~ cluster file, but has no column memory_mb
            name,cores,memory_mb,gpu_model/n,1,1,A100 ~ no column gpus
            JobID|Submit|Elapsed|NCPUS     ~ give it to --trace
            ''                             ~ is empty
            n1|8|8192                      ~ no header line
            """)
    void aNodeListIsToldWhatItLacks(String text, String cause) {
        assertThatThrownBy(
                        () -> NodeList.of(Texts.lines(text.replace('/', '\n'))).setup())
                .hasMessageContaining(cause);
    }

    @Test
    void jobsThatCannotShowTheirGpusAreNotReplayedOnGpuNodes() {
        assertThatThrownBy(() ->
                        sacct("NCPUS", "1", NodeList.of(Texts.lines(SINFO)).setup()))
                .hasMessageContaining("no column AllocTRES or ReqTRES, so no job would use");
    }
}
