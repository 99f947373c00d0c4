package dev.oarlock.core.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class ClusterFileTest {
    private static final String CLEAN = """
            name,cpus,cores,memory_mb,gpus,gpu_model,rack
            small,2,5,65536,0,,
            big,2,8,131072,4,RTX 6000,r2
            """;

    @Test
    void spreadsCoresAndGpusOverTheSockets() {
        List<Hardware> nodes = ClusterFile.parse(CLEAN);
        assertThat(nodes.get(0)).isEqualTo(new Hardware("small", List.of(3, 2), 65536, List.of(), Map.of()));
        assertThat(nodes.get(1).gpus()).extracting(Hardware.Gpu::socket).containsExactly(0, 0, 1, 1);
        assertThat(nodes.get(1).gpus()).extracting(Hardware.Gpu::model).containsOnly("RTX 6000");
        assertThat(nodes.get(1).properties()).isEqualTo(Map.of("rack", "r2"));
    }

    static List<String> savedByPeople() {
        return List.of(
                "\ufeff" + CLEAN.replace("\n", "\r\n"),
                CLEAN.replace('\n', '\r').strip(),
                "sep=;\n" + CLEAN.replace(',', ';'),
                CLEAN.replace(',', '\t'),
                CLEAN.replace(",", " , "),
                "Our \"new cluster, 2031\n,,,\n" + CLEAN.replace("\n", ",,\n\n,,,,\n# spare\n"),
                CLEAN.replace("name,cpus,cores,memory_mb", "\"Name\",CPUs,Cores,Memory MB"),
                CLEAN.replace("65536", "\"65,536\"").replace("131072", "131072.0"),
                CLEAN.replace("0,,", "0"));
    }

    @ParameterizedTest
    @MethodSource("savedByPeople")
    void readsTheSameHoweverItWasSaved(String text) {
        assertThat(ClusterFile.parse(text)).isEqualTo(ClusterFile.parse(CLEAN));
    }

    @ParameterizedTest(name = "{0} -> {1}")
    @CsvSource(delimiter = '|', textBlock = """
            memory_mb | memory   | no column memory_mb
            gpus      | gpu      | none named gpus
            rack      | cores    | two columns
            rack      | memnode  | already has a meaning
            big       | Small    | line 3: Small is already on line 2
            big       | Total    | row of totals
            big       | ../big   | not a host name
            2,8       | 8,2      | more cpus than cores
            131072    | 128G     | line 3: memory_mb is '128G'
            131072    | 64.000   | thousands or decimals
            131072    | 131,072  | is under no column
            RTX       | "RTX     | line 3: a quote is not closed
            """)
    void refusesWithTheLineAndTheCause(String from, String to, String cause) {
        assertThatThrownBy(() -> ClusterFile.parse(CLEAN.replace(from, to))).hasMessageContaining(cause);
    }

    @Test
    void aSitePropertyStaysANumberWhenASpreadsheetFormatsIt() {
        String header = "name;cores;memory_mb;disk;capability\n";
        assertThat(ClusterFile.parse(header + "a;1;1;2 000;8,6").get(0).properties())
                .isEqualTo(Map.of("disk", "2000", "capability", "8.6"));
        assertThatThrownBy(() -> ClusterFile.parse(header + "a;1;1;2.500;8"))
                .hasMessageContaining("thousands or decimals");
    }

    @Test
    void makesUniformNodes() {
        List<Hardware> nodes = ClusterFile.uniform(2, 4, 2);
        assertThat(nodes).extracting(Hardware::name).containsExactly("node1", "node2");
        assertThat(nodes)
                .flatExtracting(Hardware::gpus)
                .extracting(Hardware.Gpu::uuid)
                .hasSize(4)
                .doesNotHaveDuplicates();
        assertThatThrownBy(() -> ClusterFile.uniform(1, 0, 0)).hasMessageContaining("cores");
    }
}
