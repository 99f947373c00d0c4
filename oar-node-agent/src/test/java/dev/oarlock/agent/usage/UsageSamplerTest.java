package dev.oarlock.agent.usage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.oarlock.agent.hardware.Machine;
import dev.oarlock.agent.hardware.StandInHost;
import dev.oarlock.core.agent.RunSpec;
import dev.oarlock.core.agent.UsageReport;
import dev.oarlock.core.agent.UsageReport.GpuLoad;
import dev.oarlock.core.agent.UsageReport.GpuUse;
import dev.oarlock.core.agent.UsageReport.Idle;
import dev.oarlock.core.agent.UsageReport.RunUse;
import dev.oarlock.core.text.SettingsText;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class UsageSamplerTest {
    private final AtomicLong now = new AtomicLong(1_000_000);
    private final AtomicBoolean connected = new AtomicBoolean(true);
    private final List<UsageReport> sent = new CopyOnWriteArrayList<>();
    private StandInHost host;
    private Machine machine;
    private UsageSampler sampler;

    private static final class Job implements MeteredRun {
        final RunSpec spec;
        final long pid;
        long cpuMillis;
        long memoryBytes;
        boolean suspended;

        Job(long pid, long decidedAt, List<RunSpec.BoundGpu> gpus) {
            this.pid = pid;
            spec = new RunSpec(
                    UUID.randomUUID(),
                    decidedAt,
                    new RunSpec.JobIdentity(pid, pid, 1, "user", "", "", List.of(), 0),
                    new RunSpec.Command("true", false, "/", "out", "err", Map.of()),
                    new RunSpec.TimeLimits(3600, 10, 0, 12),
                    List.of(new RunSpec.HostShare("gpu1", List.of(), gpus, 0, Map.of())),
                    "");
        }

        @Override
        public RunSpec spec() {
            return spec;
        }

        @Override
        public String node() {
            return "gpu1";
        }

        @Override
        public boolean suspended() {
            return suspended;
        }

        @Override
        public long cpuMillis() {
            return cpuMillis;
        }

        @Override
        public long memoryBytes() {
            return memoryBytes;
        }

        @Override
        public Collection<Long> pids() {
            return List.of(pid);
        }
    }

    @BeforeEach
    void build(@TempDir Path root) throws IOException {
        host = new StandInHost(root).plug("GPU-a", "1a", 0, 0).plug("GPU-b", "3b", 1, 1);
        watch(host.discover());
    }

    private void watch(Machine watched) {
        machine = watched;
        sampler = new UsageSampler(
                List.of(machine),
                host.kernel(),
                host.smi(),
                SettingsText.parse("agent.conf", ""),
                now::get,
                message -> connected.get() && sent.add((UsageReport) message));
    }

    private Job begin(long pid, int thousandths, int... gpus) {
        Job job = new Job(
                pid,
                now.get() / 1000,
                Arrays.stream(gpus)
                        .mapToObj(gpu -> new RunSpec.BoundGpu(
                                gpu, machine.hardware().gpus().get(gpu).uuid(), thousandths))
                        .toList());
        sampler.began(job);
        return job;
    }

    private void after(int seconds) {
        now.addAndGet(seconds * 1000L);
        sampler.sample();
    }

    private UsageReport last() {
        return sent.get(sent.size() - 1);
    }

    private RunUse last(Job job) {
        return last().runs().stream()
                .filter(use -> use.run().equals(job.spec.run()))
                .findFirst()
                .orElseThrow();
    }

    @Test
    void aJobsFirstSampleIsSentAtOnceAndLaterOnesAsOneReport() {
        Job job = begin(7, 1000, 0, 1);
        host.set("GPU-a", "utilization.gpu", "50")
                .set("GPU-a", "memory.used", "900")
                .set("GPU-b", "memory.used", "100");
        job.cpuMillis = 20_000;
        job.memoryBytes = 300 << 20;
        after(10);
        assertThat(last(job))
                .isEqualTo(new RunUse(
                        job.spec.run(), 10, 20, 2, 300, new GpuUse(20, 5, 10, 1000L, 1200.0), new Idle(1, 10)));

        job.cpuMillis = 50_000;
        after(15);
        assertThat(sent).hasSize(1);
        job.memoryBytes = 100 << 20;
        host.set("GPU-a", "utilization.gpu", "100").set("GPU-a", "memory.used", "0");
        after(15);
        assertThat(last(job))
                .isEqualTo(new RunUse(
                        job.spec.run(), 30, 50, 1, 300, new GpuUse(60, 22.5, 30, 1000L, 3600.0), new Idle(1, 40)));
        assertThat(last().load().gpus())
                .containsExactly(new GpuLoad("GPU-a", 0.75, 0L, 60.0), new GpuLoad("GPU-b", 0.0, 100L, 60.0));
    }

    @Test
    void theHostsLoadCountsOnlyItsOwnCpus() {
        host.write("proc/stat", "cpu  9 9 9 9 9 9 9 9 0 0\ncpu0 10 5 5 50 25 3 2 0 7 0\ncpu99 100 0 0 0 0 0 0 0 0 0\n");
        after(30);
        assertThat(last().load().cores()).isEqualTo(2);
        assertThat(last().load().memoryMb()).isEqualTo(1024);
    }

    @Test
    void loadSuspensionOrAFailedReadingRestartsTheIdleClock() {
        Job job = begin(7, 1000, 0);
        after(30);
        after(30);
        assertThat(last(job).idle()).isEqualTo(new Idle(0, 60));
        for (String reading : List.of("1", "[N/A]")) {
            host.set("GPU-a", "utilization.gpu", reading);
            after(30);
            assertThat(last(job).idle()).isEqualTo(Idle.NONE);
            host.set("GPU-a", "utilization.gpu", "0");
            after(30);
            assertThat(last(job).idle()).isEqualTo(new Idle(0, 30));
        }
        job.suspended = true;
        after(30);
        assertThat(last(job).idle()).isEqualTo(Idle.NONE);
    }

    @Test
    void aLostCardIsUnknownAndTheOtherIsStillMeasured() {
        Job lost = begin(7, 1000, 0);
        Job spared = begin(8, 1000, 1);
        host.write("smi/lost", "GPU-a").set("GPU-b", "utilization.gpu", "100").set("GPU-b", "power.draw", "[N/A]");
        after(10);
        assertThat(last(lost).gpu()).isEqualTo(GpuUse.NONE);
        assertThat(last(spared).gpu()).isEqualTo(new GpuUse(10, 10, 0, 0L, null));
    }

    @Test
    void jobsThatShareACardAreToldApartByTheirProcesses() {
        Job working = begin(7, 500, 0);
        Job idle = begin(8, 250, 0);
        host.set("GPU-a", "utilization.gpu", "80").write("smi/processes", "GPU-a, 7, 4000\nGPU-b, 8, 5\n");
        after(10);
        assertThat(last(working).gpu()).isEqualTo(new GpuUse(5, 8, 0, 4000L, 300.0));
        assertThat(last(idle).gpu()).isEqualTo(new GpuUse(2.5, 0, 2.5, 0L, 150.0));
    }

    @ParameterizedTest
    @ValueSource(strings = {"GPU-a, 999, 4000\n", ""})
    void loadFromAProcessOfNoJobMakesNobodyIdle(String processes) {
        Job one = begin(7, 500, 0);
        begin(8, 500, 0);
        host.set("GPU-a", "utilization.gpu", "80").write("smi/processes", processes);
        after(10);
        assertThat(last(one).gpu().measured()).isZero();
        assertThat(last(one).idle()).isEqualTo(Idle.NONE);
    }

    @Test
    void aMigInstanceIsIdleOnlyWithNoProcess() throws IOException {
        watch(host.cut("GPU-a", 0).discover());
        Job working = begin(7, 1000, 0);
        Job idle = begin(8, 1000, 1);
        host.write("smi/processes", "GPU-a, 7, 4000\n");
        after(10);
        assertThat(last(working).gpu()).isEqualTo(new GpuUse(0, 0, 0, 4000L, 480.0));
        assertThat(last(idle).idle()).isEqualTo(new Idle(1, 10));
    }

    @Test
    void aJobTooShortForASampleStillReportsItsCpuTime() {
        Job job = begin(7, 0);
        job.cpuMillis = 40;
        sampler.ended(job);
        await().until(() -> !sent.isEmpty());
        assertThat(last(job).cpuSeconds()).isEqualTo(0.04);
    }

    @Test
    void cpuTimeFromBeforeARestartIsNoBurstOfLoad() {
        Job job = new Job(7, 0, List.of());
        sampler.began(job);
        job.cpuMillis = 2_000_000;
        after(10);
        assertThat(last(job).cpuSeconds()).isEqualTo(2000);
        assertThat(last(job).cores()).isEqualTo(2);
    }

    @Test
    void reportsWaitForTheServerInOrder() {
        begin(7, 0);
        connected.set(false);
        after(30);
        after(30);
        connected.set(true);
        sampler.flush();
        assertThat(sent).extracting(UsageReport::atMillis).containsExactly(1_030_000L, 1_060_000L);
    }

    @Test
    void anIdleHostAsksTheDriverOnceInAPeriod() throws IOException {
        long before = host.calls();
        for (int sample = 0; sample < 12; sample++) {
            after(5);
        }
        assertThat(host.calls() - before).isEqualTo(2);
        assertThat(sent).hasSize(2);
    }

    @Test
    void aVirtualNodeIsSilentWithoutJobsAndItsGpusAreNeverIdle() {
        watch(Machine.declared(machine.hardware()));
        after(30);
        assertThat(sent).isEmpty();
        Job job = begin(7, 1000, 0);
        job.cpuMillis = 5000;
        after(10);
        assertThat(last().load().cores()).isEqualTo(0.5);
        assertThat(last(job).idle()).isEqualTo(Idle.NONE);
    }
}
