package dev.waypost.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.COPY_ATTRIBUTES;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs the archive's scripts with a java that only says how it was called. */
@DisabledOnOs(OS.WINDOWS)
class PackagingTest {
    private static final Path PACKAGING = Path.of("../..", "packaging");

    @TempDir
    Path folder;

    private final Map<String, String> variables = new HashMap<>();
    private Path home;

    @BeforeEach
    void unpack() throws IOException {
        home = folder.toRealPath().resolve("my waypost");
        Path bin = Files.createDirectories(home.resolve("bin"));
        Files.copy(PACKAGING.resolve("bin/waypost"), bin.resolve("waypost"), COPY_ATTRIBUTES);
        Files.copy(PACKAGING.resolve("docker/entrypoint"), folder.resolve("entrypoint"), COPY_ATTRIBUTES);

        Path onPath = Files.createDirectory(folder.resolve("on path"));
        Files.createSymbolicLink(onPath.resolve("waypost"), Path.of("../my waypost/bin/waypost"));
        Path java =
                Files.writeString(onPath.resolve("java"), "#!/bin/sh\nenv | grep ^WAYPOST_\nprintf '%s\\n' \"$@\"\n");
        Files.setPosixFilePermissions(java, PosixFilePermissions.fromString("rwx------"));
        variables.put("PATH", onPath + ":" + System.getenv("PATH"));
    }

    @Test
    void theUsersOptionsFollowTheArchivesAndArgumentsStayIntact() throws Exception {
        variables.put("JAVA_OPTS", "-Xmx1g *");

        assertThat(enter("check", "my data"))
                .containsExactly(
                        "@" + home + "/conf/jvm.options",
                        "-Xmx1g",
                        "*",
                        "-jar",
                        home + "/lib/waypost.jar",
                        "check",
                        "my data");
    }

    @Test
    void aContainerMakesAPasswordOfItsOwnAndKeepsIt() throws Exception {
        Path file = folder.toRealPath().resolve("admin-password");

        assertThat(enter("serve")).contains("WAYPOST_ADMIN_USER=admin", "WAYPOST_ADMIN_PASSWORD_FILE=" + file);
        String password = Files.readString(file);
        assertThat(password).matches("[0-9a-f]{32}\n");
        assertThat(Files.getPosixFilePermissions(file)).isEqualTo(PosixFilePermissions.fromString("rw-------"));

        assertThat(enter("--vhost", "shop"))
                .endsWith("serve", "--vhost", "shop")
                .contains("WAYPOST_ADMIN_USER=admin");
        assertThat(file).hasContent(password);

        Files.delete(file);
        enter("serve");
        assertThat(Files.readString(file)).isNotEqualTo(password);
    }

    @Test
    void aContainerTakesTheAdministratorThatItIsGiven() throws Exception {
        assertThat(enter("serve", "--admin-password-file=secret")).contains("WAYPOST_ADMIN_USER=admin");

        variables.putAll(Map.of("WAYPOST_ADMIN_USER", "ops", "WAYPOST_ADMIN_PASSWORD_FILE", "secret"));
        assertThat(enter("serve")).contains("WAYPOST_ADMIN_USER=ops", "WAYPOST_ADMIN_PASSWORD_FILE=secret");
        assertThat(folder.resolve("admin-password")).doesNotExist();
    }

    @Test
    void aContainerLeavesTheAdministratorToRabbitMqsVariables() throws Exception {
        variables.putAll(Map.of("RABBITMQ_DEFAULT_USER", "ada", "RABBITMQ_DEFAULT_PASS", "secret"));

        assertThat(enter("serve"))
                .filteredOn(line -> line.startsWith("WAYPOST_"))
                .containsExactly("WAYPOST_ADMIN_USER=ada");
    }

    @ParameterizedTest
    @ValueSource(strings = {"docker/Dockerfile", "docker/entrypoint", "kubernetes/waypost.yaml"})
    void everyVariableIsASetting(String file) throws IOException {
        assertThat(Pattern.compile("WAYPOST_\\w+")
                        .matcher(Files.readString(PACKAGING.resolve(file)))
                        .results()
                        .map(MatchResult::group))
                .isNotEmpty()
                .isSubsetOf(Setting.names(Setting::variable));
    }

    private List<String> enter(String... arguments) throws Exception {
        ProcessBuilder builder = new ProcessBuilder("./entrypoint").directory(folder.toFile());
        builder.command().addAll(List.of(arguments));
        builder.environment().clear();
        builder.environment().putAll(variables);
        Process process = builder.start();
        List<String> output = process.inputReader(UTF_8).lines().toList();
        assertThat(process.waitFor())
                .as(new String(process.getErrorStream().readAllBytes(), UTF_8))
                .isZero();
        return output;
    }
}
