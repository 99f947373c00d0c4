package dev.oarlock.sim.trace;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oarlock.core.replay.TraceJob;
import dev.oarlock.core.text.Refusal;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HistoryFileTest {
    /** Version 1, spelled out, so that renaming a record's component cannot change the format unnoticed. */
    private static final String HISTORY = """
            {"oarlock_history":1,"setup":{"nodes":[{"name":"n1","cores_per_socket":[4,4],"memory_mb":1024,\
            "gpus":[{"index":0,"uuid":"u","model":"A100","memory_mb":40960,"socket":1,"links":[]}],"properties":{"rack":"r1"}}],\
            "tokens":{"matlab":2},"hold_back":{"cores_per_gpu":1,"memory_mb_per_gpu":0},\
            "queues":[{"name":"default","priority":2,"policy":"easy","placement":"best","enabled":true}],\
            "quotas":[{"id":1,"user":"/","project":"*","queue":"*","jobs":5,"cores":-1,"gpus":-1,"gpu_hours":-1}],\
            "fair_share":{"half_life":60,"project_weight":0.5,"ageing":90,"depth":10,"weights":{"users":{"ann":2},"projects":{}}},\
            "jobs_per_gpu":4}}
            {"id":4,"user":"ann","project":"p","queue":"default","submit":10,"run":5,"request":"/gpu=0.5+/matlab=1,walltime=0:1:0","array":4,"array_cap":2}
            {"id":9,"user":"bob","project":"p","queue":"long","submit":20,"run":7,"request":"/host=1,walltime=1:0:0","best_effort":true,\
            "timesharing":"*","not_before":50,"reserved":true,"after":[4],"after_arrays":[2]}
            """;

    @Test
    void whatIsReadIsWrittenBackWithTheOptionalKeys() throws IOException {
        Trace trace = Texts.trace(HISTORY);
        StringBuilder written = new StringBuilder();
        HistoryFile.write(trace.origin().setup().orElseThrow(), trace.jobs(), written);
        assertThat(written.toString())
                .isEqualTo(
                        HISTORY.replace("\"gpu_hours\":-1}", "\"gpu_hours\":-1,\"gpu_model\":null}")
                                .replace(
                                        "\"jobs_per_gpu\":4",
                                        "\"jobs_per_gpu\":4,\"entitlements\":{\"budgets\":[],\"gpu_weights\":{},\"boosts\":[],\"groups\":{},\"time_zone\":\"UTC\"}"));
        assertThat(Texts.trace(written.toString()).origin().setup())
                .isEqualTo(trace.origin().setup());
        assertThat(NodeList.of(Texts.lines(HISTORY)).setup())
                .isEqualTo(trace.origin().setup().orElseThrow());
    }

    @Test
    void dependenciesSurviveANewOrder() {
        Trace trace = Texts.trace(HISTORY + """
                {"id":12,"submit":1,"start":4,"run":5,"request":"/core=1,walltime=1"}
                {"id":13,"submit":30,"request":"/core=1,walltime=1"}
                """);
        assertThat(trace.jobs()).extracting(TraceJob::name).containsExactly("12", "4", "9");
        assertThat(trace.jobs().get(2).job().parents())
                .containsExactly(trace.jobs().get(1).job().id());
        assertThat(trace.jobs().get(0).recordedWait()).isEqualTo(3);
        assertThat(trace.dropped()).isEqualTo(Map.of("never started", 1L));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '~', textBlock = """
            "oarlock_history":1 ~ "oarlock_history":2 ~ line 1: this is version '2'
            "run":7             ~ "run":"long"        ~ line 3: 'run' has a value
            "run":7             ~ "run":-7            ~ line 3: run is -7
            "run":7             ~ "rnu":7             ~ line 3: there is no key 'rnu'; did you mean run?
            "submit":20,        ~ ''                  ~ line 3: there is no submit
            ,walltime=1:0:0     ~ ''                  ~ line 3: request: give resources and a walltime
            "array_cap":2}      ~ "array_cap":2       ~ line 2: this is not one whole JSON object
            "tokens":{"matlab":2}, ~ ''               ~ line 1: there is no key tokens in setup;
            "memory_mb":1024,   ~ ''                  ~ line 1: there is no key memory_mb in setup.nodes;
            "id":9,             ~ ''                  ~ line 3: there is no id
            "request":"/host=1,walltime=1:0:0", ~ ''  ~ line 3: there is no request
            """)
    void namesTheCause(String good, String bad, String cause) {
        assertThatThrownBy(() -> Texts.trace(HISTORY.replace(good, bad)))
                .isInstanceOf(Refusal.class)
                .hasMessageContaining(cause);
    }
}
