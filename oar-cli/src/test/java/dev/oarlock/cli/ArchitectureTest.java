package dev.oarlock.cli;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaMethod;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.oarlock.server.view.JobViews;
import java.io.File;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The arrows between modules point one way, and what decides touches nothing outside itself. */
class ArchitectureTest {
    private static final String[] PURE = {"dev.oarlock.core..", "dev.oarlock.policies.."};

    private static final DescribedPredicate<JavaClass> SERVER_INSIDES =
            resideInAnyPackage(in("server", "state store controller decision"));

    private static JavaClasses product;

    private static String[] in(String module, String packages) {
        return Arrays.stream(packages.split(" "))
                .map(name -> "dev.oarlock." + module + "." + name + "..")
                .toArray(String[]::new);
    }

    @BeforeAll
    static void read() {
        product = new ClassFileImporter()
                .withImportOption(new ImportOption.DoNotIncludeTests())
                // The server's test rig comes as a jar, which that option does not recognise.
                .withImportOption(location -> !location.contains("/server/rig/"))
                .importPackages("dev.oarlock");
    }

    @AfterAll
    static void forget() {
        product = null;
    }

    @ParameterizedTest(name = "{0} does not use {1}")
    @CsvSource(delimiter = '|', textBlock = """
            core     | policies wire agent server cli sim
            policies | wire agent server cli sim
            wire     | policies agent server cli sim
            agent    | policies server cli sim
            server   | agent cli sim
            cli      | agent sim
            """)
    void modulesDependOneWay(String module, String others) {
        String[] packages = Arrays.stream(others.split(" "))
                .map(other -> "dev.oarlock." + other + "..")
                .toArray(String[]::new);
        noClasses()
                .that()
                .resideInAPackage("dev.oarlock." + module + "..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(packages)
                .check(product);
    }

    @ParameterizedTest(name = "{0} does not use {1}")
    @CsvSource(delimiter = '|', textBlock = """
            service    | web agents
            admin      | web agents service
            view       | web agents service admin store controller decision
            controller | web agents service admin view
            decision   | web agents service admin view controller
            store      | web agents service admin view controller decision
            state      | web agents service admin view controller decision store
            """)
    void theServersLayersDependOneWay(String layer, String others) {
        noClasses()
                .that()
                .resideInAnyPackage(in("server", layer))
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(in("server", others))
                .check(product);
    }

    /** Start-up, restoring, moving the database and the doctor work where no service is running. */
    @Test
    void commandsAndRoutesSeeOnlyTheServiceAndItsViews() {
        noClasses()
                .that()
                .resideInAnyPackage("dev.oarlock.cli..", "dev.oarlock.server.web..")
                .and()
                .haveNameNotMatching(".*[.](Main|ServerDaemon|RestoreBackup|MoveDatabase|ServerDoctor)")
                .should()
                .dependOnClassesThat(SERVER_INSIDES)
                .orShould()
                .callMethodWhere(DescribedPredicate.describe(
                        "it returns a type of the server's insides",
                        call -> call.getTarget()
                                .resolveMember()
                                .filter(ArchitectureTest::returnsInsides)
                                .isPresent()))
                .check(product);
    }

    /** The sources are what the service gives to views. */
    @Test
    void noViewHandsOutTheState() {
        assertThat(product.that(resideInAnyPackage(in("server", "view"))).stream()
                        .filter(view -> !view.getModifiers().contains(JavaModifier.PRIVATE))
                        .filter(view -> !view.isEquivalentTo(JobViews.Sources.class))
                        .flatMap(view -> view.getMethods().stream())
                        .filter(method -> method.getModifiers().contains(JavaModifier.PUBLIC))
                        .filter(ArchitectureTest::returnsInsides))
                .isEmpty();
    }

    private static boolean returnsInsides(JavaMethod method) {
        return method.getReturnType().getAllInvolvedRawTypes().stream().anyMatch(SERVER_INSIDES);
    }

    @Test
    void onlyTheStoreKnowsTheDatabase() {
        // Records elsewhere may carry the annotations that name their columns.
        noClasses()
                .that()
                .resideOutsideOfPackage("dev.oarlock.server.store..")
                .should()
                .dependOnClassesThat(
                        JavaClass.Predicates.resideInAnyPackage("java.sql..", "javax.sql..", "org.jdbi..", "org.h2..")
                                .and(DescribedPredicate.not(JavaClass.Predicates.ANNOTATIONS)))
                .check(product);
    }

    @Test
    void theCoreOpensNoFileSocketOrProcess() {
        noClasses()
                .that()
                .resideInAPackage("dev.oarlock.core..")
                .should()
                .dependOnClassesThat()
                .haveNameMatching(
                        "java\\.(nio\\.file\\.Files|nio\\.channels\\..*|net\\..*Socket|io\\.File.*|lang\\.Process.*)")
                .check(product);
    }

    @Test
    void planningHasNoClockAndNoThreads() {
        noClasses()
                .that()
                .resideInAnyPackage(PURE)
                .should()
                .callMethod(System.class, "currentTimeMillis")
                .orShould()
                .callMethod(Instant.class, "now")
                .orShould()
                .callMethod(Math.class, "random")
                .orShould()
                .callConstructor(Random.class)
                .orShould()
                .dependOnClassesThat()
                .belongToAnyOf(Clock.class, Executors.class, ThreadLocalRandom.class)
                .check(product);
    }

    @Test
    void onlyJsonConfiguresJackson() {
        noClasses()
                .that()
                .resideOutsideOfPackage("dev.oarlock.core.json")
                .should()
                .dependOnClassesThat()
                .areAssignableTo(ObjectMapper.class)
                .orShould()
                .callMethod(JsonFactory.class, "builder")
                .orShould()
                .callConstructor(JsonFactory.class)
                .check(product);
    }

    @Test
    void packagesHaveNoCycles() {
        slices().matching("dev.oarlock.(**)").should().beFreeOfCycles().check(product);
    }

    /** It goes by the source files, since no class path has every module. Each program's entry point is called Main. */
    @Test
    void noTwoTopLevelClassesShareAName() throws IOException {
        List<String> names = new ArrayList<>();
        try (DirectoryStream<Path> modules = Files.newDirectoryStream(Path.of(".."))) {
            for (Path module : modules) {
                File sources = module.resolve("src/main/java").toFile();
                if (sources.isDirectory()) {
                    FileUtils.listFiles(sources, new String[] {"java"}, true)
                            .forEach(file -> names.add(file.getName()));
                }
            }
        }
        names.removeAll(List.of("Main.java", "package-info.java"));
        assertThat(names).contains("Planner.java", "Agent.java", "Trainer.java").doesNotHaveDuplicates();
    }

    @Test
    void packagesAreNamedForAConcern() {
        noClasses()
                .should()
                .resideInAnyPackage("..util..", "..impl..", "..manager..")
                .check(product);
    }
}
