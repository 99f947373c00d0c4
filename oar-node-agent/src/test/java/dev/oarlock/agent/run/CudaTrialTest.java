package dev.oarlock.agent.run;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CudaTrialTest {
    @TempDir
    Path folder;

    private String tried(String variables) throws IOException {
        Process shell = new ProcessBuilder(
                        "sh",
                        "-c",
                        "cc -Wall -Wextra -Werror -shared -fPIC -o \"$0/libcuda.so.1\" src/test/stand-in/libcuda.c && LD_LIBRARY_PATH=$0 "
                                + variables + " \"$1\" try-cuda; echo $?",
                        folder.toString(),
                        Bench.SUPERVISOR.toString())
                .redirectErrorStream(true)
                .start();
        return new String(shell.getInputStream().readAllBytes(), UTF_8);
    }

    @Test
    void eachGpuThatWorksIsNamed() throws IOException {
        assertThat(tried(""))
                .isEqualTo("a0a0a0a0-a0a0-a0a0-a0a0-a0a0a0a0a0a0\na1a1a1a1-a1a1-a1a1-a1a1-a1a1a1a1a1a1\n0\n");
        assertThat(tried("BAD_MEMORY=1")).isEqualTo("error 1 from reading back\n1\n");
    }
}
