package dev.oarlock.agent.health;

import dev.oarlock.agent.hardware.KernelFiles;
import dev.oarlock.core.agent.Fault;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** The built-in checks of the host itself. */
final class HostChecks {
    private static final String CONTROLLERS = "sys/devices/system/edac/mc/";

    private HostChecks() {}

    /** Making a file also finds a disk that is out of inodes, or that the kernel has made read-only. */
    static Optional<Fault> spool(Path spool, long leastFreeMb) {
        try {
            long freeMb = spool.toFile().getUsableSpace() >> 20;
            Path probe = spool.resolve(".writable");
            Files.write(probe, new byte[1]);
            Files.delete(probe);
            // The figure that changes stays out of the reason, or each round would report anew.
            return freeMb >= leastFreeMb
                    ? Optional.empty()
                    : Optional.of(Fault.ofNode("the disk of " + spool + " has less than " + leastFreeMb + " MB free"));
        } catch (IOException e) {
            return Optional.of(Fault.ofNode("the spool cannot be written: " + e.getMessage()));
        }
    }

    /** The kernel's EDAC driver counts these since the boot, for each memory controller. */
    static Optional<Fault> memory(KernelFiles kernel) {
        long errors = kernel.list(CONTROLLERS).stream()
                .flatMap(controller -> kernel.read(CONTROLLERS + controller + "/ue_count").stream())
                .mapToLong(Long::parseLong)
                .sum();
        return errors == 0
                ? Optional.empty()
                : Optional.of(Fault.ofNode("uncorrected errors in the host's memory: " + errors));
    }
}
