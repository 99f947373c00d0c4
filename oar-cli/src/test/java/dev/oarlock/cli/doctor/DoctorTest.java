package dev.oarlock.cli.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oarlock.cli.harness.Installed;
import dev.oarlock.cli.harness.LiveCluster;
import dev.oarlock.cli.harness.Shell;
import dev.oarlock.server.rig.MariaDb;
import org.junit.jupiter.api.Test;

class DoctorTest {
    @Test
    void aWorkingClusterPasses() {
        assertThat(LiveCluster.shared().shell().ok("oar doctor"))
                .contains("commands reach the server", "embedded H2", "agents pin", "knows this host", "cgroups");
    }

    @Test
    void mistakesAreNamedByFileLineAndKeyWithTheNearestKey() {
        Shell shell = Shell.of(Installed.folder("misspelled"));
        shell.ok(
                "cd \"$OAR_DIR\"; printf '# ours\\r\\nadminstrators = ann\\r\\n' > oar.conf; echo 'lisen = x' > agent.conf");

        Shell.Result result = shell.run("oar doctor");

        assertThat(result.status()).isOne();
        assertThat(result.out())
                .contains("oar.conf, line 2", "adminstrators", "administrators", "agent.conf, line 1", "listen")
                .contains("neither a server nor an agent runs here");
    }

    @Test
    void settingsThatNameWhatIsNotThereAreFound() {
        Shell shell = Shell.of(Installed.folder("absent"));
        shell.write("oar.conf", "administrators = root, rooot\nplugins = nowhere\nbackup_folder = /etc/passwd/daily\n");

        Shell.Result result = shell.run("oar doctor --config oar.conf");

        assertThat(result.status()).isOne();
        assertThat(result.out())
                .contains("rooot has no account", "nowhere, so no plugin", "/etc/passwd is a file")
                .doesNotContain("root has no account");
    }

    @Test
    void mariaDbIsReachedAndAPasswordThatAllCanReadIsFound() {
        Shell shell = Shell.of(Installed.folder("exposed"));
        shell.write("oar.conf", "database = " + MariaDb.newDatabase() + "\nmail_password = hunter2\n");

        Shell.Result result = shell.run("oar doctor --config oar.conf");

        assertThat(result.status()).isOne();
        assertThat(result.out()).contains("MariaDB 1", "chmod o-r").doesNotContain("hunter2");
    }
}
