package dev.oarlock.sim.command;

import dev.oarlock.core.policy.Placement;
import dev.oarlock.core.policy.Policies;
import dev.oarlock.core.policy.Policy;
import dev.oarlock.core.text.Refusal;
import dev.oarlock.policies.learned.Model;
import dev.oarlock.policies.learned.ModelFile;
import dev.oarlock.sim.experiment.ReplayVariant;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that load policies beyond the shipped ones, from plugin jars and model files. */
public final class PolicyOptions {
    @Option(
            names = "--plugins",
            paramLabel = "DIR",
            description = "Also the policies in this folder's jars, as on the server.")
    private @Nullable Path plugins;

    @Option(
            names = "--model",
            paramLabel = "[NAME=]FILE",
            description = "A model from oarsim train, as the policy NAME. Without a name it stands in for dqn or ppo.")
    private List<String> models = new ArrayList<>();

    private final Map<String, String> modelFiles = new LinkedHashMap<>();

    public Policies load() throws IOException {
        Policies shipped = Policies.onClassPath();
        List<Policy> learned = new ArrayList<>();
        for (String typed : models) {
            String[] parts = typed.split("=", 2);
            boolean named = parts.length == 2 && Policy.NAME.matcher(parts[0]).matches();
            String file = named ? parts[1] : typed;
            Model model = read(Path.of(file));
            String name = named ? parts[0] : model.algorithm().replace("double-", "");
            if (modelFiles.put(name, file) != null) {
                throw Refusal.malformed("two models are called " + name + "; name each, as in --model new=" + file);
            }
            learned.add(model.policy(name));
        }
        return (plugins == null ? shipped : withPlugins(shipped, plugins)).plus(learned, List.of());
    }

    /** The policies that the models became, once they are loaded. */
    List<String> modelNames() {
        return List.copyOf(modelFiles.keySet());
    }

    /** The files of the models, once they are loaded, and the other inputs. */
    List<String> filesAnd(List<String> others) {
        return Stream.concat(modelFiles.values().stream(), others.stream()).toList();
    }

    /** A model that no replay uses was meant for another policy, and the results would be taken for its own. */
    void checkModelsAreUsed(Collection<ReplayVariant> variants) {
        modelFiles.forEach((name, file) -> {
            if (variants.stream()
                    .flatMap(variant -> variant.setup().queues().stream())
                    .noneMatch(queue -> queue.policy().equals(name))) {
                throw Refusal.malformed(
                        file + " is a model for the policy " + name + ", which is not replayed; add --policy " + name);
            }
        });
    }

    private static Model read(Path file) throws IOException {
        if (!Files.isReadable(file) || Files.isDirectory(file)) {
            throw Refusal.notFound("cannot read " + file + "; --model names a file from oarsim train");
        }
        try (InputStream in = Files.newInputStream(file)) {
            return ModelFile.read(file.toString(), in.readNBytes(ModelFile.MOST_BYTES));
        }
    }

    private static Policies withPlugins(Policies shipped, Path folder) throws IOException {
        if (!Files.isDirectory(folder)) {
            throw Refusal.notFound("there is no folder " + folder + "; --plugins names a folder of jars");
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
