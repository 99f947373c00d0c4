package dev.oarlock.cli.submit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ParameterFileTest {
    @Test
    void blankLinesAndCommentsMakeNoJob() {
        assertThat(parse("\ufeff# rates\r\n0.1 small \r\n \r\n0.5 \"very # big\" a#b # the last"))
                .containsExactly("0.1 small", "0.5 \"very # big\" a#b");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            `1\\n2 it's`     | params, line 2: a quote is not closed
            `0.1;small`      | params, line 1: a semicolon
            `# nothing`      | has no parameters
            `1\\n2\\n3\\n4`  | limit of 3 jobs
            """)
    void whatWouldFailInEveryJobIsRefusedFirst(String text, String cause) {
        assertThatThrownBy(() -> parse(text.replace("\\n", "\n"))).hasMessageContaining(cause);
    }

    private static List<String> parse(String text) {
        return ParameterFile.parse("params", text.getBytes(UTF_8), 3);
    }
}
