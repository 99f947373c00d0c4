package dev.oarlock.sim;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

/** The simulator is on no other module's class path, so it is checked here. */
class ArchitectureTest {
    private final JavaClasses simulator = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.oarlock.sim");

    @Test
    void packagesHaveNoCycles() {
        slices().matching("dev.oarlock.(**)").should().beFreeOfCycles().check(simulator);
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
                .check(simulator);
    }
}
