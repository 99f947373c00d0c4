package dev.oarlock.agent.run;

import dev.oarlock.agent.cgroup.CgroupHierarchies;
import dev.oarlock.agent.cgroup.CgroupLimits;
import dev.oarlock.agent.hardware.GpuDevice;
import dev.oarlock.agent.hardware.Machine;
import dev.oarlock.core.agent.Fault;
import dev.oarlock.core.agent.Hello;
import dev.oarlock.core.agent.RunSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.IntStream;

/** Works out which limits a node can enforce, given its hardware and its cgroups, and sets them for each run. */
public record Confinement(Machine machine, CgroupHierarchies hierarchies) {
    private static final long FEWEST_PROCESSES = 4096;

    private boolean cores() {
        return !machine.isVirtual() && hierarchies.limitsCores();
    }

    boolean gpus() {
        return !machine.isVirtual() && machine.knowsGpuFiles() && hierarchies.limitsDevices();
    }

    /**
     * Plain numbers wherever they are sure to mean these GPUs, since DeepSpeed and vLLM cannot read a UUID. A confined job
     * counts the devices that it can open, and any other all the host's, which a broken card before its own may have shifted.
     */
    List<String> namesForCuda(List<RunSpec.BoundGpu> own, Set<String> broken) {
        if (gpus()
                && (own.size() == 1 || own.stream().noneMatch(gpu -> gpu.uuid().startsWith("MIG-")))) {
            return IntStream.range(0, own.size()).mapToObj(Integer::toString).toList();
        }
        int last = own.stream().mapToInt(RunSpec.BoundGpu::index).max().orElse(0);
        boolean numbersHold = machine.gpus().stream().noneMatch(GpuDevice::isMig)
                && machine.gpus().stream()
                        .limit(last)
                        .noneMatch(gpu -> broken.contains(gpu.uuid())
                                || machine.absentCards().contains(gpu.card()));
        return own.stream()
                .map(gpu -> numbersHold ? Integer.toString(gpu.index()) : gpu.uuid())
                .toList();
    }

    /** The jobs share half of what the host can hold, by their cores. Thread pools size themselves by the whole host, hence the floor. */
    private OptionalLong processes(int cores) {
        return hierarchies.mostProcesses().stream()
                .map(all -> Math.min(
                        all / 2,
                        Math.max(
                                FEWEST_PROCESSES,
                                all / 2 * cores / machine.hardware().cores())))
                .findFirst();
    }

    CgroupLimits limits(RunSpec.HostShare host) {
        List<Integer> cores =
                host.cores().stream().map(RunSpec.BoundCore::number).toList();
        List<String> gpus = host.gpus().stream().map(RunSpec.BoundGpu::uuid).toList();
        return new CgroupLimits(
                cores() && !cores.isEmpty() ? Optional.of(machine.cpuList(cores)) : Optional.empty(),
                hierarchies.limitsMemory() && host.memoryMb() > 0
                        ? OptionalLong.of(host.memoryMb())
                        : OptionalLong.empty(),
                processes(cores.size()),
                hierarchies.limitsDevices()
                        ? machine.forbiddenFiles(gpus).stream()
                                .map(file -> file.major() + ":" + file.minor())
                                .toList()
                        : List.of());
    }

    /** The node as the server is told of it. */
    public Hello.OfferedNode describe(List<Fault> faults) {
        List<String> unenforced = new ArrayList<>();
        if (!cores()) {
            unenforced.add("cores");
        }
        if (!hierarchies.limitsMemory()) {
            unenforced.add("memory");
        }
        if (!gpus() && !machine.hardware().gpus().isEmpty()) {
            unenforced.add("gpus");
        }
        return new Hello.OfferedNode(machine.hardware(), machine.isVirtual(), unenforced, faults);
    }
}
