package dev.oarlock.cli.harness;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.List;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.stream.Collectors;

/** The real launcher over the classes that Maven has just compiled, laid out as a package, where any user can run it. */
public final class Installed {
    public static final Path CHECKOUT = Path.of("..").toAbsolutePath().normalize();

    /** Removed when the tests end. Its name has a blank, so that every test shows that such a path works. */
    public static final Path SCRATCH = scratch();

    public static final Path ROOT = install(SCRATCH.resolve("oarlock"));

    private Installed() {}

    /** A new folder in which every user may write. */
    public static Path folder(String prefix) {
        try {
            return open(Files.createTempDirectory(SCRATCH, prefix), "rwxrwxrwx");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Path scratch() {
        try {
            Path scratch = open(Files.createTempDirectory("oar test"), "rwxr-xr-x");
            Runtime.getRuntime().addShutdownHook(new Thread(() -> {
                LiveCluster.closeAll();
                check("rm", "-rf", scratch);
            }));
            return scratch;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Path install(Path root) {
        try {
            Path libexec = Files.createDirectories(root.resolve("libexec"));
            check("cp", "-R", CHECKOUT.resolve("bin"), CHECKOUT.resolve("etc"), root);
            check(
                    "cp",
                    CHECKOUT.resolve("oar-wire/target/oar-relay"),
                    CHECKOUT.resolve("oar-node-agent/target/oar-supervisor"),
                    libexec);
            for (String program : List.of("oar-cli", "oar-node-agent")) {
                writeClassPath(Files.createDirectories(root.resolve("lib").resolve(program))
                        .resolve("classes.jar"));
            }
            check("chmod", "-R", "a+rX", root);
            return root;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void writeClassPath(Path jar) throws IOException {
        Manifest manifest = new Manifest();
        manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
        manifest.getMainAttributes()
                .put(
                        Attributes.Name.CLASS_PATH,
                        Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator))
                                .map(entry -> Path.of(entry).toUri().toString())
                                .collect(Collectors.joining(" ")));
        new JarOutputStream(Files.newOutputStream(jar), manifest).close();
    }

    private static Path open(Path folder, String mode) throws IOException {
        return Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString(mode));
    }

    private static void check(Object... words) {
        List<String> command = Arrays.stream(words).map(String::valueOf).toList();
        try {
            if (new ProcessBuilder(command).start().waitFor() != 0) {
                throw new IllegalStateException(command + " failed");
            }
        } catch (IOException | InterruptedException e) {
            throw new IllegalStateException(command + " failed", e);
        }
    }
}
