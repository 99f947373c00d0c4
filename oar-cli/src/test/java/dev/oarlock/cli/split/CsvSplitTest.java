package dev.oarlock.cli.split;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CsvSplitTest {
    @TempDir
    private Path folder;

    private Path write(String text) throws IOException {
        return Files.writeString(folder.resolve("in.csv"), text.replace('/', '\n'));
    }

    private static String shown(Splitting split) throws IOException {
        return String.join(" ", split.texts(UTF_8)).replace('\n', '/');
    }

    /** Rows are known by the text that they were written with, so this needs no second parser. */
    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '!', textBlock = """
            clean                ! UTF-8        ! false ! ,  ! \\n    ! ''                       ! false
            Excel in Europe      ! UTF-8        ! true  ! ;  ! \\r\\n ! Sales;;\\r\\n;;\\r\\n    ! true
            an old Excel         ! windows-1252 ! false ! ;  ! \\r\\n ! sep=;\\r\\n              ! false
            Unicode text         ! UTF-16LE     ! true  ! \\t ! \\r\\n ! Sales, by year\\r\\n     ! true
            the other byte order ! UTF-16BE     ! true  ! ,  ! \\n    ! '"Q3" sales\\n\\n'       ! false
            an old Mac           ! UTF-8        ! false ! |  ! \\r    ! \\r                      ! true
            """)
    void everyRowArrivesOnceAndUnchanged(
            String name, String encoding, boolean marked, String between, String end, String title, boolean blanks)
            throws IOException {
        Charset charset = Charset.forName(encoding);
        String separator = between.translateEscapes();
        String lineEnd = end.translateEscapes();
        String mark = marked ? "\ufeff" : "";
        String header = String.join(separator, "id", "Équipe Name", "note") + lineEnd;
        List<String> notes = List.of(
                "",
                "5\" disk",
                "\"a\"\"b\"",
                "\"two\r\nlines\n\n1,;|\t\"",
                " é€ ",
                charset.contains(UTF_8) ? "😀" : "1,5");
        Random random = new Random(1);
        List<String> rows = new ArrayList<>();
        List<Integer> keys = new ArrayList<>();
        StringBuilder text = new StringBuilder(mark + title.translateEscapes() + header);
        for (int id = 0; id < 3000; id++) {
            keys.add(random.nextInt(1 + random.nextInt(200)));
            String key = List.of("é%d", "\"é%d\"", " é%d ").get(id % 3).formatted(keys.get(id));
            rows.add(String.join(separator, "r" + id, key, notes.get(random.nextInt(notes.size())))
                    + (id < 2999 ? lineEnd : ""));
            text.append(blanks && id % 50 == 7 ? lineEnd + separator.repeat(2) + lineEnd : "")
                    .append(rows.get(id));
        }
        Path input = Files.writeString(folder.resolve("in.csv"), text, charset);

        List<String> inOrder = Splitting.of(input, "--shards 3").texts(charset);
        for (int shard = 0; shard < 3; shard++) {
            assertThat(inOrder.get(shard))
                    .isEqualTo(mark + header + String.join("", rows.subList(1000 * shard, 1000 * shard + 1000)));
        }

        Splitting keyed = Splitting.of(input, "--shards 4 --key équipe_name --force");
        assertThat(keyed.notices().contains("left out 120 blank rows")).isEqualTo(blanks);
        List<String> shards = keyed.texts(charset);
        Map<Integer, Integer> shardOfKey = new HashMap<>();
        List<StringBuilder> expected =
                shards.stream().map(shard -> new StringBuilder(mark + header)).toList();
        for (int id = 0; id < rows.size(); id++) {
            String row = lineEnd + rows.get(id);
            int shard = shardOfKey.computeIfAbsent(
                    keys.get(id),
                    key -> shards.stream()
                            .map(one -> one.contains(row))
                            .toList()
                            .indexOf(true));
            expected.get(shard).append(rows.get(id));
        }
        assertThat(shards).isEqualTo(expected.stream().map(String::valueOf).toList());
        assertThat(keyed.report()).contains("3,000 rows with", "The fullest shard has 1.000 times", "Hashing");
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            decimal commas            | a;b/1,5;2,5/3,5;4,5/     | -n 2                         | a;b/1,5;2,5/ a;b/3,5;4,5/
            one column                | a/x/y/                   | -n 2                         | a/x/ a/y/
            one column with a key     | a/x/y/x/                 | -n 2 -k A                    | a/x/x/ a/y/
            an index with no name     | ,a/0,x/1,y/              | -n 2                         | ,a/0,x/ ,a/1,y/
            columns that pandas named | 0,1/5,6/7,8/             | -n 2                         | 0,1/5,6/ 0,1/7,8/
            the same with an index    | ,0,1/0,5,6/              | -n 1                         | ,0,1/0,5,6/
            years as columns          | a,2024/x,5/y,7/          | -n 2                         | a,2024/x,5/ a,2024/y,7/
            a title as full as a row  | Q3,all,/a,b,c/1,x,/      | -n 1 -k b                    | a,b,c/1,x,/
            short rows                | a,b,c/1/2,x/3/           | -n 2 -k b                    | a,b,c/1/3/ a,b,c/2,x/
            a title with a comma      | Q3, all//a,b/1,x/1,y/    | -n 1 -k a                    | a,b/1,x/1,y/
            a title named as the key  | a/a,b/1,x/1,y/           | -n 1 -k a                    | a,b/1,x/1,y/
            a header that is told     | Q3, all/a,b/1,x/2,y/     | -n 2 --header 2              | a,b/1,x/ a,b/2,y/
            no header                 | 1,x/2,y/3,x/             | -n 2 --header 0 -k 2         | 1,x/3,x/ 2,y/
            another separator         | a:b/1:x/2:y/3:x/         | -n 2 --separator : -k b      | a:b/1:x/3:x/ a:b/2:y/
            the exact name wins       | a,A/1,x/2,y/3,x/         | -n 2 -k A                    | a,A/1,x/3,x/ a,A/2,y/
            by bytes                  | a/xxxxx/y/y/y/           | -n 2 --by bytes              | a/xxxxx/ a/y/y/y/
            weights                   | a/w/x/y/z/               | --weights 1,3                | a/w/ a/x/y/z/
            a heavy key is split      | a/x/x/x/y/               | -n 2 -k a --split-heavy      | a/x/x/ a/x/y/
            more shards than keys     | a/x/x/                   | -n 2 -k a                    | a/x/x/ a/
            """)
    void smallTables(String name, String text, String options, String shards) throws IOException {
        assertThat(shown(Splitting.of(write(text), options))).isEqualTo(shards);
    }

    @ParameterizedTest(name = "{2}")
    @CsvSource(delimiter = '|', textBlock = """
            ''                    | -n 2                  | has no rows
            a,b//                 | -n 2                  | has no rows
            user,b/1,2/           | -n 2 -k usr           | no column 'usr'; did you mean user?
            a,b/1,2/3,k/4,5/      | -n 2 -k k             | no column 'k'
            a,a/1,2/              | -n 2 -k a             | line 1: there are two columns named 'a'
            T/a,b/1,"x/y"/2,"z/   | -n 2                  | line 5: a quote is not closed
            a,b/1,2/3,4/5,6,7/    | -n 2 -k b             | line 4: '7' is under no column
            a,b/1,x,y/2,x,y/      | -n 2                  | could be line 1 or line 2
            Q3, all//a,b/1,2/3,4/ | -n 2                  | could be line 1 or line 3
            1,2/3,4/              | -n 2                  | add --header 0
            a.jpg,0/b.jpg,1/      | -n 2                  | line 1: '0' looks like a value
            T,U,/a,b,c/1,x,/2,y,/ | -n 2                  | could be line 1 or line 2
            1,2/3,4/              | -n 2 --header 0 -k 3  | from 1 to 2
            a,b/1,2/              | -n 2 --header 9       | no header begins here
            a,b/1,2/              | -n 0                  | from 1 to 9999 shards
            a,b/1,2/              | -k a                  | say how many shards
            a,b/1,2/              | -n 3 --weights 1,2    | give one for each shard
            a,b/1,2/              | --weights 1,0         | a number above 0
            a,b/1,2/              | -n 2 --split-heavy    | name the column with --key
            a,b/1,2/              | -n 2 --separator ab   | give one character
            a,b/1,2/              | -n 2 --by files       | choose rows or bytes
            a,b/1,2/              | -n 2 --link           | is for a folder
            """)
    void whatIsWrongOrDoubtfulIsRefused(String text, String options, String cause) throws IOException {
        assertThat(Splitting.refused(write(text), options)).contains(cause);
    }

    @Test
    void aRowIsNotTakenForTheHeaderInSilence() throws IOException {
        Path paths = Files.writeString(folder.resolve("list.txt"), "/data/a.jpg\n/data/b.jpg\n");
        assertThat(Splitting.refused(paths, "-n 2")).contains("'/data/a.jpg' looks like a value");
        assertThat(Splitting.of(write("zoé,x/bob,y/"), "-n 1").report()).contains("under the header 'zoé,x'.");
    }

    @Test
    void whatIsNotTextIsRefused() throws IOException {
        assertThat(Splitting.refused(write("PK\3\4\0\0"), "-n 2")).contains("is not text");
        Path wide = Files.writeString(folder.resolve("in.csv"), "\ufeffa,b\n1,2\n", UTF_16LE);
        Files.write(wide, new byte[] {0, (byte) 0xd8, 'x', 0, '\n', 0}, StandardOpenOption.APPEND);
        assertThat(Splitting.refused(wide, "-n 2")).contains("begins as UTF-16");
    }

    @Test
    void anOpenQuoteDoesNotFillTheMemory() throws IOException {
        Path input = write("a,b/1,2/3,\"" + ("x".repeat(1023) + "/").repeat(17 << 10));
        assertThat(Splitting.refused(input, "-n 2")).contains("line 3: this row is longer than the limit");
    }

    @Test
    void aRowMayBeLargerThanTheBuffers() throws IOException {
        String row = "1," + "x".repeat(3 << 20) + "/";
        assertThat(shown(Splitting.of(write("a,b/" + row + "2,y/"), "-n 2 -k a --by bytes")))
                .isEqualTo("a,b/" + row + " a,b/2,y/");
    }
}
