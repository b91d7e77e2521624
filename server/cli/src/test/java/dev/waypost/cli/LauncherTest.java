package dev.waypost.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.COPY_ATTRIBUTES;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Runs {@code bin/waypost} in an empty checkout, with a java and an mvn that only say how they were called. */
@DisabledOnOs(OS.WINDOWS)
class LauncherTest {
    @TempDir
    Path folder;

    private Path checkout;

    @BeforeEach
    void createCheckout() throws IOException {
        checkout = folder.toRealPath().resolve("my checkout");
        Files.createDirectories(checkout.resolve("bin"));
        for (String script : List.of("bin/waypost", "bin/checkout.bash")) {
            Files.copy(Path.of("../..", script), checkout.resolve(script), COPY_ATTRIBUTES);
        }
        Files.createFile(checkout.resolve("pom.xml"));
        for (String module :
                List.of("store", "engine", "salvage", "history", "amqp", "broker", "http", "cluster", "cli")) {
            Files.createDirectories(checkout.resolve("server/" + module + "/src/main"));
            Files.createFile(checkout.resolve("server/" + module + "/pom.xml"));
        }
        Files.createSymbolicLink(folder.resolve("link"), Path.of("my checkout/bin/waypost"));
        script("my jdk/bin/java", "printf '%s\\n' $$ \"$@\"");
        script("tools/mvn", "echo maven ran; mkdir -p server/cli/target; touch server/cli/target/waypost.jar");
    }

    @Test
    void execsJavaWithTheUsersOptionsLastAndArgumentsIntact() throws Exception {
        Run run = launch();
        String jar = checkout.resolve("server/cli/target/waypost.jar").toString();
        assertThat(run.output())
                .startsWith(Long.toString(run.pid()))
                .endsWith(
                        "@" + checkout.resolve("packaging/conf/jvm.options"),
                        "-Xmx1g",
                        "*",
                        "-jar",
                        jar,
                        "serve",
                        "--data",
                        "my data")
                .doesNotContain("maven ran");
    }

    @Test
    void buildsOnlyWhenTheJarIsMissingOrOlderThanASource() throws Exception {
        assertThat(launch().errors()).contains("maven ran");
        try (Stream<Path> files = Files.walk(checkout)) {
            for (Path file : files.toList()) {
                Files.setLastModifiedTime(file, FileTime.fromMillis(0));
            }
        }
        assertThat(launch().errors()).isEmpty();

        Files.createFile(checkout.resolve("server/engine/src/main/New.java"));
        assertThat(launch().errors()).contains("maven ran");
    }

    @Test
    void startsNothingIfTheBuildFails() throws Exception {
        script("tools/mvn", "exit 1");
        Run run = launch();
        assertThat(run.status()).isEqualTo(1);
        assertThat(run.output()).isEmpty();
        assertThat(run.errors()).contains("the build failed");
    }

    private void script(String name, String body) throws IOException {
        Path file = folder.resolve(name);
        Files.createDirectories(file.getParent());
        Files.writeString(file, "#!/bin/sh\n" + body + "\n");
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwx------"));
    }

    private Run launch() throws Exception {
        ProcessBuilder builder = new ProcessBuilder("./link", "serve", "--data", "my data").directory(folder.toFile());
        builder.environment().put("JAVA_HOME", folder.resolve("my jdk").toString());
        builder.environment().put("JAVA_OPTS", "-Xmx1g *");
        builder.environment().put("PATH", folder.resolve("tools") + ":" + System.getenv("PATH"));
        Process process = builder.start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        String errors = new String(process.getErrorStream().readAllBytes(), UTF_8);
        return new Run(process.pid(), process.waitFor(), output.lines().toList(), errors);
    }

    private record Run(long pid, int status, List<String> output, String errors) {}
}
