package dev.oarlock.sim;

import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

/** The simulator is on no other module's class path, so it is checked here. */
class ArchitectureTest {
    @Test
    void packagesHaveNoCycles() {
        slices().matching("dev.oarlock.(**)")
                .should()
                .beFreeOfCycles()
                .check(new ClassFileImporter()
                        .withImportOption(new ImportOption.DoNotIncludeTests())
                        .importPackages("dev.oarlock.sim"));
    }
}
