package dev.oarlock.agent.run;

import dev.oarlock.agent.cgroup.CgroupHierarchies;
import dev.oarlock.agent.cgroup.CgroupLimits;
import dev.oarlock.agent.hardware.Machine;
import dev.oarlock.core.agent.Fault;
import dev.oarlock.core.agent.Hello;
import dev.oarlock.core.agent.RunSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/** Works out which limits a node can enforce, given its hardware and its cgroups, and sets them for each run. */
public record Confinement(Machine machine, CgroupHierarchies hierarchies) {
    private boolean cores() {
        return !machine.isVirtual() && hierarchies.limitsCores();
    }

    boolean gpus() {
        return !machine.isVirtual() && machine.knowsGpuFiles() && hierarchies.limitsDevices();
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
