package dev.oarlock.cli.split;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JsonSplitTest {
    @TempDir
    private Path folder;

    @ParameterizedTest
    @CsvSource({"UTF-8, false, in.jsonl", "UTF-8, true, in", "UTF-16LE, true, in.json"})
    void aKeyIsItsValueHoweverItIsSpelled(String encoding, boolean marked, String name) throws IOException {
        Charset charset = Charset.forName(encoding);
        String mark = marked ? "\ufeff" : "";
        String first = "{\"user\":{\"id\":\"é\"}, \"loss\": NaN}\r\n";
        String second = "{\"id\":\"é\",\"user\":null}\n";
        String third = " {\"text\":\"a\\nb\", \"User\" : {\"id\":\"\\u00e9\"}}";
        Path input = Files.writeString(folder.resolve(name), mark + first + " \r\n" + second + third, charset);

        Splitting split = Splitting.of(input, "-n 2 --key user.id");
        assertThat(split.texts(charset)).containsExactly(mark + first + third, mark + second);
        assertThat(split.out().resolve("shard-0002.jsonl")).exists();
        assertThat(split.report()).contains("3 rows with 2 keys. The heaviest, 'é', has 66.7% of the rows");
        assertThat(split.notices()).contains("1 blank row", "the key is empty in 1 row", "add --split-heavy");
    }

    @Test
    void linesAcrossManyReadsKeepTheirOrder() throws IOException {
        StringBuilder text = new StringBuilder();
        for (int row = 0; row < 3000; row++) {
            text.append("[\"")
                    .append("é".repeat(row % 1000 == 5 ? 70_000 : row % 90))
                    .append("\"]\n");
        }
        Path input = Files.writeString(folder.resolve("in.jsonl"), text);
        assertThat(Splitting.of(input, "-n 3").texts(UTF_8))
                .allMatch(shard -> shard.lines().count() == 1000)
                .satisfies(shards -> assertThat(String.join("", shards)).isEqualTo(text.toString()));
    }

    @ParameterizedTest(name = "{2}")
    @CsvSource(delimiter = '|', textBlock = """
            [/{"a":1}/]/          | -n 2            | line 1: '[' is not one whole JSON value
            [{"a":1},{"a":2}]/    | -n 2            | is one JSON array
            [{"a":1},{"a":2}]     | -n 2 -k a       | is one JSON array
            {"a":1}//{"a":2}{}/   | -n 2            | line 3:
            {"user":1}/           | -n 2 -k usr     | has no field 'usr'; did you mean user?
            {"a":1}/              | -n 2 --header 1 | are for CSV
            //                    | -n 2 -k a       | has no rows
            """)
    void whatIsNotJsonLinesIsRefused(String text, String options, String cause) throws IOException {
        Path input = Files.writeString(folder.resolve("in.jsonl"), text.replace('/', '\n'));
        assertThat(Splitting.refused(input, options)).contains(cause);
    }
}
