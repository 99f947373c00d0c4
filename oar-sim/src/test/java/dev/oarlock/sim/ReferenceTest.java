package dev.oarlock.sim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.oarlock.core.text.Table;
import dev.oarlock.sim.trace.TraceFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Holds replays of public traces to results from an independent simulator. Neither may be kept in the repository, so
 * {@code -Doarlock.traces=FOLDER} must name a copy.
 */
@EnabledIfSystemProperty(named = "oarlock.traces", matches = ".+")
class ReferenceTest {
    private static final Path TRACES = Path.of(System.getProperty("oarlock.traces", ""));

    @TestFactory
    Stream<DynamicTest> logsMatchInEveryFigure() throws IOException {
        JsonNode logs =
                new ObjectMapper().readTree(TRACES.resolve("reference.json").toFile());
        return logs.properties().stream()
                .flatMap(log -> log.getValue().get("policies").properties().stream()
                        .map(policy -> DynamicTest.dynamicTest(log.getKey() + " " + policy.getKey(), () -> {
                            JsonNode got = Oarsim.run(
                                            "replay --json --no-score --limit 5000 --policy",
                                            policy.getKey(),
                                            "--trace",
                                            TRACES.resolve(log.getKey()))
                                    .json();
                            Stream.concat(log.getValue().properties().stream(), policy.getValue().properties().stream())
                                    .filter(figure -> figure.getValue().isValueNode())
                                    .forEach(figure -> assertThat(got.get(figure.getKey()))
                                            .as(log.getKey() + " " + policy.getKey() + " " + figure.getKey())
                                            .isEqualTo(figure.getValue()));
                        })));
    }

    @TestFactory
    Stream<DynamicTest> easyVariantsMatch() throws IOException {
        return rows("heuristics.csv", "easy", "easy-saf")
                .map(row -> DynamicTest.dynamicTest("line " + row.line(), () -> {
                    Path log;
                    try (Stream<Path> logs = Files.list(TRACES.resolve("swf"))) {
                        log = logs.filter(file -> file.getFileName().toString().startsWith(row.text("trace")))
                                .findFirst()
                                .orElseThrow();
                    }
                    String part = switch (row.text("part")) {
                        case "first5000" -> "--limit=5000";
                        case "last30" -> "--skip=" + TraceFiles.jobs(log).jobs().size() * 7 / 10;
                        default -> "--skip=0";
                    };
                    JsonNode got = Oarsim.run(
                                    "replay --json --no-score --policy", row.text("policy"), part, "--trace", log)
                            .json();
                    Stream.of("total_wait", "p99_wait", "max_wait")
                            .forEach(key -> assertThat(got.get(key).asText())
                                    .as("line " + row.line() + " " + key)
                                    .isEqualTo(row.text(key)));
                }));
    }

    @TestFactory
    Stream<DynamicTest> gpuBatchesMatch() throws IOException {
        return rows("gpu-scenario/baselines.csv", "round-robin", "sjf")
                .map(row -> DynamicTest.dynamicTest("line " + row.line(), () -> {
                    JsonNode got = Oarsim.run(
                                    "replay --json --no-score --policy",
                                    row.text("policy"),
                                    "--trace",
                                    scenario(row.text("batch")),
                                    "--cluster",
                                    scenario(row.text("nodes")))
                            .json();
                    Stream.of("gpu_allocation", "cpu_allocation", "mean_wait", "max_wait", "load_variance", "makespan")
                            .forEach(key -> assertThat(got.get(key).asDouble())
                                    .as("line " + row.line() + " " + key)
                                    .isCloseTo(Double.parseDouble(row.text(key)), within(1.5e-6)));
                }));
    }

    @ParameterizedTest
    @CsvSource({"train_1000_01, 1000, 1000", "val_200_03, 3600, 200", "val_500_01, 3500, 500"})
    void batchesAreCutAlike(String batch, int skip, int jobs) throws IOException {
        String cut = Oarsim.run(
                        "generate --from",
                        TRACES.resolve("alibaba2023/openb_pod_list_default.csv"),
                        "--skip",
                        skip,
                        "--jobs",
                        jobs,
                        "--cluster",
                        scenario("nodes_3types"))
                .output();
        assertThat(cut.lines().toList()).isEqualTo(Files.readAllLines(scenario(batch)));
    }

    private static Path scenario(String name) {
        return TRACES.resolve("gpu-scenario/" + name + ".csv");
    }

    private static Stream<Table.Row> rows(String file, String... policies) throws IOException {
        return Table.parse(file, Files.readString(TRACES.resolve(file)), List.of("policy")).rows().stream()
                .filter(row -> List.of(policies).contains(row.text("policy")));
    }
}
