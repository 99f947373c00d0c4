package dev.oarlock.agent.hardware;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** Reads the files under {@code /proc} and {@code /sys}, any of which a container may hide. */
public record KernelFiles(Path root) {

    public static KernelFiles running() {
        return new KernelFiles(Path.of("/"));
    }

    /** Empty if the file is missing or unreadable. */
    public Optional<String> read(String path) {
        try {
            return Optional.of(new String(Files.readAllBytes(root.resolve(path)), UTF_8).strip());
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    /** What follows the colon in a file of {@code name: value} lines. */
    public Optional<String> field(String path, String name) {
        return read(path).stream()
                .flatMap(String::lines)
                .filter(line -> line.startsWith(name + ":"))
                .map(line -> line.substring(name.length() + 1).strip())
                .findFirst();
    }

    /** A line of {@code /proc/meminfo}, in megabytes. */
    public Optional<Long> memoryMb(String name) {
        return field("proc/meminfo", name)
                .map(text -> Long.parseLong(text.replace("kB", "").strip()) / 1024);
    }

    /** The names in a folder, sorted; none if it is missing. */
    public List<String> list(String path) {
        String[] names = root.resolve(path).toFile().list();
        return names == null ? List.of() : Arrays.stream(names).sorted().toList();
    }
}
