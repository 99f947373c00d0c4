package dev.oarlock.agent;

import dev.oarlock.agent.hardware.HardwareDiscovery;
import dev.oarlock.agent.hardware.KernelFiles;
import dev.oarlock.agent.hardware.Machine;
import dev.oarlock.agent.hardware.NvidiaSmi;
import dev.oarlock.agent.health.GpuChecks;
import dev.oarlock.agent.uplink.AgentCredential;
import dev.oarlock.agent.uplink.Membership;
import dev.oarlock.core.cluster.Hardware;
import dev.oarlock.wire.doctor.Findings;
import dev.oarlock.wire.link.Address;
import dev.oarlock.wire.link.Codec;
import dev.oarlock.wire.link.Handshake;
import dev.oarlock.wire.link.HandshakeReply;
import dev.oarlock.wire.link.OpeningMessage;
import dev.oarlock.wire.link.TlsConnection;
import dev.oarlock.wire.link.TlsDialer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;

/** The agent's half of {@code oar doctor}. It changes nothing, so it can run beside the agent. */
record HostDoctor(Findings findings, KernelFiles kernel) {
    private static final String NVIDIA_VENDOR = "0x10de";
    private static final String DISPLAY_CLASS = "0x03";

    int examine(AgentOptions options) {
        findings.check("agent.conf", () -> {
            AgentSettings settings = AgentSettings.of(options);
            NvidiaSmi smi = NvidiaSmi.of(settings.file());
            var unused = settings.cache();
            findings.ok("agent.conf", settings.file().keys().size() + " settings");
            findings.check("hardware", () -> hardware(settings, smi));
            cgroups(System.getProperty("user.name").equals("root"));
            findings.check("agent", () -> membership(settings));
            if (!settings.personal()) {
                needrestart();
            }
            logout();
        });
        return findings.status();
    }

    private void hardware(AgentSettings settings, NvidiaSmi smi) throws IOException {
        // Discovery remembers the GPUs in a folder, which must not be the running agent's.
        Path scratch = Files.createTempDirectory("oar-doctor");
        try {
            Machine machine =
                    new HardwareDiscovery(kernel, smi).discover(settings.name(), scratch, settings.reservedMemoryMb());
            Hardware found = machine.hardware();
            findings.ok("hardware", found.cores() + " cores and " + found.memoryMb() + " MB for jobs");
            gpus(found.gpus());
            new GpuChecks(smi, settings.file().list("health_ignore"), kernel, scratch)
                    .run(machine)
                    .faults()
                    .forEach(fault -> findings.fail("GPUs", fault.reason()));
            if (!found.gpus().isEmpty()) {
                persistence(smi);
            }
        } finally {
            PathUtils.deleteDirectory(scratch);
        }
    }

    void gpus(List<Hardware.Gpu> found) {
        long onBus = kernel.list("sys/bus/pci/devices").stream()
                .map(device -> "sys/bus/pci/devices/" + device)
                .filter(device -> kernel.read(device + "/vendor").orElse("").equals(NVIDIA_VENDOR))
                .filter(device -> kernel.read(device + "/class").orElse("").startsWith(DISPLAY_CLASS))
                .count();
        if (found.size() < onBus) {
            findings.fail(
                    "GPUs",
                    onBus + " NVIDIA cards are on the bus, and nvidia-smi shows " + found.size(),
                    "Install or reload NVIDIA's driver until \"nvidia-smi -L\" lists them all.");
        } else {
            findings.ok(
                    "GPUs",
                    found.isEmpty()
                            ? "none"
                            : found.size() + ": "
                                    + found.stream()
                                            .map(Hardware.Gpu::model)
                                            .distinct()
                                            .collect(Collectors.joining(", ")));
        }
    }

    void persistence(NvidiaSmi smi) {
        if (smi.cards(List.of("persistence_mode"), List.of()).rows().stream()
                .anyMatch(row -> row.get(1).equals("Disabled"))) {
            findings.warn(
                    "persistence",
                    "it is off, so queries are slow and the driver forgets memory errors",
                    "Run \"nvidia-smi -pm 1\" as root after each boot, as the unit oarlock-agent does.");
        } else {
            findings.ok("persistence", "no GPU has it off");
        }
    }

    void needrestart() {
        String folder = "etc/needrestart/conf.d/";
        if (kernel.read("etc/needrestart/needrestart.conf").isEmpty()) {
            return;
        }
        if (kernel.list(folder).stream()
                .filter(name -> name.endsWith(".conf"))
                .anyMatch(name -> kernel.read(folder + name).orElse("").contains("oarlock-jobs"))) {
            findings.ok("needrestart", "it leaves running jobs alone");
        } else {
            findings.fail(
                    "needrestart",
                    "an update of a library would restart oarlock-jobs, and end every job",
                    "Copy Oarlock's etc/needrestart.conf to /etc/needrestart/conf.d/oarlock.conf.");
        }
    }

    /** The last setting stands, and drop-ins are read in the order of their names. */
    void logout() {
        if (kernel.list("run/systemd/seats").isEmpty()) {
            return;
        }
        Map<String, String> dropIns = new TreeMap<>();
        Stream.of("usr/lib", "lib", "run", "etc")
                .map(top -> top + "/systemd/logind.conf.d/")
                .forEach(folder -> kernel.list(folder).stream()
                        .filter(name -> name.endsWith(".conf"))
                        .forEach(name -> dropIns.put(name, folder + name)));
        boolean removes = Stream.concat(Stream.of("etc/systemd/logind.conf"), dropIns.values().stream())
                .flatMap(file -> kernel.read(file).stream())
                .flatMap(String::lines)
                .map(line -> line.replace(" ", ""))
                .filter(line -> line.startsWith("RemoveIPC="))
                .reduce((earlier, later) -> later)
                .map(line -> !line.matches("(?i).*=(no|false|off|0)"))
                .orElse(true);
        if (removes) {
            findings.warn(
                    "logout",
                    "it would delete the user's semaphores and shared memory, under their jobs too",
                    "Copy Oarlock's etc/systemd/keep-ipc.conf to /etc/systemd/logind.conf.d/, and restart systemd-logind.");
        } else {
            findings.ok("logout", "it leaves the shared memory of jobs alone");
        }
    }

    void cgroups(boolean root) {
        Optional<List<String>> unified =
                kernel.read("sys/fs/cgroup/cgroup.controllers").map(line -> List.of(line.split(" ", -1)));
        List<String> offered = unified.orElseGet(() -> kernel.list("sys/fs/cgroup"));
        List<String> missing = (unified.isPresent()
                        ? Stream.of("cpuset", "memory", "pids")
                        : Stream.of("cpuset", "memory", "pids", "devices", "freezer"))
                .filter(controller -> !offered.contains(controller))
                .toList();
        String version = unified.isPresent() ? "v2" : "v1";
        if (!missing.isEmpty()) {
            findings.warn(
                    "cgroups",
                    version + " lacks " + String.join(", ", missing) + ", so jobs can overstep their limits",
                    "Enable those controllers: see cgroup_disable on the kernel's command line, or the container's settings.");
        } else if (!root) {
            findings.warn(
                    "cgroups",
                    version + ", but an agent that is not root confines only what is delegated to it",
                    "On a shared host, run the agent as root, with its systemd unit. oarnodes shows what is not enforced.");
        } else {
            findings.ok("cgroups", version + ", with every controller that jobs need");
        }
    }

    private void membership(AgentSettings settings) throws IOException {
        Path directory = settings.site().directory();
        if (!Membership.exists(directory)) {
            findings.ok("agent", "this host is in no cluster; \"oar agent --join TOKEN\" adds it to one");
            return;
        }
        AgentCredential credential =
                Membership.resume(directory, settings.name()).credential();
        List<String> problems = new ArrayList<>();
        for (Address server : credential.servers()) {
            try (TlsConnection connection = new TlsDialer(credential.pin()).dial(server)) {
                OpeningMessage probe = new OpeningMessage.Probe(credential.secret(), System.currentTimeMillis());
                if (Handshake.ask(connection, new Codec<>(OpeningMessage.class), probe)
                        instanceof HandshakeReply.Refused refused) {
                    findings.fail("agent", "the server at " + server + " refuses this host", refused.reason());
                } else {
                    findings.ok(
                            "agent",
                            "the server at " + server
                                    + " has the right certificate, knows this host, and agrees on the time");
                }
                return;
            } catch (IOException e) {
                problems.add(server + ": " + TlsConnection.describe(e));
            }
        }
        findings.fail(
                "agent",
                "no server answers. " + String.join("; ", problems),
                "Start the server, and open its port in any firewall between.");
    }
}
