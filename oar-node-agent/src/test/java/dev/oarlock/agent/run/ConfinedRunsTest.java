package dev.oarlock.agent.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oarlock.agent.cgroup.CgroupHierarchies;
import dev.oarlock.core.agent.Outcome.Cause;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class ConfinedRunsTest extends NodeRunsTest {
    @Override
    CgroupHierarchies hierarchies() throws IOException {
        return Bench.cgroups();
    }

    @Test
    void saysThatAJobRanOutOfMemory() {
        Job within = bench.job("head -c 100M /dev/zero | tail -c 100M >/dev/null");
        within.memoryMb = 256;
        Job over = bench.job(within.line);
        over.memoryMb = 32;

        assertThat(bench.outcome(bench.launch(within)).waitStatus()).isZero();
        assertThat(bench.outcome(within).peakMemoryMb()).isBetween(100L, 256L);
        assertThat(bench.outcome(bench.launch(over)).cause()).isEqualTo(Cause.OUT_OF_MEMORY);
        assertThat(bench.outcome(over).message()).containsPattern("limit of 32 MB \\(peak 3\\d MB\\)");
    }

    @Test
    void removesTheJobsCgroup() {
        Job job = bench.launch(
                bench.job("find /sys/fs/cgroup -type d -name \"oar-$OAR_JOB_ID-$(basename ${OAR_NODEFILE%/*})\""));
        bench.outcome(job);

        assertThat(job.printed().lines()).isNotEmpty().noneMatch(cgroup -> Files.exists(Path.of(cgroup)));
    }
}
