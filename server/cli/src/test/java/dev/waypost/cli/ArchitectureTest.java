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
import dev.waypost.engine.StandbyEngine;
import dev.waypost.engine.api.fact.Fact;
import dev.waypost.engine.api.fact.FactKind;
import dev.waypost.engine.api.fact.HistoryNote;
import dev.waypost.engine.multiplex.ShardRouter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .withImportOption(location -> !location.contains("/dev/waypost/shaded/"))
            .withImportOption(location -> !location.contains("/dev/waypost/bus/"))
            .importPackages("dev.waypost");

    private static final String ENGINE = "dev.waypost.engine";
    private static final List<Class<?>> ENTRY_POINTS = List.of(StandbyEngine.class, ShardRouter.class);

    /** The packages of the engine, from the top down. Those in one row do not know each other. */
    private static final List<List<String>> ENGINE_LAYERS = List.of(
            List.of(""),
            List.of("multiplex"),
            List.of("shard"),
            List.of("admin", "lease"),
            List.of("publish"),
            List.of("delivery", "declare"),
            List.of("feature"),
            List.of("session", "routing"),
            List.of("storage"),
            List.of("queue", "metadata"),
            List.of("runtime"),
            List.of("api"));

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
                .layer("salvage")
                .definedBy("dev.waypost.salvage..")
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
                .whereLayer("salvage")
                .mayOnlyAccessLayers("engine", "store")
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
    void eachKindOfFactHasOneRecordOfItsName() {
        assertThat(PRODUCT.stream()
                        .filter(type -> type.isRecord() && type.isAssignableTo(Fact.class))
                        .filter(type -> !type.isAssignableTo(HistoryNote.class))
                        .map(type -> FactKind.of(type.reflect().asSubclass(Fact.class))))
                .containsExactlyInAnyOrderElementsOf(EnumSet.complementOf(EnumSet.of(FactKind.NOTED)));
    }

    @Test
    void packagesFormNoCycle() {
        slices().matching("dev.(**)").should().beFreeOfCycles().check(PRODUCT);
    }

    @Test
    void theEnginesPackagesUseOnlyThoseBelowThem() {
        List<JavaClass> engine =
                PRODUCT.stream().filter(ArchitectureTest::isInEngine).toList();

        assertThat(engine.stream().map(ArchitectureTest::partOf).distinct())
                .containsExactlyInAnyOrderElementsOf(
                        ENGINE_LAYERS.stream().flatMap(List::stream).toList());
        assertThat(engine.stream().flatMap(type -> type.getDirectDependenciesFromSelf().stream()))
                .filteredOn(use -> isInEngine(use.getTargetClass()))
                .filteredOn(use -> !partOf(use.getOriginClass()).equals(partOf(use.getTargetClass())))
                .filteredOn(use -> depthOf(use.getTargetClass()) <= depthOf(use.getOriginClass()))
                .isEmpty();
    }

    /** Reads the sources, since the compiler copies a constant's value and leaves no dependency behind. */
    @Test
    void otherModulesThanSalvageImportOnlyTheEnginesApiAndItsEntryPoints() throws IOException {
        List<String> imports = new ArrayList<>();
        for (Path source : serverSources()) {
            if (source.toString().matches("\\.\\./(?!engine/|salvage/)[^/]+/src/main/.*")) {
                Files.readAllLines(source).stream()
                        .filter(line -> line.contains(ENGINE + "."))
                        .forEach(imports::add);
            }
        }

        assertThat(imports)
                .isNotEmpty()
                .allMatch(line -> line.contains(ENGINE + ".api.")
                        || ENTRY_POINTS.stream().anyMatch(type -> line.endsWith(type.getName() + ";")));
    }

    @Test
    void theEnginesEntryPointsShowOnlyItsApi() {
        assertThat(ENTRY_POINTS.stream()
                        .flatMap(type -> PRODUCT.get(type).getMembers().stream())
                        .filter(member -> member.getModifiers().contains(JavaModifier.PUBLIC))
                        .flatMap(member -> member.getAllInvolvedRawTypes().stream())
                        .filter(type -> isInEngine(type) && !ENTRY_POINTS.contains(type.reflect()))
                        .map(ArchitectureTest::partOf))
                .containsOnly("api");
    }

    @Test
    void noTwoTypesOfTheServerShareAName() throws IOException {
        assertThat(serverSources().stream().map(source -> source.getFileName().toString()))
                .filteredOn(name -> !name.equals("package-info.java"))
                .contains("Engine.java", "ArchitectureTest.java")
                .doesNotHaveDuplicates();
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

    private static boolean isInEngine(JavaClass type) {
        return type.getPackageName().startsWith(ENGINE);
    }

    /** The first package below the engine's own; empty for a class of that one. */
    private static String partOf(JavaClass type) {
        return type.getPackageName().substring(ENGINE.length()).replaceFirst("^\\.(\\w+).*", "$1");
    }

    private static long depthOf(JavaClass type) {
        return ENGINE_LAYERS.stream()
                .takeWhile(layer -> !layer.contains(partOf(type)))
                .count();
    }

    /** Of the product and of its tests. Only {@code src} is walked: other tests may be writing to {@code target}. */
    private static List<Path> serverSources() throws IOException {
        List<Path> sources = new ArrayList<>();
        try (Stream<Path> modules = Files.list(Path.of(".."))) {
            for (Path folder : modules.map(module -> module.resolve("src"))
                    .filter(Files::isDirectory)
                    .toList()) {
                try (Stream<Path> files = Files.walk(folder)) {
                    files.filter(file -> file.toString().endsWith(".java")).forEach(sources::add);
                }
            }
        }
        return sources;
    }

    private static boolean readsTheTime(JavaAccess<?> access) {
        String target = access.getTargetOwner().getName() + "." + access.getName();
        return target.matches("java\\.lang\\.System\\.(currentTimeMillis|nanoTime)|java\\.time\\.\\w+\\.now");
    }
}
