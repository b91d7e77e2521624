package dev.waypost.bus;

import static com.tngtech.archunit.core.domain.JavaModifier.PROTECTED;
import static com.tngtech.archunit.core.domain.JavaModifier.PUBLIC;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.properties.HasModifiers;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds the structure that docs/internals/bus-architecture.md describes. */
class BusArchitectureTest {
    private static final JavaClasses BUS = new ClassFileImporter()
            .importUrl(Bus.class.getProtectionDomain().getCodeSource().getLocation());

    /** Among single packages, and among subjects together with the packages below them. */
    @ParameterizedTest
    @ValueSource(strings = {"dev.waypost.bus.(**)", "dev.waypost.bus.internal.(*).."})
    void packagesBelowTheRootFormNoCycle(String packages) {
        slices().matching(packages).should().beFreeOfCycles().check(BUS);
    }

    @Test
    void theRootPackageHasOnlyTheApiAndItsWiring() {
        assertThat(BUS.getPackage("dev.waypost.bus").getClasses())
                .filteredOn(type -> type.isTopLevelClass() && !type.isArray() && !isVisible(type))
                .map(JavaClass::getSimpleName)
                .containsExactlyInAnyOrder("DefaultBus", "package-info");
    }

    @Test
    void theApiShowsNoInternalType() {
        var leaks = new ArrayList<String>();
        for (var type : BUS) {
            if (isInternal(type) || !isVisible(type)) {
                continue;
            }
            var supertypes = Stream.concat(type.getSuperclass().stream(), type.getInterfaces().stream());
            if (supertypes
                    .flatMap(it -> it.getAllInvolvedRawTypes().stream())
                    .anyMatch(BusArchitectureTest::isInternal)) {
                leaks.add(type.getName());
            }
            for (var member : type.getMembers()) {
                if (isVisible(member)
                        && member.getAllInvolvedRawTypes().stream().anyMatch(BusArchitectureTest::isInternal)) {
                    leaks.add(member.getFullName());
                }
            }
        }
        assertThat(leaks).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "com.rabbitmq.., .*\\.(amqp\\..*|BusBuilder|DefaultBus|Watchdog)",
        "..internal.transport.amqp.., .*\\.(amqp\\..*|DefaultBus)",
        "joptsimple.., .*\\.Main",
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

    @Test
    void sqlIsRunOnlyByTheStoreAndTheDialects() {
        assertThat(BUS)
                .filteredOn(
                        type -> type.getMethodCallsFromSelf().stream()
                                .anyMatch(
                                        call -> call.getTarget()
                                                .getFullName()
                                                .matches(
                                                        ".*\\.(Database\\.(query|update)|Connection\\.(create|prepare)Statement)\\(.*")))
                .isNotEmpty()
                .map(JavaClass::getName)
                .allMatch(name -> name.contains(".internal.store.") || name.contains(".jdbc."));
    }

    @Test
    void theTransportKnowsNoDatabase() {
        noClasses()
                .that()
                .resideInAPackage("..internal.transport..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("java.sql..", "..internal.store..", "..jdbc..")
                .check(BUS);
    }

    @Test
    void aClassNameOccursOnceInAllOfTheBussModules() throws IOException {
        var names = new ArrayList<String>();
        for (String module : new String[] {"core", "spring-boot-starter", "test-kit"}) {
            try (var files = Files.walk(Path.of("..", module, "src"))) {
                files.map(file -> file.getFileName().toString())
                        .filter(name -> name.matches("[A-Z].*\\.java"))
                        .forEach(names::add);
            }
        }
        assertThat(names).doesNotHaveDuplicates();
    }

    private static boolean isInternal(JavaClass type) {
        return type.getPackageName().contains(".internal");
    }

    private static boolean isVisible(HasModifiers element) {
        return element.getModifiers().contains(PUBLIC) || element.getModifiers().contains(PROTECTED);
    }
}
