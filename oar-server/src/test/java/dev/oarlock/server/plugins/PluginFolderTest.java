package dev.oarlock.server.plugins;

import static dev.oarlock.server.rig.Rig.job;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oarlock.core.cluster.ClusterFile;
import dev.oarlock.core.job.JobState;
import dev.oarlock.core.policy.Policy;
import dev.oarlock.server.admin.Queues;
import dev.oarlock.server.admission.AdmissionPlugin;
import dev.oarlock.server.identity.Caller;
import dev.oarlock.server.rig.Rig;
import dev.oarlock.server.state.SiteEvent;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Real jars, made from the manual's examples and from plugins that misbehave. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class PluginFolderTest {
    private static final String POLICY = """
            import dev.oarlock.core.policy.*;
            public class %s implements Policy {
                public String name() { return getClass().getName().toLowerCase(); }
                public void schedule(Pass pass) { %s }
            }
            """;
    private static final String PICKY = """
            import dev.oarlock.server.admission.*;
            public class Picky implements AdmissionPlugin {
                public Application admit(Application job, java.util.function.Consumer<String> notices) {
                    return job.name().equals("odd") ? null : job;
                }
            }
            """;
    private static final Caller ADA = new Caller("ada", false, ZoneOffset.UTC);

    private Path folder;
    private Rig rig;

    @BeforeAll
    void open(@TempDir Path temporary) throws IOException {
        folder = temporary;
        Files.writeString(Files.createDirectory(folder.resolve("plugins")).resolve("torn.jar"), "no jar");
        jar(
                Policy.class,
                Map.of(
                        "GpusFirst", example("Policy"),
                        "Throws", String.format(Locale.ROOT, POLICY, "Throws", "throw new OutOfMemoryError(\"mine\");"),
                        "Hangs",
                                String.format(
                                        Locale.ROOT,
                                        POLICY,
                                        "Hangs",
                                        "while (!Thread.interrupted()) java.util.concurrent.locks.LockSupport.park();")));
        jar(AdmissionPlugin.class, Map.of("Teams", example("AdmissionPlugin"), "Picky", PICKY));
        rig = new Rig(folder, "policy_time_limit_seconds=2", ClusterFile.uniform(1, 8, 2));
    }

    @AfterAll
    void close() throws IOException {
        rig.close();
    }

    private static String example(String service) throws IOException {
        return Pattern.compile("(?s)```java\n(.*?)```")
                .matcher(Files.readString(Path.of("../docs/policies.md")))
                .results()
                .map(block -> block.group(1))
                .filter(source -> source.contains("implements " + service))
                .findFirst()
                .orElseThrow();
    }

    private void jar(Class<?> service, Map<String, String> sources) throws IOException {
        Path classes = folder.resolve(service.getSimpleName());
        Files.write(
                Files.createDirectories(classes.resolve("META-INF/services")).resolve(service.getName()),
                sources.keySet());
        List<String> arguments = new ArrayList<>(
                List.of("-proc:none", "-cp", System.getProperty("java.class.path"), "-d", classes.toString()));
        for (Map.Entry<String, String> source : sources.entrySet()) {
            arguments.add(Files.writeString(folder.resolve(source.getKey() + ".java"), source.getValue())
                    .toString());
        }
        run("javac", arguments.toArray(String[]::new));
        run(
                "jar",
                "-cf",
                folder.resolve("plugins/" + service.getSimpleName() + ".jar").toString(),
                "-C",
                classes.toString(),
                ".");
    }

    private static void run(String tool, String... arguments) {
        assertThat(ToolProvider.findFirst(tool).orElseThrow().run(System.out, System.err, arguments))
                .isZero();
    }

    private void use(String policy) {
        rig.get(rig.administration()
                .queues()
                .change(
                        "default",
                        new Queues.QueueEdit(
                                Optional.empty(), Optional.of(policy), Optional.empty(), Optional.empty())));
    }

    private List<String> events(String type) {
        return rig.history().siteEvents(0).stream()
                .filter(event -> event.type().equals(type))
                .map(SiteEvent::description)
                .toList();
    }

    @Test
    void theManualsPolicyServesGpusFirst() {
        use("gpus-first");
        rig.submit(ADA, job("host=1", "sleep 10"));
        long cores = rig.submit(ADA, job("core=8", "sleep 10"));
        long gpus = rig.submit(ADA, job("gpu=2", "sleep 10"));
        rig.advance(40);
        assertThat(rig.stored(gpus).startTime())
                .isPositive()
                .isLessThan(rig.stored(cores).startTime());
        assertThat(events("POLICY_FALLBACK")).noneMatch(text -> text.contains("gpus-first"));
    }

    @ParameterizedTest
    @CsvSource({"throws, mine", "hangs, time limit"})
    void aPolicyThatFailsCostsAFallbackAndAnEvent(String policy, String cause) {
        use(policy);
        long id = rig.submit(ADA, job("core=1", "sleep 1"));
        rig.advance(5);
        assertThat(rig.state(id)).isEqualTo(JobState.TERMINATED);
        assertThat(events("POLICY_FALLBACK"))
                .anySatisfy(text -> assertThat(text).contains(policy, cause));
    }

    @Test
    void admissionPluginsChangeAndRefuseJobs() {
        use("easy");
        assertThatThrownBy(() -> rig.submit(Rig.ANN, job("core=1", "true"))).hasMessageContaining("ann is in no team");
        assertThatThrownBy(() -> rig.submit(ADA, job("core=1", "true").name("odd")))
                .hasMessageContaining("plugin Picky failed");
        assertThat(rig.stored(rig.submit(ADA, job("core=1", "true").held(true)))
                        .spec()
                        .project())
                .isEqualTo("vision");
    }

    @Test
    void aBrokenJarIsSkippedWithAnEvent() {
        assertThat(events("PLUGIN_SKIPPED")).singleElement().asString().contains("torn.jar");
    }
}
