package dev.waypost.bus;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BusArchitectureTest {
    private static final JavaClasses BUS = new ClassFileImporter()
            .importUrl(Bus.class.getProtectionDomain().getCodeSource().getLocation());

    @Test
    void packagesFormNoCycle() {
        slices().matching("dev.waypost.(**)").should().beFreeOfCycles().check(BUS);
    }

    @ParameterizedTest
    @CsvSource({
        "com.rabbitmq.., .*\\.(amqp\\..*|BusBuilder|AssembledBus|Watchdog)",
        "io.micrometer.., .*\\.BusMetrics.*",
        "io.opentelemetry.., .*\\.BusTracing.*",
        "tools.jackson.., .*\\.Jackson3.*",
        "com.fasterxml.jackson.databind.., .*\\.Jackson2.*"
    })
    void aLibraryIsUsedOnlyInItsPlace(String library, String place) {
        noClasses()
                .that()
                .haveNameNotMatching(place)
                .should()
                .dependOnClassesThat()
                .resideInAPackage(library)
                .check(BUS);
    }
}
