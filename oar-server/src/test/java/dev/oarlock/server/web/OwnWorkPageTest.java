package dev.oarlock.server.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oarlock.core.cluster.ClusterFile;
import dev.oarlock.server.identity.ApiToken;
import dev.oarlock.server.request.Dependency;
import dev.oarlock.server.rig.Rig;
import dev.oarlock.server.state.Drain;
import dev.oarlock.server.state.NodeRow;
import dev.oarlock.server.state.NodeStatus;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.openqa.selenium.Keys;

/** What one user makes of the page: their jobs that ended, a phone, another time zone, and a server that is away. */
class OwnWorkPageTest {
    private static Browser browser;

    private Site site;
    private Rig rig;

    @BeforeAll
    static void start() {
        browser = new Browser();
    }

    @AfterAll
    static void stop() {
        if (browser != null) {
            browser.close();
        }
    }

    @BeforeEach
    void open(@TempDir Path folder) throws IOException {
        site = new Site(folder, "", ClusterFile.uniform(2, 4, 2));
        rig = site.rig;
        browser.resize(1440, 900, false);
    }

    @AfterEach
    void close() throws IOException {
        browser.driver.get("about:blank");
        site.close();
        assertThat(browser.errors()).allMatch(error -> error.contains("Failed to load resource"));
    }

    private void isTrue(String condition) {
        browser.until(() ->
                assertThat(browser.run("return " + condition)).as(condition).isEqualTo(true));
    }

    private static String inView(String selector) {
        return "(box => box.height > 0 && box.top >= -1 && box.bottom <= innerHeight + 1)(document.querySelector('"
                + selector + "').getBoundingClientRect())";
    }

    @Test
    void ownWorkShowsFailuresSweepsTheBudgetAndWhatToType() throws IOException {
        rig.get(rig.administration()
                .site()
                .apply(rig.get(rig.administration()
                        .site()
                        .plan("f", "budgets: [{each: user, gpu_hours: 100}]".getBytes(UTF_8)))));
        long failed = rig.submit(Rig.job("gpu=1", "sleep 5; exit 3").name("prepare"));
        rig.advance(3);
        site.measure(3, job -> 0.5);
        long orphan = rig.submit(Rig.job("core=1", "true")
                .name("train")
                .dependencies(Dependency.on(Dependency.Milestone.SUCCESS, List.of(failed))));
        rig.advance(10);
        long sweep = site.ask(
                        site.token("ann", ApiToken.Scope.WRITE),
                        "POST",
                        "/api/v1/jobs",
                        "{\"command\": \"sleep 60; exit 1\", \"array\": 10, \"name\": \"sweep\", \"resources\": \"gpu=1\"}")
                .expect(201)
                .get("id")
                .asLong();
        rig.submit(Rig.BOB, Rig.job("core=1", "sleep 999").name("not-hers"));
        rig.advance(70);
        browser.open(site);

        browser.shows(
                "#mine",
                "4 failed, 3 running, 3 waiting",
                "oardel --array " + sweep,
                "Failed: Exited with status 3",
                "oarsub --retry " + failed,
                "of all recent use",
                "left of 100 GPU-hours a month");
        assertThat(browser.text("#mine")).doesNotContain("not-hers", "oarsub --retry " + orphan);
        assertThat(browser.run("return document.querySelectorAll('#mine tbody tr').length"))
                .isEqualTo(3L);
        browser.screenshot("own-work");
        browser.find("#mine a[href='#array=" + sweep + "']").click();
        browser.shows("dialog", "Array " + sweep + " sweep", "Failed", "Running on");
        browser.run("location.hash = 'array=9999'");
        browser.shows("dialog", "Array 9999", "There is no array 9999.");
        browser.press(Keys.ESCAPE);

        browser.find("#mine select").sendKeys("Failed");
        browser.find("#mine input").sendKeys("PREP");
        isTrue("document.querySelectorAll('#mine tbody tr').length == 1");
        browser.find("#queue select").sendKeys("All");
        browser.find("#search").sendKeys("train");
        browser.shows("#jobs", orphan + " train", "Failed");

        browser.find("#mine tbody a").click();
        browser.shows("dialog", "OAR.prepare." + failed + ".stderr", "oarsub --retry " + failed, "GPU power");
        browser.screenshot("failed-job");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aServerThatIsStoppedOrFrozenIsNoticedWhereverOneLooks(boolean frozen) throws IOException {
        long job = rig.submit("gpu=1", "sleep 999");
        browser.open(site);
        browser.run("scrollTo(0, 9999)");
        int port = URI.create(site.web.url()).getPort();
        site.web.close();
        try (ServerSocket silent = new ServerSocket(frozen ? port : 0, 50, InetAddress.getLoopbackAddress())) {
            assertThat(silent.isBound()).isTrue();
            browser.shows("body > .notice", frozen ? "is not answering" : "does not answer", " s old");
            isTrue(inView("body > .notice") + " && getComputedStyle(document.querySelector('main')).opacity < 0.5");

            browser.run("location.hash = 'job=" + job + "'");
            browser.shows("dialog .notice", "Not live");
            assertThat(browser.text("dialog")).doesNotContain("fetch");
        }
    }

    @Test
    void aWaitingJobHasOneStartInTheReadersZone() {
        rig.submit("host=2,walltime=2", "sleep 7200");
        long waiting = rig.submit("host=1", "true");
        browser.driver.executeCdpCommand("Emulation.setTimezoneOverride", Map.of("timezoneId", "America/Los_Angeles"));
        browser.open(site);
        browser.run("location.hash = 'job=" + waiting + "'");

        browser.shows("dialog dl", "Fri 28 Feb 18:00:00");
        browser.shows("dialog pre", "2031-02-28 18:00:00");
        browser.driver.executeCdpCommand("Emulation.setTimezoneOverride", Map.of("timezoneId", ""));
    }

    @Test
    void whatIsDrainedIsNeitherFreeNorCounted() throws IOException {
        rig.submit("{host='node1'}/gpu=1", "sleep 999");
        rig.change(tx -> {
            NodeRow node = tx.nodes().require("node1");
            tx.put(node.withStatus(node.status().withDrain(Drain.NONE.withByAdministrator("new fan"))));
        });
        rig.declare("node2", NodeStatus.Mode.ABSENT);
        browser.open(site);

        browser.shows("#totals", "of 1 allocated", "of 2 up, 1 drained");
        isTrue("document.querySelectorAll('#map .node:first-child .meter.drained').length == 1");
        isTrue(
                "(chart => (([red, green]) => red > green + 10)(chart.getContext('2d').getImageData(chart.width - 7, chart.height - 20, 1, 1).data))(document.querySelector('#gantt canvas'))");
        browser.screenshot("drained");
    }

    @Test
    void longNamesDifferAndTheQueueKeepsItsPlaceAndItsFocus() {
        List<Long> ids = IntStream.range(0, 110)
                .mapToObj(at -> rig.submit(Rig.job("core=1", "true")
                        .name("ablation-of-the-learning-rate-on-the-large-corpus-seed-" + at)
                        .held(true)))
                .toList();
        browser.open(site);
        isTrue("[...document.querySelectorAll('#jobs td')].every(cell => cell.scrollWidth <= cell.clientWidth)");

        browser.run("document.querySelector('#queue .scroll').scrollTop = 9999");
        browser.find("#queue .later").click();
        browser.shows("#queue-count", "51 to 100");
        isTrue(inView("#jobs tr") + " && document.querySelector('#queue .scroll').scrollTop == 0");

        browser.find("#jobs a[href='#job=" + ids.get(55) + "']").sendKeys(Keys.ENTER);
        browser.shows("dialog", "seed-55");
        rig.delete(ids.get(0));
        browser.shows("#queue-count", "of 109");
        browser.press(Keys.ESCAPE);
        isTrue("document.activeElement.hash == '#job=" + ids.get(55) + "'");
    }

    @Test
    void sevenDaysOfUsageAreSeven() throws IOException {
        for (int day = 0; day < 9; day++) {
            rig.advance(day == 0 ? 0 : 86_400 - 3700);
            rig.submit("gpu=1,walltime=2", "sleep 3600");
            rig.advance(3700);
        }
        browser.open(site);
        browser.find("#period").sendKeys("7");

        browser.until(() -> assertThat(browser.text("#by-user td:nth-child(3)")).isEqualTo("7"));
        browser.run("scrollTo(0, 9999)");
        browser.screenshot("week");
    }

    @Test
    void onAPhoneEventsAreReadableAndASwipeScrolls() throws IOException {
        long job = rig.submit(Rig.job("gpu=1", "sleep 5; exit 127").name("prepare"));
        rig.advance(10);
        browser.resize(360, 640, true);
        browser.open(site);
        browser.screenshot("phone-own-work");
        browser.run("document.querySelector('#gantt').scrollIntoView({block: 'center'})");
        long before = (Long) browser.run("return Math.round(scrollY)");
        browser.swipe(200, 340, 190);
        isTrue("scrollY > " + (before + 50));
        isTrue("document.documentElement.scrollWidth == 360");

        browser.run("location.hash = 'job=" + job + "'");
        browser.shows("dialog", "Events", "status 127");
        isTrue(
                "[...document.querySelectorAll('dialog, .event, .event > *')].every(part => part.scrollWidth <= part.clientWidth)");
        browser.run("document.querySelector('dialog').scrollTop = 9999");
        browser.screenshot("phone-events");
    }

    @Test
    void aWholeLinkSignsInAndAnOldOneSignsNobodyOut() {
        browser.open(site);
        browser.find("#sign-out").click();
        browser.press(site.web.url() + "/#token=" + site.token("bob", ApiToken.Scope.READ), Keys.ENTER);
        browser.shows("#who", "bob");

        browser.driver.get("about:blank");
        browser.driver.get(site.web.url() + "/#token=oar_old");
        browser.shows("#status", "Live");
        browser.shows("#who", "bob");
    }
}
