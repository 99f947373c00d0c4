package dev.oarlock.agent.health;

import dev.oarlock.agent.hardware.NvidiaSmi;
import java.util.List;
import java.util.Optional;

/** What {@code nvidia-smi} says of one card's health. */
record CardHealth(List<String> row) {
    static final List<String> FIELDS = List.of(
            "mig.mode.current",
            "memory.used",
            "temperature.gpu",
            "pstate",
            "utilization.gpu",
            "persistence_mode",
            "ecc.errors.uncorrected.volatile.total",
            "ecc.errors.uncorrected.aggregate.total",
            "retired_pages.pending",
            "remapped_rows.pending",
            "remapped_rows.failure",
            "gpu_recovery_action",
            "fabric.state",
            "fabric.status");

    /** What nvidia-smi puts in place of a value. Others, such as {@code [N/A]}, are what a healthy card may say. */
    private static final List<String> BROKEN = List.of("[GPU is lost]", "[GPU requires reset]", "[Unknown Error]");

    private String get(String field) {
        return row.get(1 + FIELDS.indexOf(field));
    }

    /** Empty for whatever stands in for a value that the card or its driver does not have. */
    private Optional<String> known(String field) {
        return Optional.of(get(field))
                .filter(value -> !value.startsWith("[") && !value.equals("N/A") && !value.equals("Not Supported"));
    }

    private boolean isSet(String field) {
        return get(field).equals("Yes") || count(field) > 0;
    }

    private long count(String field) {
        return (long) NvidiaSmi.number(get(field)).orElse(0);
    }

    String uuid() {
        return row.get(0);
    }

    boolean isInMigMode() {
        return get("mig.mode.current").equals("Enabled");
    }

    /** Why CUDA cannot be trusted on it, as the rest of a sentence about the card. */
    Optional<String> breakdown() {
        return row.stream()
                .filter(BROKEN::contains)
                .findFirst()
                .map("answers "::concat)
                .or(() -> known("gpu_recovery_action")
                        .filter(action -> !action.equals("None"))
                        .map("needs recovery: "::concat));
    }

    /** Likewise. On a host with NVSwitches, CUDA fails until the card has joined their fabric. */
    Optional<String> fabricTrouble() {
        return known("fabric.state")
                .filter(state -> !state.equals("Completed"))
                .or(() -> known("fabric.status").filter(status -> !status.equals("Success")))
                .map(said -> "is not on its NVLink fabric (" + said + "); start nvidia-fabricmanager");
    }

    /** The count starts again from 0 when the GPU is reset, which is also what takes the bad memory out of use. */
    Optional<String> memoryTrouble() {
        if (isSet("remapped_rows.failure")) {
            return Optional.of("the GPU has no spare row left for its bad memory; have it replaced");
        }
        if (isSet("ecc.errors.uncorrected.volatile.total")) {
            return Optional.of("uncorrected GPU memory errors: " + get("ecc.errors.uncorrected.volatile.total")
                    + "; reset the GPU or reboot");
        }
        return isSet("remapped_rows.pending") || isSet("retired_pages.pending")
                ? Optional.of("the GPU has bad memory to take out of use; reset it or reboot")
                : Optional.empty();
    }

    /** Without persistence mode, the count since the last reset is lost whenever no program holds the card. */
    boolean forgetsErrors() {
        return get("persistence_mode").equals("Disabled");
    }

    long errorsInItsLife() {
        return count("ecc.errors.uncorrected.aggregate.total");
    }
}
