package dev.oarlock.core.text;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SpellingTest {
    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            rakc   | did you mean rack?
            CORES  | did you mean core?
            banana | choose from core, gpu_model, rack
            """)
    void namesTheNearestWordOrElseAll(String typed, String hint) {
        assertThat(Spelling.hint(typed, List.of("rack", "core", "gpu_model"))).isEqualTo(hint);
    }

    @Test
    void saysWhenTheChoicesAreCutShort() {
        List<String> hosts = IntStream.range(10, 55).mapToObj(n -> "node" + n).toList();

        assertThat(Spelling.hint("banana", hosts)).endsWith("node49 and 5 more");
    }
}
