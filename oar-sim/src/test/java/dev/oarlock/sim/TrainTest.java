package dev.oarlock.sim;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.oarlock.sim.trace.Pod;
import dev.oarlock.sim.trace.PodList;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TrainTest {
    private static final String TRAIN = "train --imitation 20 --rounds 5 --hidden 8 --trace";

    @TempDir
    Path folder;

    private Path trace;
    private Path model;

    @BeforeEach
    void generate() throws IOException {
        trace = Files.writeString(
                folder.resolve("jobs.jsonl"),
                Oarsim.run("generate --jobs 200 --load 1.2").output());
        model = folder.resolve("site.model");
    }

    @Test
    void anInterruptedTrainingGoesOnToTheSameWeights() throws IOException {
        Path whole = folder.resolve("whole.model");
        Oarsim.run(TRAIN, trace, "--out", whole, "--minutes", 0).output();
        Oarsim.run(TRAIN, trace, "--out", model, "--minutes", 0).output();
        Oarsim paused = Oarsim.run(TRAIN, trace, "--out", model, "--minutes", 0);
        assertThat(paused.err()).contains("going on from round 1", "time ran out after 2 of 5 rounds");
        assertThat(Oarsim.run(TRAIN, trace, "--out", model, "--seed", 2).err())
                .contains("site.model.checkpoint is from a training with other options");

        assertThat(Oarsim.run(TRAIN, trace, "--out", model).output())
                .contains("60 held-out jobs", "fairshare", "linear", "Loss on the validation jobs");
        assertThat(folder.resolve("site.model.checkpoint")).doesNotExist();
        Files.delete(folder.resolve("whole.model.checkpoint"));
        Oarsim.run(TRAIN, trace, "--out", whole).output();
        assertThat(model).hasSameBinaryContentAs(whole);
    }

    @Test
    void heldOutJobsChangeNothingInTheModel() throws IOException {
        Path shorter = Files.createDirectory(folder.resolve("shorter")).resolve("jobs.jsonl");
        Files.write(shorter, Files.readAllLines(trace).subList(0, 1 + 140));
        Path other = folder.resolve("other.model");
        Oarsim.run(TRAIN, trace, "--algorithm", "dqn", "--out", model).output();
        assertThat(Oarsim.run(TRAIN, shorter, "--algorithm", "dqn", "--split", "120,20", "--out", other)
                        .output())
                .contains("the model is untested there");
        assertThat(model).hasSameBinaryContentAs(other);
    }

    @Test
    void aModelThatLosesIsCalledOutAndCanBeReplayed() throws IOException {
        Path page = folder.resolve("training.html");
        assertThat(Oarsim.run(
                                "train --imitation 0 --rounds 0 --seed 2 --encoder --out",
                                model,
                                "--html",
                                page,
                                "--trace",
                                trace,
                                "and",
                                "--trace",
                                trace,
                                "--limit",
                                199,
                                "--split",
                                "50%,30%")
                        .output())
                .contains("THE MODEL LOSES: it does not beat", "60 held-out jobs", "40 held-out jobs");
        assertThat(page).content().contains("THE MODEL LOSES");

        JsonNode own = Oarsim.run("replay --json --policy ppo --model", model, "--trace", trace)
                .json();
        JsonNode shipped =
                Oarsim.run("replay --json --policy ppo --trace", trace).json();
        assertThat(own.get("fallbacks").asInt()).isZero();
        assertThat(own.get("total_wait").asLong())
                .isNotEqualTo(shipped.get("total_wait").asLong());
        assertThat(Oarsim.run("compare --csv --trace", trace, "--model", "site=" + model)
                        .output())
                .contains("site");
        assertThat(Oarsim.run("replay --policy dqn --model", model, "--trace", trace)
                        .err())
                .contains("is a model for the policy ppo");
        assertThat(Oarsim.run("replay --model", trace, "--trace", trace).err()).contains("is not a model");
        assertThat(Oarsim.run("compare --model", model, "--html", model, "--trace", trace)
                        .err())
                .contains("is also an input");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --algorithm sarsa      | choose one of dqn, double-dqn, ppo, a3c
            --reward wiat=1        | --reward has no part 'wiat'
            --reward wait=-1       | give a weight from 0 up
            --reward wait=0        | no weight above 0
            --split 90%,20%        | each needs 20 at least
            --split half           | as in 60%,10%
            --hidden 1000          | from 1 to 256 wide
            --epsilon 0.1,0.5,0.9  | --epsilon must fall
            --batches 50           | num_gpu
            extra                  | a further source begins with
            and --rounds 3         | in source 2
            """)
    void badOptionsAreRefusedBeforeAnyWork(String options, String cause) {
        Oarsim refused = Oarsim.run("train --out " + model + " --trace " + trace + " " + options);
        assertThat(refused.status()).isNotZero();
        assertThat(refused.err()).contains(cause);
        assertThat(folder).isDirectoryNotContaining("glob:**.model*");
    }

    @Test
    void theStudyGoesOnFromItsFolder() throws IOException {
        Random random = new Random(1);
        List<Pod> pods = IntStream.range(0, 90)
                .mapToObj(at -> new Pod(
                        "pod" + at,
                        4000,
                        1024,
                        1 << random.nextInt(3),
                        1000,
                        "",
                        "",
                        "",
                        at * 60L,
                        at * 60L,
                        at * 60L + random.nextInt(10, 3000)))
                .toList();
        StringBuilder list = new StringBuilder();
        PodList.write(pods, list);
        Path nodes = Files.writeString(
                folder.resolve("two.csv"),
                "name,cpus,cores,memory_mb,gpus,gpu_model\na,1,16,8192,4,A\nb,1,8,8192,2,B\n");
        Object[] files = {
            Files.writeString(folder.resolve("pods.csv"), list), "--clusters", nodes, "--dir", folder.resolve("study")
        };
        String study = "study --seeds 1 --rounds 1 --split 30,30 --batches 30 --pods";

        String tables = Oarsim.run(study, files).output();
        assertThat(tables)
                .contains("| easy:best | 1.00 | 1.00 | 1.000 |", "| a3c |", "| imitation alone |", "| two | 30 |");
        // Only the linear score's pass is timed again.
        assertThat(Oarsim.run(study, files).output().lines().filter(line -> !line.contains("| linear |")))
                .containsExactlyElementsOf(tables.lines()
                        .filter(line -> !line.contains("| linear |"))
                        .toList());
    }
}
