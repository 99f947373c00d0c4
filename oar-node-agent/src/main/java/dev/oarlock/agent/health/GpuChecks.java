package dev.oarlock.agent.health;

import dev.oarlock.agent.hardware.GpuDevice;
import dev.oarlock.agent.hardware.Machine;
import dev.oarlock.agent.hardware.NvidiaSmi;
import dev.oarlock.core.agent.Fault;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Checks that each GPU answers, is still cut up as it was found, and has had no memory error that ECC let through. */
record GpuChecks(Machine machine, NvidiaSmi smi, boolean presence, boolean memory) {
    private static final List<String> FIELDS =
            List.of("mig.mode.current", "ecc.errors.uncorrected.volatile.total", "memory.used");
    /** What nvidia-smi puts in place of a value. Others, such as {@code [N/A]}, are what a healthy card may say. */
    private static final List<String> BROKEN = List.of("[GPU is lost]", "[GPU requires reset]", "[Unknown Error]");

    List<Fault> run() {
        if (machine.gpus().isEmpty() || !(presence || memory)) {
            return List.of();
        }
        NvidiaSmi.SmiAnswer table = smi.cards(FIELDS, machine.cards());
        Optional<String> listing =
                machine.gpus().stream().anyMatch(GpuDevice::isMig) ? smi.listing() : Optional.empty();
        List<Fault> faults = new ArrayList<>();
        for (GpuDevice gpu : machine.gpus()) {
            Optional<List<String>> row = table.rows().stream()
                    .filter(cells -> cells.get(0).equals(gpu.card()))
                    .findFirst();
            Optional<String> absence = row.isPresent() ? changed(gpu, row.get(), listing) : missing(gpu, table);
            absence.filter(unused -> presence)
                    .or(() -> row.filter(unused -> memory).flatMap(GpuChecks::memoryErrors))
                    .ifPresent(reason -> faults.add(new Fault(gpu.uuid(), reason)));
        }
        return faults;
    }

    private static Optional<String> missing(GpuDevice gpu, NvidiaSmi.SmiAnswer table) {
        return Optional.of("the GPU at " + gpu.bus() + " is missing"
                + table.failure().map(cause -> " (" + cause + ")").orElse(""));
    }

    private Optional<String> changed(GpuDevice gpu, List<String> row, Optional<String> listing) {
        Optional<String> broken = row.stream().filter(BROKEN::contains).findFirst();
        if (broken.isPresent()) {
            return Optional.of("the GPU at " + gpu.bus() + " answers " + broken.get());
        }
        if (machine.absentCards().contains(gpu.card()) && gpu.files().isEmpty()) {
            return Optional.of("the GPU was missing when the agent started; restart the agent to use it");
        }
        boolean recut = gpu.isMig() != row.get(1).equals("Enabled")
                || (gpu.isMig() && listing.isPresent() && !listing.get().contains(gpu.uuid()));
        return recut ? Optional.of("the GPU's MIG layout has changed; restart the agent to use it") : Optional.empty();
    }

    /** The count starts again from 0 when the GPU is reset, which is also what takes the bad memory out of use. */
    private static Optional<String> memoryErrors(List<String> row) {
        return NvidiaSmi.number(row.get(2)).orElse(0) > 0
                ? Optional.of("uncorrected GPU memory errors: " + row.get(2) + "; reset the GPU or reboot")
                : Optional.empty();
    }
}
