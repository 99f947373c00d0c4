package dev.oarlock.agent.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oarlock.agent.hardware.StandInHost;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AccountWatchTest {
    @TempDir
    Path root;

    private StandInHost host;

    @BeforeEach
    void build() {
        host = new StandInHost(root)
                .write("etc/nsswitch.conf", "passwd: files [NOTFOUND=continue] sss # the lab's\n")
                .write("etc/passwd", "local:x:1000:1000::/:/bin/sh\n")
                .write("directory", "ann\nbob\n")
                .write("getent", "#!/bin/sh\nshift 2\nfor user; do grep -x \"$user\" \"${0%/*}/directory\"; done\n");
        root.resolve("getent").toFile().setExecutable(true);
    }

    private AccountWatch watch() throws IOException {
        return new AccountWatch(host.kernel(), root, root.resolve("getent").toString());
    }

    @Test
    void aDirectoryThatKnowsNobodyDrainsTheNodeUntilItIsBack() throws IOException {
        watch().found("ann");
        AccountWatch restarted = watch();
        restarted.found("local");
        assertThat(restarted.noteUnknown("stranger")).isFalse();

        host.write("directory", "local\n");
        assertThat(restarted.noteUnknown("bob")).isTrue();
        assertThat(restarted.fault()).isPresent();

        host.write("directory", "ann\n");
        assertThat(restarted.fault()).isEmpty();
    }

    @Test
    void aNewNodeSendsTheJobElsewhereAndDrainsOnlyForSeveralUsers() throws IOException {
        AccountWatch watch = watch();

        assertThat(watch.noteUnknown("stranger")).isTrue();
        assertThat(watch.fault()).isEmpty();

        host.write("directory", "");
        List.of("ann", "bob").forEach(watch::noteUnknown);
        assertThat(watch.fault()).isPresent();
    }

    @Test
    void withNoDirectoryAnUnknownUserHasNoAccount() throws IOException {
        host.write("etc/nsswitch.conf", "passwd:   files systemd\n");

        assertThat(watch().noteUnknown("stranger")).isFalse();
    }
}
