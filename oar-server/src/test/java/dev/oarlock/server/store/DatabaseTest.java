package dev.oarlock.server.store;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oarlock.core.text.Refusal;
import dev.oarlock.server.rig.Backend;
import dev.oarlock.server.rig.MariaDb;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class DatabaseTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @EnumSource(Backend.class)
    void oneFromANewerReleaseIsRefused(Backend backend) {
        String url = backend == Backend.H2 ? "" : MariaDb.newDatabase();
        try (Database database = Database.open(folder, url)) {
            database.jdbi()
                    .useHandle(handle -> handle.execute(
                            "INSERT INTO schema_version (installed_rank, version, description, type, script, installed_by, execution_time, success)"
                                    + " VALUES (999, '999', 'later', 'SQL', 'V999__later.sql', 'test', 0, TRUE)"));
        }

        assertThatThrownBy(() -> Database.open(folder, url))
                .isInstanceOf(Refusal.class)
                .hasMessageContaining("release");
    }

    @Test
    void aRefusalNeverShowsThePassword() {
        assertThatThrownBy(() -> Database.open(folder, "jdbc:postgresql://db/x?password=hunter2"))
                .hasMessageContaining("jdbc:mariadb://")
                .hasMessageNotContaining("hunter2");
        String wrongPassword = MariaDb.newDatabase() + "&password=hunter2";
        assertThatThrownBy(() -> Database.open(folder, wrongPassword))
                .isInstanceOf(Refusal.class)
                .hasMessageContaining("Access denied")
                .hasMessageNotContaining("hunter2");
    }
}
