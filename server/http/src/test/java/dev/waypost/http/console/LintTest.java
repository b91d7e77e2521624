package dev.waypost.http.console;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs ESLint, which npm installs into the build's folder at the versions of the lock file. */
class LintTest {
    private static final Path SETTINGS = Path.of("src/test/eslint");
    private static final Path CONSOLE = Path.of("src/main/resources/dev/waypost/http/console");
    private static final Path INSTALLED = Path.of("target/eslint").toAbsolutePath();

    @BeforeAll
    static void install() throws Exception {
        RequiredPrograms.require("node");
        String npm = RequiredPrograms.require("npm").toString();
        Files.createDirectories(INSTALLED);
        for (String file : List.of("package.json", "package-lock.json", "eslint.config.js")) {
            Files.copy(SETTINGS.resolve(file), INSTALLED.resolve(file), StandardCopyOption.REPLACE_EXISTING);
        }
        Run run = Run.in(INSTALLED, npm, "ci", "--prefer-offline", "--ignore-scripts", "--no-audit", "--no-fund");
        assertThat(run.status()).withFailMessage(run.output()).isZero();
    }

    @Test
    void theConsoleFollowsTheRecommendedRules() throws Exception {
        Run run = lint(CONSOLE);

        assertThat(run.status()).withFailMessage(run.output()).isZero();
    }

    @Test
    void aFaultInANewFileIsReported(@TempDir Path folder) throws Exception {
        Files.writeString(folder.resolve("new.js"), "document.title = missing;");

        Run run = lint(folder);

        assertThat(run.status()).isOne();
        assertThat(run.output()).contains("'missing' is not defined").doesNotContain("'document'");
    }

    private static Run lint(Path folder) throws Exception {
        return Run.in(
                folder,
                INSTALLED.resolve("node_modules/.bin/eslint").toString(),
                "--config=" + INSTALLED.resolve("eslint.config.js"),
                "--max-warnings=0",
                "--no-error-on-unmatched-pattern",
                ".");
    }

    private record Run(int status, String output) {
        static Run in(Path folder, String... command) throws Exception {
            Process process = new ProcessBuilder(command)
                    .directory(folder.toFile())
                    .redirectErrorStream(true)
                    .start();
            String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
            return new Run(process.waitFor(), output);
        }
    }
}
