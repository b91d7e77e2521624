package dev.waypost.http.console;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Finds the programs that the console's tests need. */
final class RequiredPrograms {
    private RequiredPrograms() {}

    /** Skips the test if the program is not on the PATH; in CI, fails it. */
    static Path require(String name) {
        return Stream.of(System.getenv("PATH").split(File.pathSeparator, -1))
                .map(folder -> Path.of(folder, name))
                .filter(Files::isExecutable)
                .findFirst()
                .orElseGet(() -> missing(name));
    }

    private static Path missing(String name) {
        String problem = "there is no " + name + " on the PATH";
        assertThat(System.getenv("CI")).withFailMessage(problem).isNotEqualTo("true");
        System.err.println("Skipping a test of the console, because " + problem);
        return abort(problem);
    }
}
