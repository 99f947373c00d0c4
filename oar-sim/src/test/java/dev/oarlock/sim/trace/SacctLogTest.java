package dev.oarlock.sim.trace;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oarlock.core.cluster.Amounts;
import dev.oarlock.core.policy.Policies;
import dev.oarlock.core.replay.Setup;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.workload.Job;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SacctLogTest {
    private static final String SINFO = """
            NODELIST|CPUS|MEMORY|GRES|PARTITION
            g1|32|262144|gpu:a100:4(S:0-1),shard:a100:16|gpu
            g1|32|262144|gpu:a100:4(S:0-1),shard:a100:16|debug*
            g2|32|262144|gpu:2|gpu
            c1|64|131072|(null)|cpu
            """;
    private static final String SACCT = """
            JobID|JobName|User|Account|Partition|Submit|Eligible|Start|End|Elapsed|Timelimit|State|ReqTRES|AllocTRES
            7|"a|b|ann|lab|debug|1970-01-01T00:01:00|1970-01-01T00:02:00|1970-01-01T00:02:30|1970-01-02T00:02:30|1-00:00:00|2-00:00:00|COMPLETED|cpu=8,gres/gpu:a100=2|billing=8,cpu=8,gres/gpu:a100=2,gres/gpu=2,gres/gpumem=80G,mem=62.50G,node=1
            7.batch|batch||lab||1970-01-01T00:02:30|1970-01-01T00:02:30|1970-01-01T00:02:30|1970-01-02T00:02:30|1-00:00:00||COMPLETED||cpu=8,node=1
            8_1|x|bob|lab|gpu|1970-01-01T00:03:00|1970-01-01T00:03:00|1970-01-01T00:03:00|1970-01-01T00:08:00|05:00|UNLIMITED|CANCELLED by 0|cpu=5,gres/gpu=2|cpu=5,gres/gpu:a100=2,mem=2G,node=2
            8_[2-9]|x|bob|lab|gpu|1970-01-01T00:03:00|Unknown|None|Unknown|00:00:00|Partition_Limit|PENDING|cpu=5|
            9|y|bob|lab|cpu|1970-01-01T00:04:00|1970-01-01T00:04:00|1970-01-01T00:04:00|Unknown|00:10:00|01:00:00|RUNNING|cpu=1|cpu=1,node=1
            """;

    private static Trace read(String sacct, ZoneId zone) {
        return Trace.read(
                Texts.lines(sacct), NodeList.of(Texts.lines(SINFO)).setup().nodes(), zone);
    }

    @Test
    void jobsKeepTheirPartitionsAndTheTypesThatTheyAskedFor() {
        Trace trace = read(SACCT, ZoneOffset.UTC);
        assertThat(Texts.jobs(trace))
                .containsExactly(
                        "7 at 120 for 86400: {gpu_model IN ('a100') AND partition IN ('gpu debug')}/host=1/gpu=2,cores_per_host=8,mem=64000M,walltime=48:0:0",
                        "8_1 at 180 for 300: {partition IN ('gpu', 'gpu debug')}/host=2/gpu=1,cores_per_host=3,mem=1G,walltime=0:5:0");
        assertThat(trace.dropped()).isEqualTo(Map.of("a step of a job", 1L, "never started", 1L, "has not ended", 1L));
        assertThat(trace.jobs().get(0).recordedWait()).isEqualTo(30);
        assertThat(trace.jobs().get(0).job())
                .extracting(Job::user, Job::project, Job::queue)
                .containsExactly("ann", "lab", "debug");
        assertThat(trace.fitting(NodeList.of(Texts.lines(SINFO)).setup(), Policies.onClassPath(), "it")
                        .jobs())
                .hasSize(2);
    }

    @Test
    void sinfoListsANodeOnceForEachPartition() {
        assertThat(NodeList.of(Texts.lines(SINFO)).setup().cluster().capacity())
                .isEqualTo(new Amounts(128, 6000, 655_360));
        assertThatThrownBy(() ->
                        NodeList.of(Texts.lines(SINFO.replace("c1", "c[1-4]"))).setup())
                .hasMessageContaining("line 5")
                .hasMessageContaining("--Node");
    }

    @ParameterizedTest
    @ValueSource(strings = {"gpu:2(S:0,1)", "gpu:2080:1,gpu:1g.5gb:1", "gpumem:no_consume:80G,gpu:t4:no_consume:2"})
    void everySpellingOfGpusIsCounted(String gres) {
        Setup setup = NodeList.of(Texts.lines(SINFO.replace("gpu:2", gres))).setup();
        assertThat(setup.cluster().capacity().gpus()).isEqualTo(6);
    }

    @ParameterizedTest
    @ValueSource(strings = {"gpu:a100", "gpu:2(S:0-", "gpu:2.", "gpu:1000", "gres/gpu=2", "2 x A100"})
    void gpusThatCannotBeReadAreNotTakenForNone(String gres) {
        assertThatThrownBy(() ->
                        NodeList.of(Texts.lines(SINFO.replace("gpu:2", gres))).setup())
                .hasMessageContaining("line 4: GRES has");
    }

    @Test
    void timesAreLocal() {
        assertThat(read(SACCT, ZoneOffset.ofHours(-1)).jobs().get(0).submitTime())
                .isEqualTo(3720);
    }

    @Test
    void olderColumnsAndJoinedExportsAreRead() {
        String header = "JobIDRaw|Submit|ElapsedRaw|TimelimitRaw|NCPUS|NNodes|ReqMem|AllocGRES|\n";
        Trace trace = Texts.trace(
                header + "1|1700000000|50|2|4|2|1000Mc|gpu:2|\n" + header + "2|1700000001|50|1|1K|16|0n||\n");
        assertThat(Texts.jobs(trace))
                .containsExactly(
                        "1 at 1700000000 for 50: /host=2/gpu=1,cores_per_host=2,mem=2000M,walltime=0:2:0",
                        "2 at 1700000001 for 50: /host=16/core=64,walltime=0:1:0");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '~', textBlock = """
            |05:00|              ~ |5 min|             ~ line 4: Elapsed is '5 min'
            1970-01-01T00:08:00  ~ 01/02/1970 00:08:00 ~ line 4: End: '01/02/1970 00:08:00' is not a date
            mem=2G               ~ mem=lots            ~ line 4: AllocTRES: 'lots'
            node=2               ~ node=two            ~ line 4: AllocTRES has 'two'
            |CANCELLED by 0      ~ ''                  ~ line 4: there are 13 fields
            ReqTRES|AllocTRES    ~ A|B                 ~ no column AllocTRES or
            |                    ~ '  '                ~ export with: sacct
            """)
    void namesTheCause(String good, String bad, String cause) {
        assertThatThrownBy(() -> read(SACCT.replace(good, bad), ZoneOffset.UTC))
                .isInstanceOf(Refusal.class)
                .hasMessageContaining(cause);
    }
}
