package dev.oarlock.sim;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.oarlock.core.text.Table;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class OarsimTest {
    @TempDir
    static Path folder;

    private static Path gpuJobs;
    private static Path swf;

    @BeforeAll
    static void writeTraces() throws IOException {
        gpuJobs = folder.resolve("jobs.jsonl");
        Oarsim.run("generate --nodes 4 --cores 16 --gpus 4 --jobs 300 --load 0.9 --out", gpuJobs)
                .output();
        swf = Files.writeString(folder.resolve("log.swf"), """
                ; MaxProcs: 4
                1 100 -1 100 3 -1 -1 3 100 -1 1 1 1 -1 1 -1 -1 -1
                2 100 -1  -1 1 -1 -1 1 100 -1 1 1 1 -1 1 -1 -1 -1
                3 110 -1 100 4 -1 -1 4 100 -1 1 1 1 -1 1 -1 -1 -1
                4 115 -1 100 5 -1 -1 5 100 -1 1 1 1 -1 1 -1 -1 -1
                5 120 -1  50 1 -1 -1 1  50 -1 1 2 1 -1 2 -1 -1 -1
                """);
    }

    @Test
    void replayPrintsItsFiguresAndWritesTheStarts() throws IOException {
        Path starts = folder.resolve("starts.csv");
        JsonNode json = Oarsim.run("replay --policy fifo --json --trace", swf, "--starts", starts)
                .json();
        assertThat(Stream.of("jobs", "total_wait", "max_wait", "makespan", "processors", "data_lines", "last_job_id")
                        .map(key -> json.get(key).toString()))
                .containsExactly("3", "270", "180", "250", "4", "5", "5");
        assertThat(json.get("utilisation").asDouble()).isEqualTo(0.75);
        assertThat(json.get("score").asDouble()).isLessThan(1);
        assertThat(starts).hasContent("id,start,hosts\n1,100,machine\n3,200,machine\n5,300,machine\n");
        assertThat(Oarsim.run("replay --policy easy --trace", swf).output())
                .contains("3 jobs of log.swf on 4 processors", "Dropped 1: no run time.", "Dropped 1: too large")
                .containsPattern("Mean wait +30s");
    }

    @Test
    void skipAndLimitCountKeptJobs() throws IOException {
        JsonNode json =
                Oarsim.run("replay --skip 1 --limit 1 --json --trace", swf).json();
        assertThat(json.get("last_job_id").asInt()).isEqualTo(3);
        assertThat(json.get("total_wait").asInt()).isZero();
    }

    @Test
    void compareAgreesWithReplayInEveryFormat() throws IOException {
        JsonNode results = Oarsim.run("compare --policies saf,easy:best,easy --json --trace", gpuJobs)
                .json()
                .get("results");
        JsonNode alone = Oarsim.run("replay --policy easy --placement best --json --trace", gpuJobs)
                .json();
        results.get(1)
                .properties()
                .forEach(figure -> assertThat(alone.get(figure.getKey())).isEqualTo(figure.getValue()));
        assertThat(results.get(2).get("score").asDouble()).isEqualTo(1);
        Table csv = Table.parse(
                "csv",
                Oarsim.run("compare --policies saf,easy:best --csv --trace", gpuJobs)
                        .output(),
                List.of("policy"));
        assertThat(csv.rows().get(1).text("total_wait"))
                .isEqualTo(alone.get("total_wait").asText());
        assertThat(Oarsim.run("compare --trace", gpuJobs).output())
                .containsPattern("dqn.* +easy +conservative +saf +sjf +fifo\n");
    }

    @Test
    void theSameSeedGivesTheSameBytes() {
        String command = "compare --policies random,easy:random --json --seed";
        assertThat(Oarsim.run(command, 5, "--trace", gpuJobs).output())
                .isEqualTo(Oarsim.run(command, 5, "--trace", gpuJobs).output());
        assertThat(Oarsim.run(command.replace("json", "csv"), 5, "--trace", gpuJobs)
                        .output())
                .isNotEqualTo(Oarsim.run(command.replace("json", "csv"), 6, "--trace", gpuJobs)
                        .output());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --add-gpus 10           | 26 | 104 | true
            --add-nodes 1:node2     | 20 | 80  | true
            --remove-nodes node1    | 12 | 48  | false
            --load 0.5              | 16 | 64  | true
            --load 2                | 16 | 64  | false
            --queue default=fifo    | 16 | 64  | false
            """)
    void aWhatIfStandsBesideThePresent(String change, int gpus, int cores, boolean helps) throws IOException {
        JsonNode results = Oarsim.run("compare --json " + change + " --trace", gpuJobs)
                .json()
                .get("results");
        assertThat(results).hasSize(2);
        assertThat(results.get(1).get("gpus").asInt()).isEqualTo(gpus);
        assertThat(results.get(1).get("processors").asInt()).isEqualTo(cores);
        assertThat(results.get(1).get("total_wait").asLong()
                        < results.get(0).get("total_wait").asLong())
                .isEqualTo(helps);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "budgets: [{gpu_hours: 1}]",
                "quotas: [{gpus: 8}]",
                "{projects: {lab: {users: nobody}}, nodes: {node1: {owned_by: lab}}}"
            })
    void aSiteFileIsTriedBesideThePresent(String site, @TempDir Path own) throws IOException {
        JsonNode results = Oarsim.run(
                        "compare --json --site", Files.writeString(own.resolve("site.yaml"), site), "--trace", gpuJobs)
                .json()
                .get("results");
        assertThat(results.get(1).get("jobs")).isEqualTo(results.get(0).get("jobs"));
        assertThat(results.get(1).get("total_wait").asLong())
                .isGreaterThan(results.get(0).get("total_wait").asLong());
    }

    @Test
    void bothSidesOfAWhatIfHaveTheSameJobs() throws IOException {
        JsonNode json =
                Oarsim.run("compare --json --remove-nodes 1 --trace", swf).json();
        assertThat(json.get("results"))
                .extracting(result -> result.get("jobs").asInt())
                .containsExactly(2, 2);
        assertThat(json.get("dropped")
                        .get("too large or unsuitable for the changed cluster")
                        .asInt())
                .isEqualTo(1);
    }

    @Test
    void aQueueOfTheLogCanBeSplitOff() throws IOException {
        assertThat(Oarsim.run("replay --policy fifo --queue 2=fifo@1 --json --trace", swf)
                        .json()
                        .get("total_wait")
                        .asInt())
                .isEqualTo(90);
    }

    @Test
    void aPluginIsReplayedAndItsFailuresAreTold() throws IOException {
        Path plugins = Files.createDirectory(folder.resolve("plugins"));
        Path source = Files.writeString(folder.resolve("Buggy.java"), """
                public class Buggy implements dev.oarlock.core.policy.Policy {
                    public String name() { return "buggy"; }
                    public void schedule(dev.oarlock.core.policy.Pass pass) { throw new IllegalStateException("oops"); }
                }
                """);
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, "-proc:none", source.toString()))
                .isZero();
        try (ZipOutputStream jar = new ZipOutputStream(Files.newOutputStream(plugins.resolve("buggy.jar")))) {
            jar.putNextEntry(new ZipEntry("Buggy.class"));
            Files.copy(folder.resolve("Buggy.class"), jar);
            jar.putNextEntry(new ZipEntry("META-INF/services/dev.oarlock.core.policy.Policy"));
            jar.write("Buggy".getBytes(UTF_8));
        }
        Oarsim run = Oarsim.run("replay --policy buggy --json --trace", swf, "--plugins", plugins);
        assertThat(run.json().get("fallbacks").asInt()).isPositive();
        assertThat(run.err()).contains("buggy failed", "oops");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            replay --policy eazy          | Choose one of
            replay --placement tight      | no placement 'tight'
            replay --skip 3               | leaves none of the 3 jobs
            replay --limit 0              | --limit
            replay --limit many           | --limit
            replay --since 2031-01-01     | has no dates
            replay --plicy easy           | did you mean --policy?
            replay --load 1,25            | is not a number such as
            replay --nodes 2              | both --nodes and --cores
            replay --cluster /no/such     | cannot read /no/such
            replay --starts /no/such/file | there is no folder /no/such
            replay --add-gpus 8           | no GPU node
            replay --remove-nodes 4       | no nodes
            replay --load NaN             | --load must be
            replay --queue nope=fifo      | no queue 'nope'
            replay --weights enrgy=1      | did you mean energy?
            replay --power gpu-busy=1     | below idle
            compare --json --csv          | keep one
            """)
    void badOptionsGetTheCause(String command, String cause) {
        Oarsim run = Oarsim.run(command + " --trace", swf);
        assertThat(run.status()).isNotZero();
        assertThat(run.out()).isEmpty();
        assertThat(run.err()).contains(cause).doesNotContain("\tat ");
    }

    @Test
    void whatIsLeftOutIsToldInEveryFormat() throws IOException {
        Path jobs = Files.writeString(
                folder.resolve("jobs.txt"),
                "JobID|Submit|ElapsedRaw|AllocTRES\n1|1700000000|60|cpu=1,gres/shard=1,license/ansys=1\n");
        Path nodes = Files.writeString(
                folder.resolve("nodes.txt"), "NODELIST|CPUS|MEMORY|GRES\nn|1|9|gpu:1,shard:4,nic:1\n");
        Path page = folder.resolve("left.html");
        Object[] files = {jobs, "--cluster", nodes, "--html", page};
        String[] told = {
            "Left out license/ansys of 1 job.", "Left out gres/nic of 1 node.", "jobs.txt has no column User, so"
        };
        assertThat(Oarsim.run("replay --trace", files).output())
                .contains(told)
                .containsPattern("GPU allocation +25.0%");
        assertThat(page).content().contains(told);
        Oarsim csv = Oarsim.run("compare --policy easy --csv --trace", files);
        assertThat(csv.output()).endsWith(",license/ansys gres/nic\n");
        assertThat(csv.err()).contains(told);
        JsonNode json = Oarsim.run("replay --json --trace", files).json();
        assertThat(json.get("left_out_of_nodes"))
                .hasToString("{\"resources\":{\"gres/nic\":1},\"missing_columns\":[\"PARTITION\"]}");
        assertThat(json.at("/left_out_of_jobs/resources")).hasToString("{\"license/ansys\":1}");
        assertThat(Oarsim.run("generate --jobs 1 --cluster", nodes).err()).contains(told[1]);
    }

    @Test
    void anInputIsNeverWrittenOver() {
        assertThat(Oarsim.run("replay --trace", swf, "--starts", swf).err()).contains("is also an input");
        assertThat(swf).content().startsWith("; MaxProcs");
    }

    @Test
    void noOutputIsWrittenOverAnother() {
        Path file = folder.resolve("twice");
        assertThat(Oarsim.run("replay --trace", swf, "--starts", file, "--html", file)
                        .err())
                .contains("two outputs");
        assertThat(Oarsim.run("train --trace", gpuJobs, "--out", file, "--html", folder.resolve("./twice"))
                        .err())
                .contains("two outputs");
        assertThat(file).doesNotExist();
    }

    @Test
    void aMistypedCommandGetsTheNearest() {
        assertThat(Oarsim.run("replya").err()).contains("did you mean replay?");
    }

    @Test
    void aNameIsNoFormula() throws IOException {
        Path pods = Files.writeString(
                folder.resolve("pods.csv"),
                "name,cpu_milli,memory_mib,num_gpu,gpu_milli,creation_time,deletion_time,scheduled_time\n=1+1,1000,1,0,0,0,5,0\n");
        assertThat(Oarsim.run("replay --trace", pods).err()).contains("add --cluster FILE");
        Oarsim.run("replay --nodes 1 --cores 1 --trace", pods, "--starts", folder.resolve("pod.csv"))
                .output();
        assertThat(folder.resolve("pod.csv")).content().contains("\n'=1+1,0,node1");
    }
}
