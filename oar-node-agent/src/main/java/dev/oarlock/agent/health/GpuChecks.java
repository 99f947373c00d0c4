package dev.oarlock.agent.health;

import dev.oarlock.agent.hardware.GpuDevice;
import dev.oarlock.agent.hardware.KernelFiles;
import dev.oarlock.agent.hardware.Machine;
import dev.oarlock.agent.hardware.NvidiaSmi;
import dev.oarlock.core.agent.Fault;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** Checks that each GPU is sound, is still cut up as it was found, and has had no memory error that ECC let through. */
public final class GpuChecks {
    private final NvidiaSmi smi;
    private final Collection<String> ignored;
    private final Path directory;
    private final String boot;
    private final Map<String, Long> errorsAtFirst = new HashMap<>();

    /**
     * What one check of the cards found.
     *
     * @param broken the UUIDs of the GPUs that CUDA may leave out when it numbers the rest
     * @param outdated the cards are no longer as they were discovered
     */
    public record GpuVerdict(List<Fault> faults, Set<String> broken, boolean outdated) {}

    /** The directory is the agent's, where errors that the driver forgets are noted. */
    public GpuChecks(NvidiaSmi smi, Collection<String> ignored, KernelFiles kernel, Path directory) {
        this.smi = smi;
        this.ignored = ignored;
        this.directory = directory;
        boot = kernel.read("proc/sys/kernel/random/boot_id").orElse("");
    }

    /** The questions that a check asks. */
    public static List<String> fields() {
        return CardHealth.FIELDS;
    }

    public GpuVerdict run(Machine machine) {
        boolean presence = !ignored.contains("gpu_missing");
        boolean memory = !ignored.contains("gpu_memory");
        if (machine.gpus().isEmpty() || !(presence || memory)) {
            return new GpuVerdict(List.of(), Set.of(), false);
        }
        NvidiaSmi.SmiAnswer table = smi.cards(CardHealth.FIELDS, machine.cards());
        List<CardHealth> cards = table.rows().stream().map(CardHealth::new).toList();
        Optional<String> listing = cards.stream().anyMatch(CardHealth::isInMigMode) ? smi.listing() : Optional.empty();
        List<Fault> faults = new ArrayList<>();
        Set<String> unusable = new HashSet<>();
        boolean outdated = listing.stream()
                .flatMap(String::lines)
                .anyMatch(line -> line.contains("(UUID: MIG-")
                        && machine.gpus().stream().noneMatch(gpu -> line.contains(gpu.uuid())));
        for (GpuDevice gpu : machine.gpus()) {
            Optional<CardHealth> card =
                    cards.stream().filter(one -> one.uuid().equals(gpu.card())).findFirst();
            Optional<String> broken = card.isPresent()
                    ? card.get()
                            .breakdown()
                            .or(() -> card.get().fabricTrouble().filter(unused -> !ignored.contains("gpu_fabric")))
                    : Optional.of("is missing"
                            + table.failure().map(cause -> " (" + cause + ")").orElse(""));
            Optional<String> changed =
                    broken.isPresent() ? Optional.empty() : change(machine, gpu, card.orElseThrow(), listing);
            broken.ifPresent(unused -> unusable.add(gpu.uuid()));
            outdated |= changed.isPresent()
                    || (broken.isEmpty() && machine.absentCards().contains(gpu.card()));
            broken.or(() -> changed)
                    .filter(unused -> presence)
                    .map(what -> "the GPU " + (gpu.bus().isEmpty() ? "" : "at " + gpu.bus() + " ") + what)
                    .or(() -> card.filter(unused -> memory).flatMap(this::memoryTrouble))
                    .ifPresent(reason -> faults.add(new Fault(gpu.uuid(), reason)));
        }
        return new GpuVerdict(faults, unusable, outdated);
    }

    private static Optional<String> change(Machine machine, GpuDevice gpu, CardHealth card, Optional<String> listing) {
        if (machine.absentCards().contains(gpu.card()) && gpu.files().isEmpty()) {
            return Optional.of("has come back, and is yet to be looked at");
        }
        if (!gpu.isMig()) {
            boolean listed = listing.filter(
                            text -> text.matches("(?s).*" + Pattern.quote(gpu.card()) + "\\)\\s+MIG .*"))
                    .isPresent();
            return Optional.of(
                            listed
                                    ? "has MIG instances that nvidia-smi -q -x does not describe; see the agent's log"
                                    : "is in MIG mode, and shows no instance; make some with nvidia-smi mig")
                    .filter(unused -> card.isInMigMode());
        }
        return !card.isInMigMode() || (listing.isPresent() && !listing.get().contains(gpu.uuid()))
                ? Optional.of("lacks this MIG instance; instances must be made again after each boot")
                : Optional.empty();
    }

    private Optional<String> memoryTrouble(CardHealth card) {
        long before = errorsAtFirst.computeIfAbsent(card.uuid(), unseen -> card.errorsInItsLife());
        Optional<String> trouble = card.memoryTrouble();
        Path note = directory.resolve("memory-error-" + card.uuid());
        try {
            if (card.forgetsErrors() && (trouble.isPresent() || card.errorsInItsLife() > before)) {
                errorsAtFirst.put(card.uuid(), card.errorsInItsLife());
                Files.writeString(note, boot);
            }
            boolean noted = Files.exists(note) && Files.readString(note).equals(boot);
            return trouble.or(() -> Optional.of(
                            "the GPU has had an uncorrected memory error; reboot, or reset it and delete " + note)
                    .filter(unused -> noted));
        } catch (IOException e) {
            // The check of the spool drains the whole node for that.
            return trouble;
        }
    }
}
