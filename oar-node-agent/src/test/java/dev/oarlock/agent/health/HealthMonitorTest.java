package dev.oarlock.agent.health;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.oarlock.agent.hardware.Machine;
import dev.oarlock.agent.hardware.StandInHost;
import dev.oarlock.core.agent.Fault;
import dev.oarlock.core.agent.FromAgent;
import dev.oarlock.core.agent.HealthReport;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.text.SettingsText;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HealthMonitorTest {
    @TempDir
    Path root;

    private final List<FromAgent> sent = new ArrayList<>();
    private StandInHost host;
    private Machine machine;

    @BeforeEach
    void build() throws IOException {
        host = new StandInHost(root).plug("GPU-a", "1a", 0, 0).plug("GPU-b", "3b", 1, 1);
        machine = host.discover();
    }

    private HealthMonitor health(String settings) {
        return new HealthMonitor(
                List.of(machine),
                host.kernel(),
                host.smi(),
                root,
                SettingsText.parse("agent.conf", settings),
                outdated -> {
                    try {
                        return host.discover();
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                },
                Optional::empty,
                sent::add);
    }

    private List<Fault> faults(String settings) {
        HealthMonitor health = health(settings);
        health.check();
        return health.faults("gpu1");
    }

    private String siteCheck(String name, String script) {
        host.write("checks/" + name, script);
        root.resolve("checks/" + name).toFile().setExecutable(true);
        return "health_checks = " + root.resolve("checks") + "\n";
    }

    @Test
    void tellsOfAFaultAndOfItsEndAndIsOtherwiseSilent() {
        HealthMonitor health = health("");
        health.check();
        host.write("smi/lost", "GPU-b");
        health.check();
        host.delete("smi/lost");
        health.check();
        health.check();
        Fault lost = new Fault(
                "GPU-b",
                "the GPU at 0000:3b:00.0 is missing (nvidia-smi: Unable to determine the device handle for GPU"
                        + " 0000:3b:00.0: Unknown Error)");
        assertThat(sent).containsExactly(new HealthReport("gpu1", List.of(lost)), new HealthReport("gpu1", List.of()));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ecc.errors.uncorrected.volatile.total | 2                    | uncorrected GPU memory errors: 2
            memory.used                           | [GPU is lost]        | answers [GPU is lost]
            memory.used                           | [GPU requires reset] | answers [GPU requires reset]
            mig.mode.current                      | Enabled              | shows no instance
            temperature.gpu                       | [GPU requires reset] | answers [GPU requires reset]
            pstate                                | [GPU requires reset] | answers [GPU requires reset]
            utilization.gpu                       | [GPU requires reset] | answers [GPU requires reset]
            gpu_recovery_action                   | Drain and Reset      | needs recovery: Drain and Reset
            remapped_rows.pending                 | Yes                  | reset it
            remapped_rows.failure                 | 1                    | have it replaced
            fabric.state                          | In Progress          | start nvidia-fabricmanager
            fabric.status                         | Insufficient Resources | NVLink fabric
            """)
    void aBadGpuIsBlamedAlone(String field, String value, String reason) {
        host.set("GPU-a", field, value).set("GPU-b", field, "[N/A]");
        assertThat(faults("")).singleElement().satisfies(fault -> {
            assertThat(fault.gpu()).isEqualTo("GPU-a");
            assertThat(fault.reason()).contains(reason);
        });
    }

    @Test
    void aFaultOfACardIsThatOfEachOfItsInstances() throws IOException {
        machine = host.cut("GPU-a", 0).discover();
        assertThat(faults("")).isEmpty();
        host.set("GPU-a", "ecc.errors.uncorrected.volatile.total", "1");
        assertThat(faults("")).extracting(Fault::gpu).containsExactly("MIG-big", "MIG-small");
        assertThat(faults("health_ignore = GPU-memory")).isEmpty();
    }

    @Test
    void aCardThatComesBackIsTakenIn() throws IOException {
        machine = host.unplug("GPU-b", "3b").discover();
        assertThat(faults("")).containsExactly(new Fault("GPU-b", "the GPU at 0000:3b:00.0 is missing"));
        host.plug("GPU-b", "3b", 1, 1);
        assertThat(faults("")).isEmpty();
    }

    @Test
    void migInstancesThatAreMadeLateAreTakenIn() throws IOException {
        machine = host.uncut("GPU-a").discover();
        HealthMonitor health = health("");
        health.check();
        assertThat(health.faults("gpu1")).singleElement().asString().contains("GPU-a", "shows no instance");

        host.cut("GPU-a", 0);
        health.check();
        assertThat(health.faults("gpu1")).isEmpty();

        host.uncut("GPU-a");
        health.check();
        assertThat(health.faults("gpu1")).extracting(Fault::gpu).containsExactly("MIG-big", "MIG-small");
    }

    @Test
    void withoutPersistenceModeAMemoryErrorOutlastsItsCount() {
        for (String card : List.of("GPU-a", "GPU-b")) {
            host.set(card, "persistence_mode", "Disabled").set(card, "ecc.errors.uncorrected.aggregate.total", "7");
        }
        HealthMonitor health = health("");
        health.check();
        assertThat(health.faults("gpu1")).isEmpty();

        host.set("GPU-a", "ecc.errors.uncorrected.volatile.total", "1")
                .set("GPU-b", "ecc.errors.uncorrected.aggregate.total", "8");
        health.check();
        host.set("GPU-a", "ecc.errors.uncorrected.volatile.total", "0");
        health.check();
        assertThat(health.faults("gpu1")).extracting(Fault::gpu).containsExactly("GPU-a", "GPU-b");
        assertThat(faults("")).as("after a restart of the agent").hasSize(2);
        host.write("proc/sys/kernel/random/boot_id", "another");
        assertThat(faults("")).isEmpty();
    }

    @Test
    void aHungDriverTakesOutTheGpusAndLeavesTheCores() {
        host.write("smi/hang", "");
        assertThat(faults("")).extracting(Fault::gpu).containsExactly("GPU-a", "GPU-b");
    }

    @Test
    void aFullSpoolOrBadMemoryTakesOutTheNode() {
        host.write("sys/devices/system/edac/mc/mc0/ue_count", "0\n")
                .write("sys/devices/system/edac/mc/mc1/ue_count", "3\n");
        assertThat(faults("health_spool_free_mb = 1000000000000"))
                .containsExactly(
                        Fault.ofNode("the disk of " + root + " has less than 1000000000000 MB free"),
                        Fault.ofNode("uncorrected errors in the host's memory: 3"));
    }

    @Test
    void aSiteCheckBlamesTheGpusItNamesOrElseTheNode() {
        siteCheck("fine", "#!/bin/sh\necho GPU-a: is well\n");
        siteCheck("heat", "#!/bin/sh\necho looking; echo 'GPU-b: 97 C'; exit 1\n");
        siteCheck("heat~", "#!/bin/sh\nexit 1\n");
        siteCheck("mute", "#!/bin/sh\nexit 3\n");
        host.write("checks/README", "not a program");
        assertThat(faults(siteCheck("scratch", "#!/bin/sh\nprintf 'full\\033[2J on %s' $OAR_NODE_NAME >&2; exit 1\n")))
                .containsExactly(
                        new Fault("GPU-b", "check heat: 97 C"),
                        Fault.ofNode("check mute: exit status 3"),
                        Fault.ofNode("check scratch: full [2J on gpu1"));
    }

    @Test
    void aSiteCheckThatHangsIsKilledWithItsChildren() throws IOException {
        Path pid = root.resolve("pid");
        String settings = siteCheck("mount", "#!/bin/sh\nsleep 600 &\necho $! >" + pid + "\nwait\n");
        assertThat(faults(settings + "health_check_seconds = 1"))
                .containsExactly(Fault.ofNode("check mount: no answer within 1 s"));
        Path child = Path.of("/proc", Files.readString(pid).strip(), "cwd");
        await().until(() -> !Files.exists(child));
    }

    @Test
    void aCheckSavedOnWindowsSaysWhatIsWrong() {
        assertThat(faults(siteCheck("dos", "#!/bin/sh\r\nexit 0\r\n")))
                .singleElement()
                .asString()
                .contains("LF line ends");
    }

    @Test
    void refusesSettingsThatWouldCheckNothing() {
        assertThatThrownBy(() -> health("health_checks = " + root.resolve("nowhere")))
                .isInstanceOf(Refusal.class)
                .hasMessageContaining("is not a folder");
        assertThatThrownBy(() -> health("health_ignore = spol"))
                .isInstanceOf(Refusal.class)
                .hasMessageContainingAll("agent.conf, line 1", "spool");
    }
}
