package dev.waypost.bench.bus;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.bench.ClassPathLauncher;
import dev.waypost.bus.fixture.DatabaseServer;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import picocli.CommandLine;

/** The short form of {@code bin/bench bus-kill}. */
class BusKillScenarioTest {
    @BeforeAll
    static void launchTheBrokerFromTheClassPath(@TempDir Path folder) throws IOException {
        ClassPathLauncher.install(folder);
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MARIADB"})
    void everyCommittedEventTakesEffectOnceAndInOrderThroughKills(DatabaseServer server) {
        try (var database = server.newDatabase()) {
            int exitCode = new CommandLine(new BusKillScenario())
                    .execute("--database=" + database.url(), "--events=1500", "--rate=150", "--pause=500", "--seed=1");

            assertThat(exitCode)
                    .as("the exit code, whose reasons are printed above")
                    .isZero();
        }
    }
}
