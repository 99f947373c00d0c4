package dev.oarlock.server.web;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oarlock.core.cluster.ClusterFile;
import dev.oarlock.server.identity.ApiToken;
import dev.oarlock.server.identity.Caller;
import dev.oarlock.server.rig.Rig;
import dev.oarlock.server.state.JobRecord;
import java.io.IOException;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Predicate;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;
import org.openqa.selenium.interactions.Actions;

/** The page in Chromium, over an afternoon on a small cluster. Screenshots go to target/screenshots. */
class PageTest {
    private static final String NODES = """
            name,cpus,cores,memory_mb,gpus,gpu_model
            a100-1,2,32,262144,4,A100
            a100-2,2,32,262144,4,A100
            a100-3,2,32,262144,4,A100
            h100-1,2,64,524288,8,H100
            h100-2,2,64,524288,8,H100
            l40-1,1,16,131072,2,L40
            l40-2,1,16,131072,2,L40
            cpu-1,2,64,262144,0,
            cpu-2,2,64,262144,0,
            """;
    private static final List<String> WORK = List.of(
            "user1 vision segment gpu=2",
            "user2 language finetune gpu=4",
            "user3 biology fold gpu=1",
            "user4 language pretrain host=2/gpu=8",
            "user5 speech distil gpu=2",
            "user6 climate regrid host=1/core=48",
            "user1 vision sweep gpu=0.5",
            "user2 language evaluate gpu=4");

    private static Browser browser;
    private static Site site;

    @BeforeAll
    static void start(@TempDir Path folder) throws IOException {
        browser = new Browser();
        site = new Site(folder, "", ClusterFile.parse("nodes.csv", NODES));
        Random random = new Random(3);
        site.rig.advance(8 * 3600);
        for (int step = 0; step < 48; step++) {
            for (int job = 0; job < (step == 0 ? 14 : 1 + step % 2); job++) {
                String[] work = WORK.get(random.nextInt(WORK.size())).split(" ", -1);
                int hours = work[2].equals("pretrain") ? 1 : 1 + random.nextInt(3);
                String command = "sleep " + hours * (1800 + random.nextInt(1700)) + "; exit " + random.nextInt(12) / 11;
                site.rig.submit(
                        new Caller(work[0], false, ZoneOffset.UTC),
                        Rig.job(work[3] + ",walltime=" + hours, command)
                                .project(work[1])
                                .name(work[2]));
            }
            site.rig.advance(450);
            site.measure(450, job -> job.id() % 7 == 4 ? 0 : 0.55 + job.id() % 4 * 0.1 + random.nextDouble() * 0.12);
        }
    }

    @BeforeEach
    void open() {
        browser.resize(1440, 1200, false);
        browser.open(site);
    }

    @AfterEach
    void nothingWentWrong() {
        assertThat(browser.errors()).isEmpty();
    }

    @AfterAll
    static void stop() throws IOException {
        if (browser != null) {
            browser.close();
        }
        if (site != null) {
            site.close();
        }
    }

    private static JobRecord first(Predicate<JobRecord> wanted) {
        return site.rig.state().jobs().all().stream().filter(wanted).findFirst().orElseThrow();
    }

    @Test
    void itShowsTheClusterAndFetchesNothingFromElsewhere() throws IOException {
        JobRecord waiting = first(job -> job.run() == null);
        browser.shows("#totals", "of 32 allocated", "busy");
        browser.shows("#jobs", site.rig.service().jobs().require(waiting.id()).reason());
        browser.shows("#by-project", "language", "GPU-hours");
        browser.until(() -> assertThat(browser.run("return document.querySelectorAll('#map .gpus .meter').length"))
                .isEqualTo(32L));
        assertThat(browser.driver.getCurrentUrl()).doesNotContain("token");
        assertThat(
                        browser.run(
                                "return performance.getEntriesByType('resource').every(file => file.name.startsWith(location.origin))"))
                .isEqualTo(true);
        browser.screenshot("cluster");
        browser.find("a[href='#usage']").click();
        browser.screenshot("usage");

        browser.run("location.hash = 'job="
                + first(job -> job.startTime() > 0
                                && job.startTime() < site.rig.now()
                                && !job.spec().name().equals("regrid"))
                        .id()
                + "'");
        browser.shows("dialog", "Running", "GPU power", "allocated");
        browser.screenshot("job");
    }

    @Test
    void aWaitingJobShowsItsLikelyStart() throws IOException {
        browser.shows("#jobs", "likely in");
        browser.run("document.querySelector('#jobs tr:last-child').scrollIntoView(false)");
        browser.screenshot("queue");
        browser.run("location.hash = 'job=" + first(job -> job.run() == null).id() + "'");
        browser.shows("dialog", "Likely start", "if every job uses its whole walltime", "it is likely to start");
        browser.screenshot("waiting-job");
    }

    @Test
    void aNewJobAppearsByItselfAndItsTextStaysText() {
        String markup = "<img src=x onerror=alert(1)><b>";
        browser.find("#search").sendKeys("onerror");
        browser.shows("#queue-count", "No job matches");
        long id = site.rig.submit(Rig.job("core=1", "echo '</dd>" + markup + "'")
                .name(markup)
                .project(markup)
                .held(true));
        browser.shows("#jobs", markup, "on hold");

        browser.find("#jobs a").sendKeys(Keys.ENTER);
        browser.shows("dialog", "Job " + id + " " + markup, "echo '</dd>" + markup);
        assertThat(browser.run("return document.querySelectorAll('main img, dialog img').length"))
                .isEqualTo(0L);
        site.rig.delete(id);
        browser.shows("dialog", "Deleted by root");
    }

    @Test
    void theChartAndTheMapWorkByKeyboardAndPointer() {
        String before = browser.text("#gantt-note");
        browser.find("#gantt").sendKeys("+");
        browser.until(() -> assertThat(browser.text("#gantt-note")).isNotEqualTo(before));
        browser.press("0");
        browser.until(() -> assertThat(browser.text("#gantt-note")).isEqualTo(before));
        browser.press("n", "n");
        String selected = browser.text("#gantt-tip").lines().findFirst().orElseThrow();
        browser.press(Keys.ENTER);
        browser.shows("#panel-title", selected);
        browser.press(Keys.ESCAPE);
        browser.until(() -> assertThat(browser.run("return location.hash + document.activeElement.id"))
                .isEqualTo("gantt"));
        browser.press(Keys.TAB, Keys.ARROW_RIGHT, Keys.ENTER);
        browser.shows("dialog", "a100-2", "A100", "of 32 allocated");
        browser.press(Keys.ESCAPE);

        new Actions(browser.driver)
                .dragAndDropBy(browser.find("#gantt canvas"), 300, 0)
                .perform();
        browser.until(() -> assertThat(browser.text("#gantt-note")).isNotEqualTo(before));
        new Actions(browser.driver)
                .moveToElement(
                        browser.find("#gantt canvas"),
                        0,
                        50 - browser.find("#gantt").getRect().height / 2)
                .click()
                .perform();
        browser.shows("dialog", "Command", "sleep");
    }

    @Test
    void itFitsAPhone() throws IOException {
        browser.resize(390, 844, true);
        browser.driver.executeCdpCommand(
                "Emulation.setEmulatedMedia",
                Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", "dark"))));
        browser.open(site);
        assertThat(browser.run("return document.documentElement.scrollWidth")).isEqualTo(390L);
        browser.screenshot("phone");
        browser.find("a[href='#queue']").click();
        browser.screenshot("phone-queue");
        browser.find("#jobs a").click();
        browser.shows("dialog pre", "start");
        assertThat(
                        browser.run(
                                "const panel = document.querySelector('dialog'); return panel.scrollWidth <= panel.clientWidth"))
                .isEqualTo(true);
        browser.screenshot("phone-job");
        browser.driver.executeCdpCommand("Emulation.setEmulatedMedia", Map.of("features", List.of()));
    }

    @Test
    void withoutAGoodTokenItAsksForOne() {
        browser.find("#sign-out").click();
        browser.press("oar_wrong", Keys.ENTER);
        browser.shows("#sign-in", "oar web", "the token is unknown");
        browser.press(site.token("bob", ApiToken.Scope.READ), Keys.ENTER);
        browser.shows("#status", "Live");
        assertThat(browser.errors()).allMatch(error -> error.contains("401"));
    }
}
