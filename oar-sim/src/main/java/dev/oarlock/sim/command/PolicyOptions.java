package dev.oarlock.sim.command;

import dev.oarlock.core.policy.Placement;
import dev.oarlock.core.policy.Policies;
import dev.oarlock.core.policy.Policy;
import dev.oarlock.core.text.Refusal;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Says which policies can be named, beyond those that ship with Oarlock. */
public final class PolicyOptions {
    @Option(
            names = "--plugins",
            paramLabel = "DIR",
            description = "Also the policies in this folder's jars, as on the server.")
    private @Nullable Path plugins;

    public Policies load() throws IOException {
        Policies shipped = Policies.onClassPath();
        return plugins == null ? shipped : withPlugins(shipped, plugins);
    }

    private static Policies withPlugins(Policies shipped, Path folder) throws IOException {
        if (!Files.isDirectory(folder)) {
            throw new Refusal(
                    Refusal.Kind.NOT_FOUND, "there is no folder " + folder + "; --plugins names a folder of jars");
        }
        Policies all = shipped;
        try (Stream<Path> files = Files.list(folder)) {
            for (Path jar : files.filter(file -> file.toString().endsWith(".jar"))
                    .sorted()
                    .toList()) {
                ClassLoader loader = new URLClassLoader(new URL[] {jar.toUri().toURL()}, Policy.class.getClassLoader());
                try {
                    all = all.plus(provided(Policy.class, loader), provided(Placement.class, loader));
                } catch (ServiceConfigurationError | LinkageError broken) {
                    throw Refusal.malformed("cannot load " + jar + ": " + broken.getMessage()
                            + "; build it against this version, or remove it");
                }
            }
        }
        return all;
    }

    private static <T> List<T> provided(Class<T> service, ClassLoader loader) {
        return ServiceLoader.load(service, loader).stream()
                .filter(provider -> loader.equals(provider.type().getClassLoader()))
                .map(ServiceLoader.Provider::get)
                .toList();
    }
}
