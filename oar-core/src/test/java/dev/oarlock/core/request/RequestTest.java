package dev.oarlock.core.request;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oarlock.core.filter.Filter;
import dev.oarlock.core.filter.Site;
import dev.oarlock.core.text.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RequestTest {
    private final List<String> notices = new ArrayList<>();
    private final RequestBinder binder = new RequestBinder(Site.VOCABULARY, notices::add);

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '~', quoteCharacter = '`', textBlock = """
            nodes=2                                  ~ /host=2
            /NETWORK_ADDRESS=2                       ~ /host=2
            ` / nodes = 2 / core = 16 `              ~ /host=2/core=16
            resource_id=33                           ~ /core=33
            switch=1/host=2/cpu=1                    ~ /switch=1/host=2/cpu=1
            /nodes=1/gpunum=4                        ~ /host=1/gpu=4
            /host=1/gpudevice=1                      ~ /host=1/gpu=1
            /gpu_device=1                            ~ /gpu=1
            card=1/core=4                            ~ /gpu=1/core=4
            gpu=0.25/core=2                          ~ /gpu=0.25/core=2
            gpu=.5                                   ~ /gpu=0.5
            gpu=1.0                                  ~ /gpu=1
            walltime=48                              ~ walltime=48:0:0
            core=16, walltime=48:00:00               ~ /core=16,walltime=48:0:0
            /cpu=1/core=2,                           ~ /cpu=1/core=2
            {mem_core>9000}/nodes=1/core=12          ~ {memcore > 9000}/host=1/core=12
            { ib in ('a,}','b+c')}core=48            ~ {ib IN ('a,}', 'b+c')}/core=48
            slash_22=1+{team!='none'}/nodes=1        ~ /slash_22=1+{team != 'none'}/host=1
            nodes=ALL/core=best                      ~ /host=ALL/core=BEST
            nodes=BESTHALF+core=HALF_BEST            ~ /host=BESTHALF+/core=BESTHALF
            host=1/gpu=1,cores_per_host=12,mem=64G   ~ /host=1/gpu=1,cores_per_host=12,mem=64G
            core=1,mem=1.5gb+gpu=1,mem=100,walltime=1 ~ /core=1,mem=1536M+/gpu=1,mem=100M,walltime=1:0:0
            core=1,mem=1TiB                          ~ /core=1,mem=1024G
            """)
    void readsAndBinds(String typed, String canonical) {
        Request bound = bound(typed);
        assertThat(bound.text()).isEqualTo(canonical);
        assertThat(Request.stored(canonical)).isEqualTo(bound);
        assertThat(notices).isEmpty();
    }

    @Test
    void aCommaAddsAGroupAndWarns() {
        assertThat(bound("nodes=1,core=4").text()).isEqualTo("/host=1+/core=4");
        assertThat(notices).singleElement().asString().contains("separate group");
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '~', quoteCharacter = '`', textBlock = """
            ``                            ~ expected a resource
            nodes=0                       ~ 1 or more
            core=-1                       ~ not a number
            core=two                      ~ whole number
            core=99999999999999999999     ~ so many
            nodes=1:ppn=4                 ~ write host=1/core=4
            nodes=1 core=4                ~ join the parts
            walltime=2,nodes=1            ~ comes last
            core=1,walltime=1,walltime=2  ~ once
            core=1/walltime=1             ~ put a comma
            core=1,waltime=2:00           ~ did you mean walltime?
            core=1,memory=4G              ~ did you mean mem?
            core=1+                       ~ expected a resource
            core                          ~ expected =
            node=1                        ~ did you mean nodes?
            cores=2                       ~ did you mean core?
            mem=4gb                       ~ core=1,mem=4G
            core=1,mem=lots               ~ not an amount of memory
            core=1,mem=0                  ~ out of range
            core=1,mem=1G,mem=2G          ~ twice
            {switch='sw1'/core=1          ~ never closed
            {swich='sw1'}/core=1          ~ did you mean switch?
            gpu=1.5                       ~ part of one GPU
            gpu=0.0001                    ~ three decimals
            core=0.5                      ~ only a GPU
            core=4/host=1                 ~ host=1/core=4
            host=1/core=4/gpu=1           ~ gpu=1/core=4
            host=1/nodes=2                ~ twice
            core=2,cores_per_host=4       ~ keep one
            host=1/matlab=1               ~ group of their own
            """)
    void refusesWithTheCause(String typed, String cause) {
        assertThatThrownBy(() -> bound(typed)).isInstanceOf(Refusal.class).hasMessageContaining(cause);
    }

    @Test
    void refusesPastItsLimits() {
        assertThatThrownBy(() -> bound("core=1+".repeat(10_000))).hasMessageContaining("64 KiB");
        assertThatThrownBy(() -> bound("/core=1".repeat(65))).hasMessageContaining("limit of 64");
    }

    @Test
    void aJobsFilterSparesItsTokens() {
        Request request = binder.withTokens(bound("core=1+slash_22=1"), Map.of("matlab", 2));
        assertThat(binder.where(request, Filter.parse("ib='FDR'")).text())
                .isEqualTo("{ib = 'FDR'}/core=1+/slash_22=1+/matlab=2");
        assertThatThrownBy(() -> binder.withTokens(request, Map.of("matlb", 1))).hasMessageContaining("matlab?");
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(textBlock = """
            15, 54000
            2:00, 7200
            02:30, 9000
            0:30:0, 1800
            120:00:0, 432000
            0:00:10, 10
            9000:00:00, 32400000
            0:90:0, 5400
            90m, 5400
            2H, 7200
            1.5h, 5400
            1d, 86400
            1h 30min, 5400
            45s, 45
            1-12:00:00, 129600
            """)
    void readsWalltimes(String typed, long seconds) {
        assertThat(Walltime.parse(typed)).isEqualTo(seconds);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(textBlock = """
            2:00:00:00, write 2-00:00:00
            1.5, write 1.5h
            soon, hours[:minutes
            -1, hours[:minutes
            '', hours[:minutes
            0:0:0, one second
            999999999999, 100 years
            """)
    void refusesWalltimes(String typed, String cause) {
        assertThatThrownBy(() -> Walltime.parse(typed)).hasMessageContaining(cause);
    }

    @ParameterizedTest(name = "script {0}, command line {1}")
    @CsvSource(delimiter = '~', textBlock = """
                                      ~                                    ~ ''                                          ~
                                      ~ host=2,walltime=1 host=1,walltime=2 ~ /host=2,walltime=1:0:0 /host=1,walltime=2:0:0 ~
            gpu=1 walltime=3          ~                                    ~ /gpu=1,walltime=3:0:0                       ~ joined
                                      ~ walltime=3 host=2                  ~ /host=2,walltime=3:0:0                      ~ joined
            host=2,walltime=1         ~ core=3                             ~ /core=3                                     ~ replaces
            host=2,walltime=1 gpu=1   ~ walltime=5                         ~ /host=2,walltime=5:0:0 /gpu=1,walltime=5:0:0 ~ walltime on
                                      ~ host=2,walltime=1 walltime=3       ~ /host=2,walltime=1:0:0 walltime=3:0:0       ~ alternative
            """)
    void combinesAlternatives(String script, String commandLine, String expected, String notice) {
        List<Request> alternatives = Alternatives.parse(words(script), words(commandLine), notices::add);
        assertThat(alternatives.stream().map(Request::text).collect(Collectors.joining(" ")))
                .isEqualTo(expected);
        if (notice == null) {
            assertThat(notices).isEmpty();
        } else {
            assertThat(notices).singleElement().asString().contains(notice);
        }
    }

    private static List<String> words(String text) {
        return text == null ? List.of() : List.of(text.split(" "));
    }

    private Request bound(String typed) {
        return binder.bind(Request.parse(typed, notices::add));
    }
}
