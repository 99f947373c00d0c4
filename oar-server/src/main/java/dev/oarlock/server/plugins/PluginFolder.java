package dev.oarlock.server.plugins;

import dev.oarlock.core.policy.Placement;
import dev.oarlock.core.policy.Policies;
import dev.oarlock.core.policy.Policy;
import dev.oarlock.core.text.Excerpt;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.jar.JarFile;
import java.util.stream.Stream;

/**
 * The third-party jars in a folder. Each has a class loader of its own, so that they cannot break one another. A jar
 * that cannot be used is named in {@link #problems} and skipped.
 */
public final class PluginFolder implements Closeable {
    private static final Duration LOADING_LIMIT = Duration.ofSeconds(10);

    private final Map<String, URLClassLoader> jars = new LinkedHashMap<>();
    private final Set<String> problems = new LinkedHashSet<>();
    private final TimedRunner runner = new TimedRunner(LOADING_LIMIT);

    private PluginFolder() {}

    /** A folder that does not exist has no plugins. */
    public static PluginFolder open(Path folder) {
        PluginFolder plugins = new PluginFolder();
        if (Files.exists(folder)) {
            try (Stream<Path> files = Files.list(folder)) {
                files.filter(file -> file.toString().toLowerCase(Locale.ROOT).endsWith(".jar"))
                        .sorted()
                        .forEachOrdered(plugins::add);
            } catch (IOException | UncheckedIOException unreadable) {
                plugins.problems.add("The plugins folder " + folder + " cannot be listed: " + unreadable);
            }
        }
        return plugins;
    }

    private void add(Path file) {
        String name = String.valueOf(file.getFileName());
        try (JarFile jar = new JarFile(file.toFile())) {
            if (jar.stream().anyMatch(entry -> entry.getName().matches("META-INF/services/.+"))) {
                URL[] location = {file.toUri().toURL()};
                jars.put(name, new URLClassLoader(name, location, PluginFolder.class.getClassLoader()));
            } else {
                skip(name, "it lists no plugin under META-INF/services");
            }
        } catch (IOException unreadable) {
            skip(name, "it cannot be read as a jar (" + unreadable.getMessage() + ")");
        }
    }

    private void skip(String jar, String cause) {
        problems.add("The plugin " + jar + " is skipped: " + cause + ".");
    }

    /** New instances of what the jars provide for a service, in the order of the jars' names. */
    public synchronized <T> List<T> load(Class<T> service) {
        List<T> all = new ArrayList<>();
        jars.forEach(
                (jar, loader) -> guarded(jar, () -> provided(service, loader)).ifPresent(all::addAll));
        return all;
    }

    /** Those on the class path, and those of the jars. A jar cannot take a name that is in use. */
    public synchronized Policies policies() {
        Policies shipped = Policies.onClassPath();
        return shipped.plus(
                named(Policy.class, Policy::name, shipped.policyNames()),
                named(Placement.class, Placement::name, shipped.placementNames()));
    }

    private <T> List<T> named(Class<T> service, Function<T, String> nameOf, List<String> shipped) {
        Set<String> taken = new HashSet<>(shipped);
        List<T> all = new ArrayList<>();
        jars.forEach((jar, loader) -> {
            Supplier<List<Map.Entry<String, T>>> loading = () -> provided(service, loader).stream()
                    .map(plugin -> Map.entry(nameOf.apply(plugin), plugin))
                    .toList();
            for (Map.Entry<String, T> plugin : guarded(jar, loading).orElse(List.of())) {
                String name = plugin.getKey();
                if (!Policy.NAME.matcher(name).matches()) {
                    skip(jar, Excerpt.of(name) + " is not a name of lower-case letters, digits and hyphens");
                } else if (!taken.add(name)) {
                    skip(jar, "the name " + name + " is in use");
                } else {
                    all.add(plugin.getValue());
                }
            }
        });
        return all;
    }

    private static <T> List<T> provided(Class<T> service, ClassLoader loader) {
        return ServiceLoader.load(service, loader).stream()
                .filter(provider -> loader.equals(provider.type().getClassLoader()))
                .map(ServiceLoader.Provider::get)
                .toList();
    }

    private <T> Optional<T> guarded(String jar, Supplier<T> loading) {
        try {
            return Optional.of(runner.call(jar, loading));
        } catch (RuntimeException | Error broken) { // Foreign code can fail in any way, a missing class included.
            skip(jar, broken + (broken.getCause() == null ? "" : ", because of " + broken.getCause()));
            return Optional.empty();
        }
    }

    /** A sentence for each jar that has been skipped so far, so ask after loading. */
    public synchronized List<String> problems() {
        return List.copyOf(problems);
    }

    @Override
    public synchronized void close() throws IOException {
        runner.close();
        for (URLClassLoader loader : jars.values()) {
            loader.close();
        }
    }
}
