package dev.oarlock.agent;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.oarlock.agent.data.CacheSettings;
import dev.oarlock.agent.hardware.NvidiaSmi;
import dev.oarlock.agent.health.HealthMonitor;
import dev.oarlock.agent.run.Hooks;
import dev.oarlock.agent.run.RunSettings;
import dev.oarlock.agent.usage.UsageSampler;
import dev.oarlock.core.cluster.ClusterFile;
import dev.oarlock.core.cluster.Hardware;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.core.text.SettingsText;
import dev.oarlock.wire.link.JoinToken;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The agent's configuration, from its command line and {@code agent.conf}. An option wins over the key of the same
 * name.
 *
 * @param virtual the declared nodes; empty to offer the host's real hardware
 * @param cgroup a delegated cgroup, {@link #NO_CGROUP}, or null for the agent's own
 */
record AgentSettings(
        RunSettings site,
        String name,
        boolean personal,
        @Nullable JoinToken join,
        List<Hardware> virtual,
        @Nullable String listen,
        @Nullable String cgroup,
        SettingsText file) {
    static final String NO_CGROUP = "none";

    private static final List<String> KEYS = Stream.of(
                    List.of("listen", "cgroup", "tmp", "private_shm", "reserved_memory_mb"),
                    NvidiaSmi.SETTINGS,
                    UsageSampler.SETTINGS,
                    HealthMonitor.SETTINGS,
                    CacheSettings.KEYS,
                    Hooks.SETTINGS)
            .flatMap(List::stream)
            .toList();
    private static final int LONGEST_TOKEN = 1 << 16;

    static AgentSettings of(AgentOptions options) throws IOException {
        Path directory = (options.directory != null
                        ? options.directory
                        : Path.of(System.getenv().getOrDefault("OAR_DIR", "/var/lib/oarlock")))
                .toAbsolutePath()
                .normalize();
        SettingsText file = file(options, directory);
        file.requireKnown(KEYS);
        Path scratch = Path.of(Objects.requireNonNullElse(either(options.scratch, file, "tmp"), "/tmp"))
                .toAbsolutePath();
        if (!Files.isDirectory(scratch) || !Files.isWritable(scratch)) {
            throw Refusal.malformed(scratch + " is not a folder that the agent can write to. Name another with --tmp.");
        }
        Map<String, String> inherited = new TreeMap<>(System.getenv());
        inherited.keySet().retainAll(List.of("LANG", "TZ"));
        RunSettings site = new RunSettings(
                directory,
                installed("oarlock.libexec").resolve("oar-supervisor"),
                installed("oarlock.bin"),
                scratch,
                options.personal,
                file.flag("private_shm", true),
                inherited,
                Hooks.read(file));
        String hostname = Files.readString(Path.of("/proc/sys/kernel/hostname")).strip();
        return new AgentSettings(
                site,
                options.name != null ? options.name : hostname.split("\\.", 2)[0],
                options.personal,
                token(options.join),
                virtual(options),
                either(options.listen, file, "listen"),
                either(options.cgroup, file, "cgroup"),
                file);
    }

    CacheSettings cache() {
        return CacheSettings.read(site.directory(), file);
    }

    OptionalLong reservedMemoryMb() {
        long reserved = file.whole("reserved_memory_mb", -1, 0, Integer.MAX_VALUE);
        return reserved < 0 ? OptionalLong.empty() : OptionalLong.of(reserved);
    }

    private static @Nullable String either(@Nullable String option, SettingsText file, String key) {
        return option != null ? option : file.text(key).orElse(null);
    }

    private static SettingsText file(AgentOptions options, Path directory) throws IOException {
        Path file = options.config != null ? options.config : directory.resolve("agent.conf");
        if (options.config == null && !Files.exists(file) && !options.personal) {
            file = Path.of("/etc/oarlock/agent.conf");
        }
        return SettingsText.parse(file.toString(), options.config != null || Files.exists(file) ? read(file) : "");
    }

    private static Path installed(String property) {
        String folder = System.getProperty(property);
        if (folder == null) {
            throw Refusal.malformed("The property " + property + " is not set. Start the agent with 'oar agent'.");
        }
        return Path.of(folder).toAbsolutePath();
    }

    private static @Nullable JoinToken token(@Nullable String typed) throws IOException {
        if (typed == null) {
            return null;
        }
        return JoinToken.parse(typed.equals("-") ? new String(System.in.readNBytes(LONGEST_TOKEN), UTF_8) : typed);
    }

    private static List<Hardware> virtual(AgentOptions options) throws IOException {
        boolean counted = options.nodes != null || options.cores != null || options.gpus != null;
        if (options.cluster != null && counted) {
            throw Refusal.malformed("Give either --cluster, or --nodes, --cores and --gpus.");
        }
        if (options.cluster != null) {
            return ClusterFile.parse(options.cluster.toString(), read(options.cluster));
        }
        if (!counted) {
            return List.of();
        }
        if (options.cores == null) {
            throw Refusal.malformed("Virtual nodes need --cores.");
        }
        return ClusterFile.uniform(
                Objects.requireNonNullElse(options.nodes, 1),
                options.cores,
                Objects.requireNonNullElse(options.gpus, 0));
    }

    private static String read(Path file) throws IOException {
        if (!Files.isReadable(file) || Files.isDirectory(file)) {
            throw Refusal.malformed("Cannot read " + file + ". Check its name and its permissions.");
        }
        return new String(Files.readAllBytes(file), UTF_8);
    }
}
