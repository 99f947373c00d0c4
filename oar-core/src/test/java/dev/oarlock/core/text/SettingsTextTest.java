package dev.oarlock.core.text;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SettingsTextTest {
    @Test
    void readsAFileAsPeopleWriteIt() {
        SettingsText settings = SettingsText.parse(
                "oar.conf",
                "\ufeff# ours\r\n\r\n Grace-Time = 30 # seconds\r\nADMINS=ada, bo\r\nsecret=\"a #b\" # c\r\nurl=x?a=b#c\r\nmail=Yes\r\nweight=.5\r\nport=\r\n");
        assertThat(settings.whole("grace_time", 10, 0, 99)).isEqualTo(30);
        assertThat(settings.whole("port", 7, 0, 99)).isEqualTo(7);
        assertThat(settings.list("admins")).containsExactly("ada", "bo");
        assertThat(settings.text("secret")).contains("a #b");
        assertThat(settings.text("url")).contains("x?a=b#c");
        assertThat(settings.flag("mail", false)).isTrue();
        assertThat(settings.decimal("weight", 1, 0, 1)).isEqualTo(0.5);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            port 80       | line 1: expected key = value
            port=1;PORT=2 | line 2: port is already set on line 1
            ;prot=1       | line 2: there is no setting prot; did you mean port?
            port=100      | line 1: port: write a whole number, from 0 to 99
            """)
    void namesTheFileTheLineAndTheKey(String lines, String message) {
        assertThatThrownBy(() -> {
                    SettingsText settings = SettingsText.parse("oar.conf", lines.replace(';', '\n'));
                    settings.requireKnown(List.of("port"));
                    settings.whole("port", 0, 0, 99);
                })
                .hasMessageStartingWith("oar.conf, " + message);
    }
}
