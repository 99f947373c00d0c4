package dev.oarlock.agent.cgroup;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalLong;

/**
 * Reads and writes a cgroup's control files. One that cannot be read counts as empty, since the cgroup may go at any
 * time.
 */
final class CgroupFiles {
    private CgroupFiles() {}

    static void write(Path file, String value) throws IOException {
        try (OutputStream out = new FileOutputStream(file.toFile())) {
            out.write(value.getBytes(UTF_8));
        } catch (IOException e) {
            throw new IOException("cannot write " + value + " to " + file + ": " + e.getMessage(), e);
        }
    }

    static String read(Path file) {
        try (InputStream in = new FileInputStream(file.toFile())) {
            return new String(in.readAllBytes(), UTF_8).strip();
        } catch (IOException e) {
            return "";
        }
    }

    static long number(Path file) {
        String text = read(file);
        return text.isEmpty() ? 0 : Long.parseLong(text);
    }

    /** Adds up the named lines of a file whose lines are a key and a number. Empty if it has none of them. */
    static OptionalLong sum(Path file, String... keys) {
        OptionalLong sum = OptionalLong.empty();
        for (String line : read(file).split("\n", -1)) {
            String[] words = line.split(" ", 2);
            if (Arrays.asList(keys).contains(words[0])) {
                sum = OptionalLong.of(sum.orElse(0) + Long.parseLong(words[1]));
            }
        }
        return sum;
    }

    /** A process of another pid namespace is listed as 0, and left out. */
    static List<Long> pids(Path folder) {
        return read(folder.resolve("cgroup.procs"))
                .lines()
                .map(Long::valueOf)
                .filter(pid -> pid > 0)
                .toList();
    }
}
