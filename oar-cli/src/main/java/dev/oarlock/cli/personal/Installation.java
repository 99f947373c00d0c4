package dev.oarlock.cli.personal;

import java.nio.file.Path;
import java.util.Objects;

/** Where the launcher, bin/oar, says that Oarlock's own files are. */
final class Installation {
    private Installation() {}

    static Path command(String name) {
        return bin().resolve(name);
    }

    static Path example(String name) {
        return bin().resolveSibling("etc").resolve(name);
    }

    static Path bin() {
        return Path.of(Objects.requireNonNull(System.getProperty("oarlock.bin"), "start this through bin/oar"));
    }
}
