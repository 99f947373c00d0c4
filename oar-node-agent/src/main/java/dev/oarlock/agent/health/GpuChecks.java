package dev.oarlock.agent.health;

import dev.oarlock.agent.hardware.GpuDevice;
import dev.oarlock.agent.hardware.Machine;
import dev.oarlock.agent.hardware.NvidiaSmi;
import dev.oarlock.core.agent.Fault;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Checks that each GPU is sound, is still cut up as it was found, and has had no memory error that ECC let through. */
final class GpuChecks {
    private final NvidiaSmi smi;
    private final boolean presence;
    private final boolean memory;
    private final Map<String, Long> errorsAtFirst = new HashMap<>();
    private final Set<String> withForgottenErrors = new HashSet<>();

    /**
     * What one round found.
     *
     * @param outdated the cards are no longer as they were discovered
     */
    record Round(List<Fault> faults, boolean outdated) {}

    GpuChecks(NvidiaSmi smi, boolean presence, boolean memory) {
        this.smi = smi;
        this.presence = presence;
        this.memory = memory;
    }

    Round run(Machine machine) {
        if (machine.gpus().isEmpty() || !(presence || memory)) {
            return new Round(List.of(), false);
        }
        NvidiaSmi.SmiAnswer table = smi.cards(CardHealth.FIELDS, machine.cards());
        List<CardHealth> cards = table.rows().stream().map(CardHealth::new).toList();
        Optional<String> listing = cards.stream().anyMatch(CardHealth::isInMigMode) ? smi.listing() : Optional.empty();
        List<Fault> faults = new ArrayList<>();
        boolean outdated = listing.stream()
                .flatMap(String::lines)
                .anyMatch(line -> line.contains("(UUID: MIG-")
                        && machine.gpus().stream().noneMatch(gpu -> line.contains(gpu.uuid())));
        for (GpuDevice gpu : machine.gpus()) {
            Optional<CardHealth> card =
                    cards.stream().filter(one -> one.uuid().equals(gpu.card())).findFirst();
            Optional<String> broken = card.isPresent()
                    ? card.get().breakdown()
                    : Optional.of("is missing"
                            + table.failure().map(cause -> " (" + cause + ")").orElse(""));
            Optional<String> changed =
                    broken.isPresent() ? Optional.empty() : change(machine, gpu, card.orElseThrow(), listing);
            outdated |= changed.isPresent()
                    || (broken.isEmpty() && machine.absentCards().contains(gpu.card()));
            broken.or(() -> changed)
                    .filter(unused -> presence)
                    .map(what -> "the GPU " + (gpu.bus().isEmpty() ? "" : "at " + gpu.bus() + " ") + what)
                    .or(() -> card.filter(unused -> memory).flatMap(this::memoryTrouble))
                    .ifPresent(reason -> faults.add(new Fault(gpu.uuid(), reason)));
        }
        return new Round(faults, outdated);
    }

    private static Optional<String> change(Machine machine, GpuDevice gpu, CardHealth card, Optional<String> listing) {
        if (machine.absentCards().contains(gpu.card()) && gpu.files().isEmpty()) {
            return Optional.of("has come back, and is yet to be looked at");
        }
        if (!gpu.isMig()) {
            return card.isInMigMode()
                    ? Optional.of("is in MIG mode, and shows no instance; make some with nvidia-smi mig")
                    : Optional.empty();
        }
        return !card.isInMigMode() || (listing.isPresent() && !listing.get().contains(gpu.uuid()))
                ? Optional.of("lacks this MIG instance; instances must be made again after each boot")
                : Optional.empty();
    }

    private Optional<String> memoryTrouble(CardHealth card) {
        long before = errorsAtFirst.computeIfAbsent(card.uuid(), unseen -> card.errorsInItsLife());
        Optional<String> trouble = card.memoryTrouble();
        if (card.forgetsErrors() && (trouble.isPresent() || card.errorsInItsLife() > before)) {
            withForgottenErrors.add(card.uuid());
        }
        return trouble.or(() -> withForgottenErrors.contains(card.uuid())
                ? Optional.of("the GPU has had an uncorrected memory error; reboot, or reset it and restart the agent")
                : Optional.empty());
    }
}
