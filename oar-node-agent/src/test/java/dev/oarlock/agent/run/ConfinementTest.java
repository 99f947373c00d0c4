package dev.oarlock.agent.run;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.oarlock.agent.cgroup.CgroupHierarchies;
import dev.oarlock.agent.hardware.DeviceFile;
import dev.oarlock.agent.hardware.GpuDevice;
import dev.oarlock.agent.hardware.HardwareDiscovery;
import dev.oarlock.agent.hardware.KernelFiles;
import dev.oarlock.agent.hardware.Machine;
import dev.oarlock.agent.hardware.NvidiaSmi;
import dev.oarlock.core.agent.Outcome.Cause;
import dev.oarlock.core.agent.RunReport.Phase;
import dev.oarlock.core.agent.RunSpec;
import dev.oarlock.core.agent.ToAgent;
import dev.oarlock.wire.shell.RemoteCommand.CommandRequest;
import dev.oarlock.wire.shell.RemoteCommand.Purpose;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A job on this machine's real cores and cgroups, with the kernel's zero and full devices standing in for two GPUs. */
class ConfinementTest {
    private static final String ALLOWED_CPUS = "awk '/^Cpus_allowed_list/ { print $2 }' /proc/self/status";
    private static final String OPEN_DEVICES =
            "for gpu in zero full; do head -c 1 /dev/$gpu 2>&1 >/dev/null && echo $gpu; done";

    @TempDir
    Path folder;

    private Machine machine;
    private Bench bench;

    @BeforeEach
    void open() throws IOException {
        CgroupHierarchies hierarchies = Bench.cgroups();
        Machine real = new HardwareDiscovery(KernelFiles.running(), new NvidiaSmi("true", NvidiaSmi.USUAL_LIMIT))
                .discover("node1", folder, OptionalLong.empty());
        machine = new Machine(real.hardware(), real.cores(), List.of(gpu("zero", 5), gpu("full", 7)), List.of());
        bench = new Bench(folder, hierarchies, List.of(machine), Hooks.NONE);
    }

    private static GpuDevice gpu(String name, int minor) {
        return new GpuDevice(
                "GPU-" + name, "GPU-" + name, "", "Stand-in", 0, List.of(new DeviceFile("/dev/" + name, 1, minor)));
    }

    @AfterEach
    void close() throws IOException {
        if (bench != null) {
            bench.close();
        }
    }

    private String printed(Job job) {
        bench.outcome(bench.launch(job));
        return job.printed();
    }

    @Test
    void aJobIsHeldToItsCoreWhateverItAsksFor() {
        assumeTrue(machine.cores().size() > 1, "needs two cores");
        Job job = bench.job("taskset -c " + machine.cpuList(List.of(0, 1)) + " " + ALLOWED_CPUS);
        job.cores = List.of(1);

        assertThat(printed(job)).isEqualTo(machine.cpuList(List.of(1)) + "\n");
    }

    @Test
    void aJobCannotOpenAnothersGpuNorCanItsGuests() throws IOException {
        Job job = bench.job("echo $CUDA_VISIBLE_DEVICES; unset CUDA_VISIBLE_DEVICES; " + OPEN_DEVICES + "; echo >up; "
                + NodeRunsTest.GATED);
        job.gpus = List.of(new RunSpec.BoundGpu(1, "GPU-full", 1000));
        String refusal = "head: cannot open '/dev/zero' for reading: Operation not permitted\n";

        bench.launch(job).awaitFile("up");
        bench.reaches(job, Phase.RUNNING);
        assertThat(job.printed()).isEqualTo("0\n" + refusal + "full\n");

        ByteArrayOutputStream shown = new ByteArrayOutputStream();
        bench.runs
                .live(job.run, "node1")
                .orElseThrow()
                .enter(new CommandRequest(OPEN_DEVICES, Purpose.ERRAND, Map.of(), null))
                .follow((stderr, bytes) -> shown.write(bytes));
        assertThat(shown.toString(UTF_8)).isEqualTo(refusal + "full\n");
    }

    @Test
    void aJobWithNoGpuCanOpenNoneEvenByAnotherName() {
        Job job = bench.job(OPEN_DEVICES + "; mknod copy c 1 5 2>&1 && head -c 1 copy");

        assertThat(printed(job).lines()).hasSize(3).allMatch(line -> line.endsWith("Operation not permitted"));
    }

    @Test
    void aJobHasSharedMemoryOfItsOwn() {
        Path file = Path.of("/dev/shm", "oar-test-" + UUID.randomUUID());

        assertThat(printed(bench.job("touch " + file + "; ls /dev/shm"))).isEqualTo(file.getFileName() + "\n");
        assertThat(file).doesNotExist();
    }

    @Test
    void aJobsProcessesAreBounded() throws IOException {
        Job job = bench.job("echo >up; until [ -e lowered ]; do :; done; sleep 9 & sleep 9 & sleep 9 & wait");
        job.timing = new RunSpec.TimeLimits(300, 0, 0, 12);
        bench.launch(job).awaitFile("up");
        bench.reaches(job, Phase.RUNNING);
        Map<String, String> cgroups = new Spool(folder.resolve("spool"))
                .records()
                .get(job.run.toString())
                .cgroups();
        Path limit = Path.of(cgroups.getOrDefault("pids", cgroups.get("unified")), "pids.max");

        assertThat(Long.parseLong(Files.readAllLines(limit).get(0)))
                .isLessThanOrEqualTo(Long.parseLong(Files.readAllLines(Path.of("/proc/sys/kernel/pid_max"))
                                .get(0))
                        / 2);
        Files.writeString(limit, "2");
        Files.createFile(folder.resolve("lowered"));
        Bench.soon().until(() -> job.read(job.stderr).contains("fork"));
        bench.runs.obey(new ToAgent.Stop(job.run, "node1"));
        assertThat(bench.outcome(job).message()).contains("limit of 2 processes");
    }

    @Test
    void aJobThatIsNotConfinedGetsNumbersOnlyWhileTheyAreSure() {
        List<RunSpec.BoundGpu> own = List.of(new RunSpec.BoundGpu(1, "GPU-full", 1000));
        Confinement workstation = new Confinement(machine, CgroupHierarchies.none());

        assertThat(workstation.namesForCuda(own, Set.of("GPU-later"))).containsExactly("1");
        assertThat(workstation.namesForCuda(own, Set.of("GPU-zero"))).containsExactly("GPU-full");
    }

    @Test
    void theOwnersPathsAreOpenedWithTheOwnersRights() throws IOException {
        Path secret = Files.writeString(folder.resolve("secret"), "kept\n");
        Files.setPosixFilePermissions(secret, PosixFilePermissions.fromString("rw-rw----"));
        Files.createSymbolicLink(folder.resolve("link"), secret);
        Path closed = Files.createDirectory(
                folder.resolve("closed"),
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        Job writer = bench.job("true");
        writer.stdout = "link";
        Job intruder = bench.job("true");
        intruder.directory = closed.toString();
        Job plain = bench.job("true");
        Stream.of(writer, intruder, plain).forEach(job -> job.user = "nobody");

        assertThat(bench.outcome(bench.launch(writer)).cause()).isEqualTo(Cause.OUTPUT_FILES);
        assertThat(bench.outcome(bench.launch(intruder)).cause()).isEqualTo(Cause.WORKING_DIRECTORY);
        assertThat(bench.outcome(bench.launch(plain)).cause()).isEqualTo(Cause.EXITED);
        assertThat(Files.getOwner(folder.resolve(plain.stdout)).getName()).isEqualTo("nobody");
        assertThat(secret).hasContent("kept");
    }
}
