package dev.oarlock.server.config;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SettingsTest {
    @ParameterizedTest
    @CsvSource({
        "database = mysql://db?password=hunter2, database, jdbc:mariadb://",
        "sleep_command = true, sleep_command, wake_command",
        "wake_command = true, wake_command, sleep_command"
    })
    void aMistakeIsNamedByFileLineAndKey(String line, String key, String fix) {
        assertThatThrownBy(() -> Settings.personal(Path.of("/"), "# A site\n" + line))
                .hasMessageStartingWith("oar.conf, line 2: " + key)
                .hasMessageContaining(fix)
                .hasMessageNotContaining("hunter2");
    }
}
