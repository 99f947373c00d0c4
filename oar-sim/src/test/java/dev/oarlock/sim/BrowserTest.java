package dev.oarlock.sim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Opens the report in Chromium. */
class BrowserTest {
    private static final Path CHROMIUM = Path.of("/usr/bin/chromium");

    @Test
    void theReportDrawsEverythingAndShowsNamesAsText(@TempDir Path folder) throws IOException, InterruptedException {
        assumeTrue(Files.isExecutable(CHROMIUM) || System.getenv("CI") != null, "Chromium is not installed");
        String jobs = Oarsim.run("generate --jobs 200").output().replace("user1", "</script><b id=planted>/*script*/");
        Path trace = Files.writeString(folder.resolve("<i>.jsonl"), jobs);
        Path report = folder.resolve("report.html");
        Oarsim.run("compare --policies easy,fifo --trace", trace, "--html", report)
                .output();

        Path dom = folder.resolve("dom");
        Path log = folder.resolve("log");
        Process browser = new ProcessBuilder(
                        CHROMIUM.toString(),
                        "--headless",
                        "--no-sandbox",
                        "--disable-gpu",
                        "--disable-background-networking",
                        "--enable-logging=stderr",
                        "--user-data-dir=" + folder.resolve("profile"),
                        "--dump-dom",
                        report.toUri().toString())
                .redirectOutput(dom.toFile())
                .redirectError(log.toFile())
                .start();
        try {
            assertThat(browser.waitFor(2, TimeUnit.MINUTES)).isTrue();
        } finally {
            browser.destroyForcibly();
        }

        String shown = Files.readString(dom).replaceAll("(?s)<script.*?</script>", "");
        assertThat(Files.readString(log)).doesNotContain("CONSOLE");
        assertThat(shown)
                .contains(
                        "200 jobs of &lt;i&gt;.jsonl",
                        "<th>Stranded GPUs</th>",
                        "<th>Time owed</th>",
                        "<th>&lt;/script&gt;&lt;b id=planted&gt;")
                .doesNotContain("<b id");
        assertThat(shown.split("<canvas", -1)).hasSize(1 + 6);
    }
}
