package dev.oarlock.server.web;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.oarlock.core.cluster.ClusterFile;
import dev.oarlock.core.workload.PastRun;
import dev.oarlock.server.identity.ApiToken;
import dev.oarlock.server.rig.Rig;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LikelyStartRestTest {
    private static final String WHOLE_NODE = "core=4,walltime=10h";

    @Test
    void everyAnswerAboutAWaitingJobHasItsLikelyStart(@TempDir Path folder) throws IOException {
        try (Site site = new Site(folder, "", ClusterFile.uniform(1, 4, 0))) {
            Rig rig = site.rig;
            String token = site.token("bob", ApiToken.Scope.WRITE);
            for (int run = 0; run < 5; run++) {
                rig.submit(WHOLE_NODE, "sleep 600");
                rig.advance(600);
            }
            long running = rig.submit(WHOLE_NODE, "sleep 600");
            String order = "{\"command\": \"true\", \"resources\": \"" + WHOLE_NODE + "\"}";
            JsonNode rehearsed =
                    site.ask(token, "POST", "/api/v1/jobs?dry_run", order).expect(200);
            long waiting = rig.submit(WHOLE_NODE, "true");
            long held = rig.submit(Rig.job(WHOLE_NODE, "true").held(true));

            for (JsonNode answer : List.of(
                    rehearsed,
                    site.get(token, "/api/v1/jobs/" + waiting),
                    site.get(token, "/api/v1/jobs").at("/items/1"),
                    site.get(token, "/api/v1/queue").at("/items/1"))) {
                assertThat(answer.get("expected_at").asLong()).isEqualTo(rig.now() + 36_000);
                assertThat(answer.at("/likely_start/at").asLong()).isBetween(rig.now() + 1, rig.now() + 3600);
            }
            for (long certain : List.of(running, held)) {
                assertThat(site.get(token, "/api/v1/jobs/" + certain)
                                .get("likely_start")
                                .isNull())
                        .isTrue();
            }
        }
    }

    @Test
    void runTimesAreRememberedOnceAndInOrderAfterARestart(@TempDir Path folder) throws IOException {
        try (Rig rig = Rig.of(folder, 1, 4, 0)) {
            rig.submit("core=1", "sleep 300");
            rig.submit("core=1", "sleep 100");
            rig.delete(rig.submit(Rig.job("core=1", "true").held(true)));
            rig.advance(100);
            rig.advance(200);

            rig.restart(60);
            rig.advance(2 * 3600);

            assertThat(rig.controller().committed().snapshot().hints().runs().get("ann"))
                    .extracting(PastRun::seconds)
                    .containsExactly(300L, 100L);
        }
    }
}
