package dev.oarlock.core.filter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oarlock.core.text.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FilterTest {
    private final List<String> notices = new ArrayList<>();

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '~', quoteCharacter = '`', textBlock = """
            cluster='elm'                                            ~ elm-1 elm-2
            CLUSTER = 'ELM'                                          ~ elm-1 elm-2
            gpu_count >= 3                                           ~ oak-10
            3 <= gpu_count                                           ~ oak-10
            gpu_model!='NO'                                          ~ oak-1 oak-10
            gpu_model <> 'a100'                                      ~ oak-1
            gpumem>'9000'                                            ~ oak-1 oak-10
            capability>='7.0'                                        ~ oak-10
            capability='8'                                           ~ oak-10
            cluster='elm' OR cluster='oak' AND not host like '%-1.%' ~ elm-1 elm-2 oak-10
            (cluster='elm' or cluster='oak') and switch='sw1'        ~ elm-1 oak-1
            not host like 'oak-1.%'                                  ~ elm-1 elm-2 oak-10
            host NOT LIKE 'OAK-_.%'                                  ~ elm-1 elm-2 oak-10
            gpumem>8000 and not gpumodel='a100'                      ~ oak-1
            gpu_model NOT IN ('Tesla K80', 'Tesla P100')             ~ oak-10
            host in ('elm-1','oak-10.lab.test')                      ~ elm-1 oak-10
            network_address IN (elm-2, oak-1)                        ~ elm-2 oak-1
            (gpu IS NOT NULL)                                        ~ oak-1 oak-10
            gpu > 0                                                  ~ oak-1 oak-10
            gpu='YES'                                                ~ oak-1 oak-10
            gpu="yes"                                                ~ oak-1 oak-10
            hasgpu != NO                                             ~ oak-1 oak-10
            gpu                                                      ~ oak-1 oak-10
            gpu='NO'                                                 ~ elm-1 elm-2
            gpu is null                                              ~ elm-1 elm-2
            not card in ('YES')                                      ~ elm-1 elm-2
            mem_core > 6*1024                                        ~ elm-1 oak-10
            (memnode - 32768) / 1024 = 32                            ~ elm-1
            memnode-32*1024 = 0                                      ~ elm-2
            memnode > memnode-1                                      ~ elm-1 elm-2 oak-1 oak-10
            memnode / gpu_count > 0                                  ~ oak-1 oak-10
            memcore between 5000 and 9000 or gpu_count > -1 * -3     ~ elm-1 oak-10
            switch = "sw1"                                           ~ elm-1 oak-1
            wattmeter=YES                                            ~ elm-1
            wattmeter                                                ~ elm-1
            ib=FDR                                                   ~ elm-2
            not ib=FDR                                               ~ oak-10
            not (ib=FDR and cluster=oak)                             ~ elm-1 elm-2 oak-10
            ib is null                                               ~ elm-1 oak-1
            oak                                                      ~ oak-1 oak-10
            oak-1                                                    ~ oak-1
            host='oak-1'                                             ~ oak-1
            host != oak-1.lab.test                                   ~ elm-1 elm-2 oak-10
            gpu-16GB AND capability>=7                               ~ oak-10
            Recent                                                   ~ oak-10
            oak & switch=sw1 | elm-2                                 ~ elm-2 oak-1
            (type = 'default') AND drain='NO' and elm                ~ elm-1 elm-2
            memnode=65536                                            ~ elm-1
            memnode=1000                                             ~ ``
            team='vision'                                            ~ ``
            host = 'it''s'                                           ~ ``
            """)
    void choosesHosts(String typed, String hosts) {
        assertThat(chosenBy(typed)).isEqualTo(hosts);
        assertThat(notices).isEmpty();
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '~', textBlock = """
            memnode=100 ~ oak-1 oak-10 ~ at least 100 GB
            memcore=8   ~ elm-1 oak-10 ~ at least 8 GB
            a100        ~ oak-10       ~ gpu_model =
            """)
    void saysSoWhenItReadsTheIntent(String typed, String hosts, String notice) {
        assertThat(chosenBy(typed)).isEqualTo(hosts);
        assertThat(notices).singleElement().asString().contains(notice);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '~', quoteCharacter = '`', textBlock = """
            swich='sw1'                    ~ did you mean switch?
            oka                            ~ did you mean oak?
            switch                         ~ compare it
            switch=                        ~ it ends here
            switch='sw1                    ~ never closed
            (switch='sw1'                  ~ closing bracket
            switch='sw1')                  ~ never opened
            switch='sw1' cluster='elm'     ~ expected AND or OR
            gpu_model=Tesla P100           ~ expected AND or OR
            "cluster=elm" AND memcore>=2   ~ remove them
            switch=\u2018sw1\u2019         ~ plain quote
            1=1; DELETE FROM jobs          ~ unexpected ';'
            host IN (SELECT a FROM jobs)   ~ no functions or subqueries
            SLEEP(5)=0                     ~ no functions or subqueries
            ib = NULL                      ~ IS NULL
            gpu_mem >= 16G                 ~ number of MB
            memnode > memcroe              ~ did you mean memcore?
            core > 4                       ~ core_count
            matlab = 1                     ~ counted in -l
            recent = 1                     ~ whole condition
            memnode > 'a' * 2              ~ not a number
            """)
    void refusesWithTheCause(String typed, String cause) {
        assertThatThrownBy(() -> chosenBy(typed)).isInstanceOf(Refusal.class).hasMessageContaining(cause);
    }

    @Test
    void pointsAtThePlace() {
        assertThatThrownBy(() -> Filter.parse("a = 1 b = 2")).hasMessageEndingWith("\n  a = 1 b = 2\n        ^");
    }

    @Test
    void refusesPastItsLimits() {
        for (String typed : List.of(
                "(".repeat(5000) + "a>0" + ")".repeat(5000),
                "a>" + "(".repeat(65) + "0" + ")".repeat(65),
                "not ".repeat(5000) + "a",
                "a=" + "-".repeat(5000) + "1",
                "a='" + "x".repeat(65_536) + "'")) {
            assertThatThrownBy(() -> Filter.parse(typed))
                    .isInstanceOfSatisfying(
                            Refusal.class, refusal -> assertThat(refusal.kind()).isEqualTo(Refusal.Kind.LIMIT));
        }
        assertThat(chosenBy("(".repeat(64) + "elm-1" + ")".repeat(64))).isEqualTo("elm-1");
    }

    @Test
    void longChainsNeedNoStack() {
        assertThat(chosenBy("ib=x|".repeat(13_000) + "elm-1")).isEqualTo("elm-1");
        assertThat(chosenBy("elm&".repeat(16_000) + "elm-2")).isEqualTo("elm-2");
        assertThat(chosenBy("gpu_count=4" + "+0*1".repeat(16_000))).isEqualTo("oak-10");
    }

    @Test
    void aPatternOfManyWildcardsEnds() {
        Filter filter = Filter.parse("name LIKE '" + "%a".repeat(200) + "b'");
        assertThat(filter.matches(name -> "a".repeat(1000))).isFalse();
        assertThat(filter.matches(name -> "a".repeat(1000) + "B")).isTrue();
    }

    @Test
    void aBackslashEscapesAWildcard() {
        Filter filter = Filter.parse("name LIKE 'a\\_%'");
        assertThat(filter.matches(name -> "a_b")).isTrue();
        assertThat(filter.matches(name -> "axb")).isFalse();
    }

    @Test
    void aBoundFilterNamesOnlyProperties() {
        assertThat(Site.VOCABULARY
                        .bind(Filter.parse("recent or nodes=elm-1 or gpu=YES"), notices::add)
                        .properties())
                .containsExactly("capability", "gpu_count", "gpu_mem", "host");
    }

    @Test
    void aSitesOwnPropertyWinsOverACustomaryName() {
        Vocabulary site = Vocabulary.ofCluster(Map.of(), Map.of(), List.of(), List.of(Map.of("mem", "64")));
        assertThat(site.bind(Filter.parse("mem=64"), notices::add).text()).isEqualTo("mem = 64");
    }

    @ParameterizedTest(name = "{0} = {1}")
    @CsvSource(delimiter = '~', textBlock = """
            switch   ~ cluster          ~ already a property
            nodes    ~ cpu              ~ already has a meaning
            big one  ~ memnode > 1      ~ cannot be an alias
            big      ~ memnod > 1       ~ did you mean memnode?
            gpu-16gb ~ recent           ~ in terms of itself
            """)
    void refusesABadAlias(String name, String meaning, String cause) {
        assertThatThrownBy(() -> Site.VOCABULARY.checkAlias(name, meaning)).hasMessageContaining(cause);
    }

    private String chosenBy(String typed) {
        Filter bound = Site.VOCABULARY.bind(Filter.parse(typed), notices::add);
        assertThat(Filter.stored(bound.text())).isEqualTo(bound);
        return Site.HOSTS.stream()
                .filter(host -> bound.matches(host::get))
                .map(host -> host.get("host").replace(".lab.test", ""))
                .collect(Collectors.joining(" "));
    }
}
