package dev.oarlock.server.web;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oarlock.core.cluster.ClusterFile;
import dev.oarlock.server.identity.ApiToken;
import dev.oarlock.server.identity.Caller;
import dev.oarlock.server.rig.Rig;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;

/** What benchmarks/page runs. Its name keeps it out of the build's tests. */
class PageBenchmark {
    /** Presses a key at every frame, and returns the milliseconds between the frames. */
    private static final String FRAMES = """
            const [keys, count, done] = arguments;
            const gaps = [];
            let last;
            requestAnimationFrame(function frame(time) {
              if (last) gaps.push(time - last);
              last = time;
              const key = keys[Math.floor(gaps.length / 2) % keys.length];
              const chart = document.getElementById('gantt');
              if (key === 'scroll') chart.scrollTop += 40;
              else chart.dispatchEvent(new KeyboardEvent('keydown', {key}));
              if (gaps.length < count) requestAnimationFrame(frame); else done(gaps);
            });
            """;

    @Test
    void aThousandNodesAndTenThousandJobs(@TempDir Path folder) throws IOException {
        try (Browser browser = new Browser();
                Site site = new Site(folder, "", ClusterFile.uniform(1000, 32, 8))) {
            for (int user = 0; user < 100; user++) {
                site.rig.submit(
                        new Caller("user" + user, false, ZoneOffset.UTC),
                        Rig.job("gpu=" + (1 << user % 4) + ",walltime=2", "sleep " + (1 + user % 3) * 1800)
                                .array(Rig.array(100)));
            }
            site.rig.advance(5000);
            site.measure(60, job -> job.id() % 10 / 10.0);
            browser.driver.manage().timeouts().scriptTimeout(Duration.ofMinutes(5));
            String token = site.token("ann", ApiToken.Scope.READ);
            browser.until(() ->
                    assertThat(site.get(token, "/api/v1/schedule").get("jobs")).hasSize(10_000));

            long began = System.nanoTime();
            browser.open(site);
            System.out.println("load: " + (System.nanoTime() - began) / 1_000_000 + " ms; "
                    + browser.text("#totals").replace('\n', ' '));
            frames(browser, "scroll", "scroll");
            frames(browser, "pan and zoom", "ArrowLeft", "ArrowRight", "+", "-");
            browser.screenshot("large");
            browser.find("#fit-nodes").sendKeys(Keys.ENTER);
            frames(browser, "pan and zoom, all nodes in view", "ArrowLeft", "ArrowRight", "+", "-");
            browser.screenshot("large-all");
            assertThat(browser.errors()).isEmpty();
        }
    }

    private static void frames(Browser browser, String what, String... keys) {
        double[] gaps = ((List<?>) browser.driver.executeAsyncScript(FRAMES, List.of(keys), 600))
                .stream()
                        .mapToDouble(gap -> ((Number) gap).doubleValue())
                        .sorted()
                        .toArray();
        System.out.printf(
                Locale.ROOT,
                "%s: a frame takes %.0f ms at the median, %.0f ms at the 95th percentile and %.0f ms at most%n",
                what,
                gaps[gaps.length / 2],
                gaps[gaps.length * 95 / 100],
                gaps[gaps.length - 1]);
    }
}
