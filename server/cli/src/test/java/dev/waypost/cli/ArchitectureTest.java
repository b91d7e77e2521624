package dev.waypost.cli;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .withImportOption(location -> !location.contains("/dev/waypost/shaded/"))
            .withImportOption(location -> !location.contains("/dev/waypost/bus/"))
            .importPackages("dev.waypost");

    private static final String THREADS_FILES_AND_CLOCKS = String.join(
            "|",
            "java\\.lang\\.Thread.*",
            "java\\.util\\.Timer",
            "java\\.util\\.concurrent\\.(Executors|.*ExecutorService|.*PoolExecutor|ForkJoinPool)",
            "java\\.io\\.(RandomAccess)?File.*",
            "java\\.time\\.(Clock|InstantSource)");

    @Test
    void modulesUseOnlyThoseBelowThem() {
        layeredArchitecture()
                .consideringOnlyDependenciesInLayers()
                .ensureAllClassesAreContainedInArchitecture()
                .layer("store")
                .definedBy("dev.waypost.store..")
                .layer("engine")
                .definedBy("dev.waypost.engine..")
                .layer("history")
                .definedBy("dev.waypost.history..")
                .layer("amqp")
                .definedBy("dev.waypost.amqp..")
                .layer("broker")
                .definedBy("dev.waypost", "dev.waypost.broker..")
                .layer("http")
                .definedBy("dev.waypost.http..")
                .layer("cluster")
                .definedBy("dev.waypost.cluster..")
                .layer("cli")
                .definedBy("dev.waypost.cli..")
                .whereLayer("store")
                .mayNotAccessAnyLayer()
                .whereLayer("engine")
                .mayOnlyAccessLayers("store")
                .whereLayer("history")
                .mayOnlyAccessLayers("engine", "store")
                .whereLayer("amqp")
                .mayOnlyAccessLayers("engine")
                .whereLayer("broker")
                .mayOnlyAccessLayers("amqp", "history", "engine", "store")
                .whereLayer("http")
                .mayOnlyAccessLayers("broker", "history", "engine", "store")
                .whereLayer("cluster")
                .mayOnlyAccessLayers("broker", "amqp", "engine", "store")
                .check(PRODUCT);
    }

    @Test
    void thePublicApiShowsNoInternalType() {
        assertThat(PRODUCT.getPackage("dev.waypost").getClasses().stream()
                        .filter(type -> type.getModifiers().contains(JavaModifier.PUBLIC))
                        .flatMap(type -> type.getMembers().stream())
                        .filter(member -> member.getModifiers().contains(JavaModifier.PUBLIC))
                        .flatMap(member -> member.getAllInvolvedRawTypes().stream())
                        .map(JavaClass::getPackageName))
                .contains("dev.waypost")
                .noneMatch(name -> name.startsWith("dev.waypost."));
    }

    @Test
    void packagesFormNoCycle() {
        slices().matching("dev.(**)").should().beFreeOfCycles().check(PRODUCT);
    }

    @Test
    void theEngineUsesNoSocketFileThreadOrClock() {
        noClasses()
                .that()
                .resideInAPackage("dev.waypost.engine..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("java.net..", "java.nio.file..", "java.nio.channels..")
                .orShould()
                .dependOnClassesThat()
                .haveNameMatching(THREADS_FILES_AND_CLOCKS)
                .orShould()
                .accessTargetWhere(DescribedPredicate.describe("the time is read", ArchitectureTest::readsTheTime))
                .check(PRODUCT);
    }

    @Test
    void noNameIsVague() {
        classes()
                .should()
                .haveNameNotMatching(".*(Utils?|Commons?|Manager|Impl)([^a-z].*)?")
                .andShould()
                .resideOutsideOfPackages("..util..", "..utils..", "..common..", "..manager..", "..impl..")
                .check(PRODUCT);
    }

    @Test
    void everyPackageHasANullMarkedPackageInfo() {
        assertThat(PRODUCT.stream().map(JavaClass::getPackage).distinct())
                .isNotEmpty()
                .filteredOn(each -> !each.isAnnotatedWith(NullMarked.class))
                .isEmpty();
    }

    private static boolean readsTheTime(JavaAccess<?> access) {
        String target = access.getTargetOwner().getName() + "." + access.getName();
        return target.matches("java\\.lang\\.System\\.(currentTimeMillis|nanoTime)|java\\.time\\.\\w+\\.now");
    }
}
