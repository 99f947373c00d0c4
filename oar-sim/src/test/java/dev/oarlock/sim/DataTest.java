package dev.oarlock.sim;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DataTest {
    @TempDir
    Path folder;

    /** A hundred jobs that wait from the start, and each take a node for 100 s. A copy takes as long. */
    private JsonNode compare(int sets) throws IOException {
        Path log = Files.writeString(
                folder.resolve("log.swf"),
                IntStream.rangeClosed(1, 100)
                        .mapToObj(id -> id + " 0 -1 100 1 -1 -1 1 600 -1 1 1 1 -1 1 -1 -1 -1\n")
                        .collect(Collectors.joining()));
        return Oarsim.run(
                        "compare --json --nodes 4 --cores 1 --input-size 1000M --copy-speed 10 --cache-size 2000M --data-sets",
                        sets,
                        "--trace",
                        log)
                .json()
                .get("results");
    }

    @Test
    void aPipelineHidesCopiesThatNoCacheCanSpare() throws IOException {
        JsonNode results = compare(1_000_000);
        assertThat(results.findValuesAsText("what_if"))
                .containsExactly("no cache", "cache", "and placement", "and prefetch");
        assertThat(results.findValuesAsText("makespan")).containsExactly("5000", "5000", "5000", "2600");
        assertThat(results.findValuesAsText("copied_gb")).containsOnly("97.65625");
    }

    @Test
    void placementSparesMostCopiesOfSharedSets() throws IOException {
        List<Double> copied = compare(5).findValues("copied_gb").stream()
                .map(JsonNode::asDouble)
                .toList();
        assertThat(copied.get(1)).isLessThan(0.7 * copied.get(0));
        assertThat(copied.subList(2, 4)).allMatch(bytes -> 3 * bytes <= copied.get(1));
    }

    @Test
    void anOptionThatWouldDoNothingIsRefused() throws IOException {
        Path log = Files.writeString(
                folder.resolve("log.swf"), "; MaxProcs: 4\n1 0 -1 100 1 -1 -1 1 600 -1 1 1 1 -1 1 -1 -1 -1\n");
        assertThat(Oarsim.run("compare --data-sets 5 --trace", log).err()).contains("--input-size 100G");
        assertThat(Oarsim.run("compare --input-size 1G --trace", log).err()).contains("--nodes N --cores C");
    }
}
