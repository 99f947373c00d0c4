package dev.oarlock.agent;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oarlock.agent.hardware.KernelFiles;
import dev.oarlock.wire.doctor.Findings;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HostDoctorTest {
    private final ByteArrayOutputStream printed = new ByteArrayOutputStream();
    private final Findings findings = new Findings(new PrintStream(printed, true, UTF_8));

    @TempDir
    Path root;

    @Test
    void aCardWithNoDriverFails() throws IOException {
        write("sys/bus/pci/devices/0000:1a:00.0/vendor", "0x10de");
        write("sys/bus/pci/devices/0000:1a:00.0/class", "0x030200");
        write("sys/bus/pci/devices/0000:1a:00.1/vendor", "0x10de");
        write("sys/bus/pci/devices/0000:1a:00.1/class", "0x040300");

        new HostDoctor(findings, new KernelFiles(root)).gpus(List.of());

        assertThat(printed.toString(UTF_8)).contains("1 NVIDIA cards are on the bus", "driver");
        assertThat(findings.status()).isOne();
    }

    @Test
    void aMissingControllerIsNamed() throws IOException {
        write("sys/fs/cgroup/cgroup.controllers", "cpuset cpu pids");

        new HostDoctor(findings, new KernelFiles(root)).cgroups(true);

        assertThat(printed.toString(UTF_8)).contains("v2 lacks memory");
        assertThat(findings.status()).isZero();
    }

    @Test
    void hostSettingsThatWouldHarmJobsAreNamedUntilTheyAreMended() throws IOException {
        HostDoctor doctor = new HostDoctor(findings, new KernelFiles(root));
        write("etc/needrestart/needrestart.conf", "");
        write("run/systemd/seats/seat0", "");
        write("etc/systemd/logind.conf", "#RemoveIPC=no");
        doctor.needrestart();
        doctor.logout();
        assertThat(printed.toString(UTF_8)).contains("FAIL  needrestart", "warn  logout");

        printed.reset();
        write("etc/needrestart/conf.d/oarlock.conf", Files.readString(Path.of("../etc/needrestart.conf")));
        write("usr/lib/systemd/logind.conf.d/keep-ipc.conf", Files.readString(Path.of("../etc/systemd/keep-ipc.conf")));
        doctor.needrestart();
        doctor.logout();
        assertThat(printed.toString(UTF_8).lines()).hasSize(2).allMatch(line -> line.startsWith("ok"));
    }

    private void write(String path, String line) throws IOException {
        Files.createDirectories(root.resolve(path).getParent());
        Files.writeString(root.resolve(path), line + "\n");
    }
}
