package dev.oarlock.server.request;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oarlock.core.filter.Filter;
import dev.oarlock.core.json.Json;
import dev.oarlock.server.rig.Rig;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RequestJsonTest {
    @Test
    void readsWhatTheFirstReleaseStored() {
        String stored = """
                {"program":{"interactive":false,"command":"./nightly.sh","directory":"/work","stdout":"","stderr":"err",
                "variables":{"A":""},"checkpointSeconds":0,"checkpointSignal":0,"notification":"",
                "inputs":{"common":[],"shards":[]}},"name":"","project":"vision","queue":"","alternatives":[""],
                "filter":"TRUE","types":["idempotent"],"array":{"size":0,"parameters":[],"cap":0},
                "commandLine":"oarsub","key":"k"}""";
        JobProgram program = Rig.program("./nightly.sh").stderr("err").build();

        assertThat(RequestJson.read(stored))
                .isEqualTo(JobRequest.of(program)
                        .project("vision")
                        .variables(Map.of("A", ""))
                        .types(List.of("idempotent"))
                        .commandLine("oarsub")
                        .key("k")
                        .build());
    }

    @Test
    void readsBackWhatItWrote() {
        JobRequest request = Rig.job(
                        "{host='a'}/gpu=0.5,walltime=2h",
                        Rig.program("train").checkpointSeconds(60L).build())
                .filter(Filter.parse("gpu_model LIKE 'A%'"))
                .array(new JobArray(2, List.of("a", "b"), 1))
                .dependencies(Rig.afterOk(3L))
                .variables(Map.of("B", "2"))
                .build();

        assertThat(RequestJson.read(Json.text(request))).isEqualTo(request);
    }
}
