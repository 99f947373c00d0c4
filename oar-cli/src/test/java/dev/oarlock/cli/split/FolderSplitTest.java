package dev.oarlock.cli.split;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FolderSplitTest {
    @TempDir
    private Path folder;

    private Path data;

    @BeforeEach
    void fill() throws IOException {
        data = Files.createDirectories(folder.resolve("data/v1.0")).getParent();
        Files.writeString(data.resolve("a.jpg"), "a".repeat(50));
        Files.writeString(data.resolve("a.mask.png"), "m".repeat(40));
        Files.writeString(data.resolve("v1.0/b"), "b".repeat(25));
        Files.writeString(folder.resolve("elsewhere"), "c".repeat(15));
        Files.createSymbolicLink(data.resolve("v1.0/c"), Path.of("../../elsewhere"));
    }

    private List<String> files(Path shard) throws IOException {
        List<Path> files = Splitting.beneath(shard).stream()
                .filter(file -> Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS))
                .toList();
        files.forEach(file -> assertThat(file).hasSameBinaryContentAs(data.resolve(shard.relativize(file))));
        return files.stream().map(file -> shard.relativize(file).toString()).toList();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            -n 2                   | a.jpg v1.0/c     | a.mask.png v1.0/b
            -n 2 --key stem        | a.jpg a.mask.png | v1.0/b v1.0/c
            -n 2 --key folder      | a.jpg a.mask.png | v1.0/b v1.0/c
            --weights 15,115 --link | v1.0/c          | a.jpg a.mask.png v1.0/b
            """)
    void filesKeepTheirPathsAndContents(String options, String first, String second) throws IOException {
        Path out = Splitting.of(data, options).out();
        assertThat(files(out.resolve("shard-0001"))).containsExactly(first.split(" "));
        assertThat(files(out.resolve("shard-0002"))).containsExactly(second.split(" "));
        assertThat(Files.getAttribute(data.resolve("a.jpg"), "unix:nlink")).isEqualTo(options.contains("link") ? 2 : 1);
    }

    @Test
    void whatCannotBeCopiedIsRefused() throws IOException {
        assertThat(Splitting.refused(data, "-n 2 --key name")).contains("choose stem");
        assertThat(Splitting.refused(data, "-n 2 --out " + data.resolve("parts")))
                .contains("--out is within");
        Path link = Files.createSymbolicLink(data.resolve("link"), Path.of("gone"));
        assertThat(Splitting.refused(data, "-n 2")).contains("is a link to nothing");
        Files.delete(link);
        Files.createSymbolicLink(link, Path.of("."));
        assertThat(Splitting.refused(data, "-n 2")).contains("is a link to a folder above it");
    }

    @Test
    void onlyShardsAreReplacedAndOnlyWhenTold() throws IOException {
        Path out = Splitting.of(data, "-n 3").out();
        assertThat(Splitting.refused(data, "-n 2")).contains("add --force");
        assertThat(Splitting.refused(out.resolve("shard-0001"), "-n 2 --force --out " + out))
                .contains("a folder of their own");
        assertThat(Splitting.refused(data, "-n 2 --force --out " + folder.resolve("elsewhere")))
                .contains("is not a folder");

        Splitting.of(data, "-n 2 --force");
        assertThat(out.toFile().list()).containsExactlyInAnyOrder("shard-0001", "shard-0002");
        Files.writeString(out.resolve("results.txt"), "precious");
        assertThat(Splitting.refused(data, "-n 2 --force")).contains("'results.txt', which is no shard");
    }
}
