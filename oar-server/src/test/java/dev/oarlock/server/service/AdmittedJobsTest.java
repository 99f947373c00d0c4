package dev.oarlock.server.service;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oarlock.core.cluster.ClusterFile;
import dev.oarlock.core.data.Input;
import dev.oarlock.core.data.Inputs;
import dev.oarlock.core.filter.Filter;
import dev.oarlock.core.request.Request;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.request.JobArray;
import dev.oarlock.server.request.JobProgramBuilder;
import dev.oarlock.server.request.JobRequest;
import dev.oarlock.server.request.JobRequestBuilder;
import dev.oarlock.server.rig.Backend;
import dev.oarlock.server.rig.Rig;
import dev.oarlock.server.state.JobRecord;
import dev.oarlock.server.state.JobSpec;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Requests with texts at and past every limit are refused outright, or else stored and read back whole. */
class AdmittedJobsTest {
    private static final int FIELDS = 16;
    private static final int RANDOM_TEXTS = 8;
    private static final List<String> PIECES =
            List.of("a", "Z", " ", "é", "模", "\uD83D\uDE80", "'", "\\", "\"", "\n", "%", "?", ":x", ",");
    private static final List<Integer> LENGTHS =
            List.of(1, 2, 100, 127, 128, 255, 256, 500, 1000, 1001, 2000, 4000, 4001, 22_000, 50_001, 66_000, 131_000);

    private static final List<String> AWKWARD = List.of(String.join("", PIECES), "a\0", "a\uD83D");
    private static final int REQUESTS = FIELDS * (AWKWARD.size() + RANDOM_TEXTS);

    private final Random random = new Random(14);

    @ParameterizedTest
    @EnumSource(Backend.class)
    void whateverIsAdmittedIsStoredAndReadBack(Backend backend, @TempDir Path folder) throws IOException {
        try (Rig rig = new Rig(folder, backend.setting(), ClusterFile.uniform(1, 4, 1))) {
            int stored = 0;
            for (int count = 0; count < REQUESTS; count++) {
                JobRequest request;
                JobSpec admitted;
                try {
                    request = request(count % FIELDS, text(count / FIELDS));
                    admitted = rig.service().submissions().admitted(Rig.ANN, request);
                } catch (Refusal refusal) {
                    continue;
                }
                JobRecord job = rig.stored(rig.submit(request.with()));
                // Comparing the texts themselves would print hundreds of kilobytes on a failure.
                assertThat(job.spec().withId(0).withFirstJob(0).equals(admitted)
                                && rig.history().payload(job.spec()).equals(request.payload())
                                && job.member()
                                        .parameters()
                                        .equals(request.array().parametersAt(0)))
                        .as("field %d is read back whole in round %d", count % FIELDS, count / FIELDS)
                        .isTrue();
                rig.delete(job.id());
                stored++;
            }
            assertThat(stored).isGreaterThan(REQUESTS / 4);
        }
    }

    private static JobRequest request(int field, String value) {
        JobProgramBuilder program = Rig.program("true");
        JobRequestBuilder request = Rig.job("core=1", "true");
        List<Consumer<String>> fields = List.of(
                text -> program.command("true #" + text),
                text -> program.directory("/" + text),
                program::stdout,
                program::stderr,
                text -> request.variables(Map.of(text, "1")),
                text -> request.variables(Map.of("A", text)),
                text -> program.notification("exec:/" + text),
                text -> program.inputs(Inputs.checked(List.of(new Input("in", "/" + text)), List.of())),
                request::name,
                request::project,
                request::key,
                request::commandLine,
                text -> request.array(new JobArray(1, List.of(text), null)),
                text -> request.types(List.of("placeholder=" + text)),
                text -> request.filter(Filter.parse("host != '" + text.replace("'", "''") + "'")),
                text -> request.alternatives(
                        List.of(Request.parse("{host != '" + text.replace("'", "''") + "'}/core=1", notice -> {}))));
        fields.get(field).accept(value);
        return request.program(program.build()).build();
    }

    private String text(int round) {
        if (round < AWKWARD.size()) {
            return AWKWARD.get(round);
        }
        String piece = pick(PIECES);
        return random.nextInt(1000) + piece.repeat(Math.max(1, (pick(LENGTHS) - 3) / piece.length()));
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
