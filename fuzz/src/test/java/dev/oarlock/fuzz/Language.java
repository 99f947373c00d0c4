package dev.oarlock.fuzz;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.oarlock.core.cluster.ClusterFile;
import dev.oarlock.core.cluster.Hardware;
import dev.oarlock.core.filter.Filter;
import dev.oarlock.core.filter.Vocabulary;
import dev.oarlock.core.plan.Planner;
import dev.oarlock.core.plan.cycle.PolicyRunner;
import dev.oarlock.core.policy.Policies;
import dev.oarlock.core.replay.Setup;
import dev.oarlock.core.request.Request;
import dev.oarlock.core.request.RequestBinder;
import dev.oarlock.core.workload.Snapshot;
import java.util.List;
import java.util.Map;

/** Takes a request or a filter as far as a submission does: it is bound, stored, read back and sized up. */
final class Language {
    static final List<Hardware> NODES = ClusterFile.parse("""
            name,cpus,cores,memory_mb,gpus,gpu_model,switch,speed
            a1,2,8,65536,4,A100,s1,2.5
            a2,2,8,65536,2,T4,s1,3
            b1,1,4,8192,0,,s2,
            """);
    private static final Vocabulary VOCABULARY = Vocabulary.ofCluster(
            Map.of(),
            Map.of("fast", "speed > 2"),
            List.of("matlab"),
            List.of(Map.of(
                    "host",
                    "a1",
                    "switch",
                    "s1",
                    "speed",
                    "2.5",
                    "gpu_count",
                    "4",
                    "gpu_model",
                    "A100",
                    "memnode",
                    "65536")));
    private static final Snapshot EMPTY = Setup.of(NODES).workload(0).snapshot();
    private static final Planner PLANNER = new Planner(Policies.onClassPath(), PolicyRunner.DIRECT);

    private Language() {}

    static void request(String typed) {
        sizeUp(Request.parse(typed, notice -> {}), Filter.ALWAYS);
    }

    static void filter(String typed) {
        Filter bound = VOCABULARY.bind(Filter.parse(typed), notice -> {});
        assertThat(Filter.stored(bound.text())).isEqualTo(bound);
        sizeUp(Request.parse("host=1", notice -> {}), bound);
    }

    private static void sizeUp(Request typed, Filter filter) {
        RequestBinder binder = new RequestBinder(VOCABULARY, notice -> {});
        Request bound = binder.where(binder.bind(typed), filter).withWalltime(60);
        // A job that cannot be read back would keep the server from starting, so a refusal is a fault here.
        assertThatCode(() -> assertThat(Request.stored(bound.text())).isEqualTo(bound))
                .doesNotThrowAnyException();
        if (!bound.groups().isEmpty()) {
            PLANNER.misfit(EMPTY, bound)
                    .ifPresent(misfit -> assertThat(misfit.text()).isNotBlank());
        }
    }
}
