package dev.oarlock.agent.hardware;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The device files of NVIDIA's driver. They go by minor numbers, which need not follow the GPUs' indexes. */
record DriverFiles(KernelFiles kernel) {
    private static final String CARDS = "proc/driver/nvidia/gpus/";
    private static final int CARD_MAJOR = 195;

    /** The PCI addresses of the cards that the driver has taken. */
    List<String> buses() {
        return kernel.list(CARDS);
    }

    List<DeviceFile> ofCard(String bus) {
        return minor(bus).map(minor -> List.of(card(minor))).orElse(List.of());
    }

    /** The card, and the capabilities of the GPU instance and of the compute instance. All three, or none. */
    List<DeviceFile> ofMigInstance(String bus, String gpuInstance, String computeInstance) {
        Optional<Integer> minor = minor(bus);
        Optional<Integer> major = capabilitiesMajor();
        if (minor.isEmpty() || major.isEmpty()) {
            return List.of();
        }
        String instance = "proc/driver/nvidia/capabilities/gpu" + minor.get() + "/mig/gi" + gpuInstance;
        List<DeviceFile> files = new ArrayList<>(List.of(card(minor.get())));
        for (String capability : List.of(instance, instance + "/ci" + computeInstance)) {
            kernel.field(capability + "/access", "DeviceFileMinor")
                    .map(Integer::parseInt)
                    .ifPresent(own -> files.add(new DeviceFile("/dev/nvidia-caps/nvidia-cap" + own, major.get(), own)));
        }
        return files.size() == 3 ? files : List.of();
    }

    private static DeviceFile card(int minor) {
        return new DeviceFile("/dev/nvidia" + minor, CARD_MAJOR, minor);
    }

    private Optional<Integer> minor(String bus) {
        return kernel.field(CARDS + bus + "/information", "Device Minor").map(Integer::parseInt);
    }

    private Optional<Integer> capabilitiesMajor() {
        return kernel.read("proc/devices").stream()
                .flatMap(String::lines)
                .filter(line -> line.endsWith(" nvidia-caps"))
                .map(line -> Integer.parseInt(line.replace("nvidia-caps", "").strip()))
                .findFirst();
    }
}
