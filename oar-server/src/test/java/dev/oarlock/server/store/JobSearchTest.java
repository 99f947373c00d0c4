package dev.oarlock.server.store;

import static dev.oarlock.server.rig.Rig.job;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oarlock.core.cluster.ClusterFile;
import dev.oarlock.server.rig.Backend;
import dev.oarlock.server.rig.Rig;
import dev.oarlock.server.view.JobView;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class JobSearchTest {
    @ParameterizedTest
    @EnumSource(Backend.class)
    void aConditionMeansTheSameOnEitherDatabase(Backend backend, @TempDir Path folder) throws IOException {
        try (Rig rig = new Rig(folder, backend.setting(), ClusterFile.uniform(1, 4, 0))) {
            rig.submit(job("core=1", "exit 3").name("Sweep-1").project("Vision"));
            rig.submit(Rig.BOB, job("core=1", "sleep 100").name("it's; --"));
            rig.submit(job("core=1", "a".repeat(5000)).name("Été").held(true));
            rig.advance(2);
            Map<String, List<Long>> expected = Map.ofEntries(
                    Map.entry("project = 'vision' AND exit_code = 3 * 256", List.of(1L)),
                    Map.entry("state IN ('hold', Running)", List.of(2L, 3L)),
                    Map.entry("job_id = '2' OR job_name LIKE 'sweep_1'", List.of(1L, 2L)),
                    Map.entry("job_name = 'it''s; --'", List.of(2L)),
                    Map.entry("name = 'éTÉ'", List.of(3L)),
                    Map.entry("NOT user = ann", List.of(2L)),
                    Map.entry("exit_code IS NULL AND job_id > 2.5 AND job_id < 99999999999999999999", List.of(3L)),
                    Map.entry("command LIKE '" + "%a".repeat(40) + "%b'", List.of()));
            expected.forEach((condition, ids) -> assertThat(rig.service().jobs().where(condition, Rig.ADMIN, true))
                    .as(condition)
                    .extracting(JobView::id)
                    .isEqualTo(ids));
            assertThat(rig.service().jobs().where("job_user = 'ann'", Rig.ADMIN, false))
                    .extracting(JobView::id)
                    .containsExactly(3L);
            assertThatThrownBy(() -> rig.service().jobs().where("stat = 'Hold'", Rig.ADMIN, true))
                    .hasMessageContaining("did you mean state");
            assertThatThrownBy(() -> rig.service().jobs().where(" ", Rig.ADMIN, false))
                    .hasMessageContaining("empty");
        }
    }
}
