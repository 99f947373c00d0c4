package dev.oarlock.agent.hardware;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalLong;
import java.util.TreeMap;

/** Absent hardware: two sockets of four cores with two threads each, and the GPUs that a test plugs in. */
public final class StandInHost {
    private final Path root;
    private final Map<String, Map<String, String>> cards = new LinkedHashMap<>();

    public StandInHost(Path root) {
        this.root = root;
        write("proc/self/status", "Name:\tjava\nCpus_allowed:\tffff\nCpus_allowed_list:\t0-15\n");
        write("proc/meminfo", "MemTotal:       268435456 kB\nMemAvailable:   267386880 kB\n");
        write("proc/devices", "Character devices:\n195 nvidia\n236 nvidia-caps-imex-channels\n237 nvidia-caps\n");
        write("sys/devices/system/cpu/online", "0-15\n");
        write("sys/devices/system/node/online", "0-1\n");
        // As on many Intel boards, CPU numbers alternate between the sockets.
        write("sys/devices/system/node/node0/cpulist", cpusOf(0));
        write("sys/devices/system/node/node1/cpulist", cpusOf(1));
        for (int cpu = 0; cpu < 16; cpu++) {
            String topology = "sys/devices/system/cpu/cpu" + cpu + "/topology/";
            write(topology + "physical_package_id", cpu % 2 * 3 + "\n");
            write(topology + "thread_siblings_list", cpu % 8 + "," + (cpu % 8 + 8) + "\n");
        }
        try {
            write("smi/nvidia-smi", Files.readString(Path.of("src/test/stand-in/nvidia-smi")));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        root.resolve("smi/nvidia-smi").toFile().setExecutable(true);
        saveCards();
    }

    /** Its index is the number of cards before it. */
    public StandInHost plug(String uuid, String slot, int minor, int socket) {
        Map<String, String> card = new TreeMap<>();
        card.put("uuid", uuid);
        card.put("pci.bus_id", "00000000:" + slot.toUpperCase(Locale.ROOT) + ":00.0");
        card.put("name", "NVIDIA A100-SXM4-80GB");
        card.put("memory.total", "81920");
        card.put("mig.mode.current", "Disabled");
        card.put("utilization.gpu", "0");
        card.put("memory.used", "0");
        card.put("power.draw", "60.00");
        card.put("ecc.errors.uncorrected.volatile.total", "0");
        cards.put(uuid, card);
        write(information(slot), "Model: \t\t NVIDIA A100-SXM4-80GB\nDevice Minor: \t " + minor + "\n");
        write("sys/bus/pci/devices/0000:" + slot + ":00.0/local_cpulist", cpusOf(socket));
        return saveCards();
    }

    public StandInHost unplug(String uuid, String slot) {
        cards.remove(uuid);
        delete(information(slot));
        return saveCards();
    }

    public StandInHost set(String uuid, String field, String value) {
        cards.get(uuid).put(field, value);
        return saveCards();
    }

    /** Cuts a card with this minor number into MIG-big (40 GB) and MIG-small (10 GB). */
    public StandInHost cut(String uuid, int minor) {
        set(uuid, "mig.mode.current", "Enabled").set(uuid, "utilization.gpu", "[N/A]");
        write("smi/list", """
                GPU 0: NVIDIA A100-SXM4-80GB (UUID: %s)
                  MIG 3g.40gb     Device  0: (UUID: MIG-big)
                  MIG 1g.10gb     Device  1: (UUID: MIG-small)
                GPU 1: NVIDIA A100-SXM4-80GB (UUID: GPU-elsewhere)
                  MIG 7g.80gb     Device  0: (UUID: MIG-elsewhere)
                """.formatted(uuid));
        String device = """
                <mig_device><index>%d</index><gpu_instance_id>%d</gpu_instance_id>
                <compute_instance_id>0</compute_instance_id>
                <fb_memory_usage><total>%d MiB</total><used>12 MiB</used></fb_memory_usage>
                <bar1_memory_usage><total>65535 MiB</total></bar1_memory_usage></mig_device>
                """;
        write("smi/" + uuid + ".xml", """
                <?xml version="1.0" ?>
                <!DOCTYPE nvidia_smi_log SYSTEM "nvsmi_device_v12.dtd">
                <nvidia_smi_log><gpu><mig_devices>%s%s</mig_devices></gpu></nvidia_smi_log>
                """.formatted(device.formatted(0, 2, 40000), device.formatted(1, 9, 10000)));
        for (int instance : List.of(2, 9)) {
            String folder = "proc/driver/nvidia/capabilities/gpu" + minor + "/mig/gi" + instance;
            write(folder + "/access", "DeviceFileMinor: " + instance * 10 + "\nDeviceFileMode: 292\n");
            write(folder + "/ci0/access", "DeviceFileMinor: " + (instance * 10 + 1) + "\nDeviceFileMode: 292\n");
        }
        return this;
    }

    /** In MIG mode with no instance, as after a boot. */
    public StandInHost uncut(String uuid) {
        return set(uuid, "mig.mode.current", "Enabled")
                .write("smi/list", "GPU 0: NVIDIA A100-SXM4-80GB (UUID: " + uuid + ")\n")
                .write(
                        "smi/" + uuid + ".xml",
                        "<nvidia_smi_log><gpu><mig_devices>None</mig_devices></gpu></nvidia_smi_log>");
    }

    public KernelFiles kernel() {
        return new KernelFiles(root);
    }

    public NvidiaSmi smi() {
        boolean hangs = Files.exists(root.resolve("smi/hang"));
        return new NvidiaSmi(root.resolve("smi/nvidia-smi").toString(), Duration.ofMillis(hangs ? 300 : 30_000));
    }

    public Machine discover() throws IOException {
        return new HardwareDiscovery(kernel(), smi()).discover("gpu1", root.resolve("state"), OptionalLong.empty());
    }

    public long calls() throws IOException {
        return Files.readAllLines(root.resolve("smi/calls")).size();
    }

    public StandInHost write(String path, String text) {
        try {
            Files.createDirectories(root.resolve(path).getParent());
            Files.writeString(root.resolve(path), text);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return this;
    }

    public void delete(String path) {
        assertThat(root.resolve(path).toFile().delete()).isTrue();
    }

    private StandInHost saveCards() {
        StringBuilder text = new StringBuilder();
        int index = 0;
        for (Map<String, String> card : cards.values()) {
            if (index == 0) {
                text.append("index|").append(String.join("|", card.keySet())).append('\n');
            }
            text.append(index++)
                    .append('|')
                    .append(String.join("|", card.values()))
                    .append('\n');
        }
        return write("smi/cards", text.toString());
    }

    private static String information(String slot) {
        return "proc/driver/nvidia/gpus/0000:" + slot + ":00.0/information";
    }

    private static String cpusOf(int socket) {
        return socket == 0 ? "0,2,4,6,8,10,12,14\n" : "1,3,5,7,9,11,13,15\n";
    }
}
